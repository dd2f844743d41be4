"""Lattices of bytes over a sector's raw bits: building one, and reading bits and confidences off it."""

import math
from typing import NamedTuple

import numpy as np

from unerase.text.bits import ERASED, Bits, Floats, Ints, Llr, frozen
from unerase.text.huffman import LONGEST_CODEWORD, CodeTable, HuffmanCode
from unerase.text.jit import helper, inlined, kernel, lowest_bit, signed
from unerase.text.model.predictor import Predictor
from unerase.text.search.beam import END, Lattice, Problem, search
from unerase.text.search.evidence import STRONGEST_OPINION, Evidence, gather_evidence, likelihood, updated
from unerase.text.search.trellis import best_path, posteriors, without_unlikely
from unerase.text.sector import SectorFormat
from unerase.text.tokens import Boundaries

# Only a file's last sector is far from full. This is the prior of each such length, relative to a full one.
_SHORT_SECTOR = 1e-3
_MOST_NATS = 300.0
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
    limits = _NO_LIMITS if boundaries is None else _limits(boundaries.words, sector.capacity)
    evidence = gather_evidence(frozen(llr))
    endings = _endings(evidence, sector.capacity, sector.length_bits, beam * beam)
    problem = Problem(code.table, evidence, endings, limits, np.frombuffer(lead, np.uint8))
    return search(predictor, problem, width, beam)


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
def _endings(evidence: Evidence, capacity: int, length_bits: int, least: float) -> Floats:
    """For each length, how well the padding and the length field fit it, up to a common factor.

    It is 0 if they are under `least` times as likely as random bits. Noisy padding can run to thousands of
    bits, so this works in logarithms.
    """
    endings, shortest, needed = np.zeros(capacity + 1), capacity, math.log(least)
    padding = over_random = best_fit = 0.0
    best = -math.inf
    for shortest in range(capacity, -1 if length_bits else capacity - 1, -1):
        field = 1.0
        for place in range(length_bits):
            field *= likelihood(evidence, capacity + place, shortest >> (length_bits - 1 - place), 1)
        fit = padding + math.log(field) if field else -math.inf
        endings[shortest] = fit if fit + over_random > needed else -math.inf
        if fit + over_random > best:
            best, best_fit = fit + over_random, fit
        before = max(shortest - 1, 0)
        padding += math.log(likelihood(evidence, before, 0, 1))
        over_random += math.log(2 / (1 + evidence.doubt[before]))
        if padding + over_random <= needed:
            break
    for length in range(shortest, capacity + 1):
        prior = 1.0 if capacity - length < LONGEST_CODEWORD else _SHORT_SECTOR
        endings[length] = prior * math.exp(min(endings[length] - best_fit, _MOST_NATS))
    return endings


@kernel
def _read(
    lattice: Lattice, code: CodeTable, capacity: int, length_bits: int, llr: Llr, limit: float
) -> tuple[Bits, Llr, Ints, Lattice]:
    evidence = gather_evidence(llr)
    label_weight = np.empty(lattice.start.size)
    _weigh_labels(lattice, code, evidence, _endings(evidence, capacity, length_bits, 1e-100), label_weight)
    of_label, of_edge = posteriors(lattice.trellis, label_weight)
    votes, posterior = np.zeros((llr.size, 2)), llr.copy()
    _vote(lattice, code, evidence, capacity, length_bits, of_label, votes)
    for start in range(0, llr.size, 32):
        unsure = np.uint64(evidence.unsure[start])
        while unsure:
            position = start + lowest_bit(unsure)
            posterior[position] = updated(llr[position], votes[position, 0], votes[position, 1], limit)
            unsure &= unsure - np.uint64(1)

    trimmed = Lattice(without_unlikely(lattice.trellis, of_edge, _NEGLIGIBLE), lattice.start, lattice.byte)
    path = best_path(trimmed.trellis, label_weight)
    bits, starts = np.empty(llr.size + LONGEST_CODEWORD, np.uint8), np.empty(path.size, np.int32)
    _spell(lattice, code, capacity, length_bits, path, bits, starts)
    for position in range(np.uint64(capacity + length_bits if path.size else 0), np.uint64(llr.size)):
        bits[position] = ERASED if llr[position] == 0 else llr[position] < 0
    return bits[: llr.size], posterior, starts, trimmed


@helper
def _weigh_labels(
    lattice: Lattice, code: CodeTable, evidence: Evidence, endings: Floats, weights: Floats
) -> None:
    for label in range(weights.size):
        start, byte = lattice.start[label], lattice.byte[label]
        if byte == END:
            weights[label] = endings[start]
        else:
            weights[label] = likelihood(evidence, start, signed(code.packed[byte]), signed(code.length[byte]))


@helper
def _vote(
    lattice: Lattice,
    code: CodeTable,
    evidence: Evidence,
    capacity: int,
    length_bits: int,
    of_label: Floats,
    votes: Floats,
) -> None:
    """Add each label's probability to the values that it gives the bits that are not certain."""
    for label in range(of_label.size):
        start, byte = lattice.start[label], lattice.byte[label]
        if of_label[label] < 1e-15:
            continue
        if byte == END:
            for position in range(start, capacity + length_bits):
                votes[position, _bit_after_text(capacity, length_bits, start, position)] += of_label[label]
            continue
        unsure = np.uint64(evidence.unsure[start] & ((1 << code.length[byte]) - 1))
        while unsure:
            place = lowest_bit(unsure)
            votes[start + place, (code.packed[byte] >> place) & 1] += of_label[label]
            unsure &= unsure - np.uint64(1)


@helper
def _spell(
    lattice: Lattice, code: CodeTable, capacity: int, length_bits: int, path: Ints, bits: Bits, starts: Ints
) -> None:
    for index in range(path.size):
        start, byte = lattice.start[path[index]], lattice.byte[path[index]]
        starts[index] = start
        if byte == END:
            for position in range(start, capacity + length_bits):
                bits[position] = _bit_after_text(capacity, length_bits, start, position)
        else:
            # A copy of fixed size needs no branch, and the next byte overwrites the excess.
            for place in range(np.uint64(LONGEST_CODEWORD + 1)):
                bits[np.uint64(start) + place] = code.bits[byte, place]


@inlined
def _bit_after_text(capacity: int, length_bits: int, length: int, position: int) -> int:
    """Padding, then the length field."""
    return 0 if position < capacity else (length >> (capacity + length_bits - 1 - position)) & 1
