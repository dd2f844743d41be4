"""The `ldpc` plug-in."""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from unerase.ecc.ldpc.alist import read_alist
from unerase.ecc.ldpc.belief import fix_lone_errors, propagate
from unerase.ecc.ldpc.construction import construct
from unerase.ecc.ldpc.elimination import Basis, eliminate, solve
from unerase.ecc.ldpc.erasures import fill_erasures
from unerase.ecc.ldpc.matrix import Matrix, pack, reorder, unpack
from unerase.ecc.ldpc.ordered_statistics import nearest_codewords
from unerase.plugins import Code, Feedback, FileOption
from unerase.text.bits import BEYOND_DOUBT, Bits, Ints, Llr, frozen
from unerase.text.errors import InputError
from unerase.text.jit import loop
from unerase.text.search import missing_information
from unerase.text.sector import LARGEST_SECTOR

_FEWEST_CHECKS = 8
_ITERATIONS_A_TURN = 12
# Elimination takes time cubic in the checks, and with this many adds little to belief propagation.
_MOST_CHECKS_TO_GUESS = 2500


class Systematic(NamedTuple):
    """A matrix with its bits reordered so that the payload comes first."""

    matrix: Matrix
    order: Ints  # stored bit i is column `order[i]` of the original matrix
    parity: Basis


class Ldpc(Code):
    """A real LDPC code, constructed or from an alist file."""

    bits: int = Field(4400, ge=256, le=LARGEST_SECTOR)
    """The length of a codeword."""
    rate: float = Field(0.93, ge=0.5, le=0.99)
    """The payload's share of a codeword, at least. The payload includes the length and the CRC."""
    seed: int = Field(1, ge=0, lt=2**31)
    """Which random construction to use."""
    alist: FileOption | None = None
    """A parity-check matrix to use instead of constructing one."""
    packed: str | None = None
    """A matrix in the form that images carry."""
    iterations: int = Field(50, ge=1, le=10_000)
    """The most iterations of belief propagation when the code works alone."""

    @model_validator(mode="after")
    def _has_one_matrix(self) -> Self:
        given = [key for key in ("alist", "packed") if getattr(self, key) is not None]
        clashing = given[1:] + sorted(self.model_fields_set & {"bits", "rate", "seed"})
        if given and clashing:
            raise InputError(
                f"`{given[0]}` fixes the matrix, so `{clashing[0]}` would do nothing. Remove one."
            )
        if given:
            # A bad file should be reported now, and not by a worker.
            self.systematic  # noqa: B018
        elif self._checks() < _FEWEST_CHECKS:
            raise InputError(f"this leaves under {_FEWEST_CHECKS} parity bits. Lower `rate` or raise `bits`.")
        return self

    @cached_property
    def systematic(self) -> Systematic:
        if self.alist is not None:
            matrix = read_alist(self.alist)
        elif self.packed is not None:
            matrix = unpack(self.packed)
        else:
            matrix = construct(self.bits, self._checks(), self.seed)
        columns = np.arange(matrix.first_edge.size - 1, dtype=np.int32)
        parity = eliminate(matrix, columns[::-1].copy(), matrix.first_member.size - 1)
        is_parity = np.isin(columns, parity.pivots)
        order = np.concatenate([columns[~is_parity], columns[is_parity]])
        if (order != columns).any():
            matrix = reorder(matrix, order)
        return Systematic(
            matrix, order, parity._replace(pivots=np.argsort(order)[parity.pivots].astype(np.int32))
        )

    @cached_property
    def stored_bits(self) -> int:
        return self.bits if self.alist is None and self.packed is None else self.systematic.order.size

    @cached_property
    def payload_bits(self) -> int:
        constructed = self.alist is None and self.packed is None
        return self.stored_bits - (self._checks() if constructed else self.systematic.parity.pivots.size)

    def encode(self, payload: Bits) -> Bits:
        matrix, order, parity = self.systematic
        codeword = np.zeros(order.size, np.uint8)
        codeword[: payload.size] = payload
        solve(matrix, parity, codeword)
        return codeword

    def decode(self, llr: Llr) -> Bits | None:
        matrix, order, parity = self.systematic
        llr, bits = frozen(llr), np.empty(order.size, np.uint8)
        erased, doubtful = _survey(llr, bits)
        if erased > parity.pivots.size:
            return None
        if doubtful == erased:
            return bits if fill_erasures(matrix, llr, bits) else None
        if not erased and fix_lone_errors(matrix, bits):
            return bits
        _survey(llr, bits)
        if propagate(matrix, llr, np.ones(matrix.check.size), bits, self.iterations)[0]:
            return bits
        # Where few bits flipped, elimination may finish the erasures that propagation could not.
        _survey(llr, bits)
        return bits if erased and fill_erasures(matrix, llr, bits) else None

    def exchange(self, llr: Llr, notes: dict[Any, Any]) -> Feedback:
        matrix = self.systematic.matrix
        if "messages" not in notes:
            notes["messages"] = np.ones(matrix.check.size)
        bits = (llr < 0).view(np.uint8)
        solved, hints = propagate(matrix, frozen(llr), notes["messages"], bits, _ITERATIONS_A_TURN)
        return Feedback(bits if solved else None, hints, missing_information(frozen(llr + hints)))

    def guesses(self, llr: Llr, most: int) -> Iterator[Bits]:
        matrix, _, parity = self.systematic
        rank = parity.pivots.size
        if rank <= _MOST_CHECKS_TO_GUESS and missing_information(frozen(llr)) < 2 * rank:
            yield from nearest_codewords(matrix, rank, llr, most)

    def portable(self) -> dict[str, Any]:
        return {"name": self.name, "packed": pack(self.systematic.matrix), "iterations": self.iterations}

    def _checks(self) -> int:
        return self.bits - math.ceil(round(self.bits * self.rate, 6))


@loop
def _survey(llr: Llr, bits: Bits) -> tuple[int, int]:
    """Write the signs into `bits`. Count the erasures, and all the bits that are not certain."""
    erased = doubtful = np.int32(0)
    for bit in range(bits.size):
        bits[bit] = llr[bit] < 0
        erased = np.int32(erased + (llr[bit] == 0))
        doubtful = np.int32(doubtful + (abs(llr[bit]) < np.float32(BEYOND_DOUBT)))
    return int(erased), int(doubtful)
