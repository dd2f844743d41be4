"""Lattices of bytes over a sector's raw bits: building one, and reading bits and confidences off it."""

from typing import NamedTuple

import numpy as np

from unerase.text.bits import ERASED, Bits, Floats, Ints, Llr, frozen
from unerase.text.huffman import LONGEST_CODEWORD, CodeTable, HuffmanCode
from unerase.text.jit import helper, inlined, kernel
from unerase.text.model.predictor import Predictor
from unerase.text.search.beam import END, Lattice, Problem, search
from unerase.text.search.evidence import STRONGEST_OPINION, bit_weights, updated
from unerase.text.search.trellis import best_path, posteriors, without_unlikely
from unerase.text.sector import SectorFormat
from unerase.text.tokens import Boundaries

# Only a file's last sector is far from full. This is the prior of each such length, relative to a full one.
_SHORT_SECTOR = 1e-3
_NEGLIGIBLE = 1e-10
_NO_LIMITS = np.zeros(0, np.int32)


class Reading(NamedTuple):
    """What a lattice makes of a read."""

    bits: Bits  # the best path, which spells text; the read itself where there is none
    llr: Llr  # each bit's posterior
    starts: Ints  # where each byte of the best path starts, and then where it ends; empty if there is no path
    lattice: Lattice  # the same lattice, without the edges that further evidence is unlikely to revive


def build_lattice(
    predictor: Predictor,
    code: HuffmanCode,
    sector: SectorFormat,
    llr: Llr,
    *,
    width: int,
    beam: float,
    boundaries: Boundaries | None = None,
    lead: bytes = b"",
) -> Lattice:
    """The likely texts of a sector, given a read of its payload.

    At most `width` contexts survive at each bit, and none that is `beam` times as likely as the best or less.
    `lead` is text that is known to come before.
    """
    weights = bit_weights(frozen(llr))
    limits = _NO_LIMITS if boundaries is None else _limits(boundaries.words, sector.capacity)
    endings = _endings(weights, sector.capacity, sector.length_bits, beam * beam)
    return search(
        predictor, Problem(code.table, weights, endings, limits, np.frombuffer(lead, np.uint8)), width, beam
    )


def read_lattice(
    lattice: Lattice, code: HuffmanCode, sector: SectorFormat, llr: Llr, limit: float = STRONGEST_OPINION
) -> Reading:
    """Weigh a lattice by `llr`, which may know more than the read that it was built from."""
    return Reading(*_read(lattice, code.table, sector.capacity, sector.length_bits, frozen(llr), limit))


@kernel
def _limits(words: Ints, capacity: int) -> Ints:
    limits = np.full(capacity + 1, capacity, np.int32)
    position = 0
    for index in range(len(words)):
        while position < words[index, 1]:
            limits[position] = words[index, 0] if position < words[index, 0] else -words[index, 1]
            position += 1
    return limits


@kernel
def _endings(weights: Floats, capacity: int, length_bits: int, least: float) -> Floats:
    """For each length, how well the padding and the length field fit it."""
    endings = np.zeros(capacity + 1)
    padding = 1.0
    for length in range(capacity, -1 if length_bits else capacity - 1, -1):
        fit = padding
        for place in range(length_bits):
            fit *= weights[capacity + place, (length >> (length_bits - 1 - place)) & 1]
        if fit > least:
            endings[length] = fit if capacity - length < LONGEST_CODEWORD else fit * _SHORT_SECTOR
        padding *= weights[max(length - 1, 0), 0]
        if padding <= least:
            break
    return endings


@kernel
def _read(
    lattice: Lattice, code: CodeTable, capacity: int, length_bits: int, llr: Llr, limit: float
) -> tuple[Bits, Llr, Ints, Lattice]:
    weights = bit_weights(llr)
    label_weight = np.empty(lattice.start.size)
    _weigh_labels(lattice, code, weights, _endings(weights, capacity, length_bits, 1e-100), label_weight)
    of_label, of_edge = posteriors(lattice.trellis, label_weight)
    votes = np.zeros((llr.size, 2))
    _vote(lattice, code, capacity, length_bits, of_label, votes)
    posterior, bits = np.empty(llr.size, np.float32), np.empty(llr.size, np.uint8)
    for position in range(llr.size):
        posterior[position] = updated(llr[position], votes[position, 0], votes[position, 1], limit)
        bits[position] = ERASED if llr[position] == 0 else llr[position] < 0

    trimmed = without_unlikely(lattice.trellis, of_edge, _NEGLIGIBLE)
    path = best_path(trimmed, label_weight)
    starts = np.empty(path.size, np.int32)
    for index, label in enumerate(path):
        starts[index] = start = lattice.start[label]
        for place in range(_span(lattice, code, capacity + length_bits, label)):
            bits[start + place] = _bit(lattice, code, capacity, length_bits, label, place)
    return bits, posterior, starts, Lattice(trimmed, lattice.start, lattice.byte)


@helper
def _weigh_labels(
    lattice: Lattice, code: CodeTable, weights: Floats, endings: Floats, weighed: Floats
) -> None:
    for label in range(weighed.size):
        start, byte = lattice.start[label], lattice.byte[label]
        if byte == END:
            weighed[label] = endings[start]
            continue
        weight = 1.0
        for place in range(code.length[byte]):
            weight *= weights[start + place, code.bits[byte, place]]
        weighed[label] = weight


@helper
def _vote(
    lattice: Lattice, code: CodeTable, capacity: int, length_bits: int, of_label: Floats, votes: Floats
) -> None:
    for label in range(of_label.size):
        if of_label[label] > 1e-15:
            for place in range(_span(lattice, code, capacity + length_bits, label)):
                bit = _bit(lattice, code, capacity, length_bits, label, place)
                votes[lattice.start[label] + place, bit] += of_label[label]


@inlined
def _span(lattice: Lattice, code: CodeTable, crc_start: int, label: int) -> int:
    """How many bits a label speaks for. An ending speaks for the padding and the length field."""
    byte = lattice.byte[label]
    span: int = crc_start - lattice.start[label] if byte == END else code.length[byte]
    return span


@inlined
def _bit(lattice: Lattice, code: CodeTable, capacity: int, length_bits: int, label: int, place: int) -> int:
    start, byte = lattice.start[label], lattice.byte[label]
    if byte != END:
        return int(code.bits[byte, place])
    return 0 if start + place < capacity else int(start >> (capacity + length_bits - 1 - start - place)) & 1
