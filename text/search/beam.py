"""Beam search over raw bits: which texts could have been stored here?

A node is a bit position with a context of the predictor, and an edge is a byte whose codeword fits the
read. A score is a path's probability times its likelihood over that of random bits (Fano's metric), which
makes paths that have come different distances comparable.
"""

from typing import NamedTuple

import numpy as np

from unerase.text.bits import Bytes, Floats, Ints
from unerase.text.huffman import CodeTable
from unerase.text.jit import helper, inlined, kernel, lowest_bit, signed
from unerase.text.model.predictor import Predictor, Scratch, context_after, make_scratch, predict
from unerase.text.search.evidence import Evidence
from unerase.text.search.frontier import (
    EDGES,
    NODES,
    RING,
    Frontier,
    context_of,
    make_frontier,
    normalise,
    settle,
    wait,
)
from unerase.text.search.trellis import Trellis

END = 256
"""The byte of a label that stands for "the text ends here"."""

_LABELS, _ENDINGS = range(2)
# The thesis's words may hold full stops.
_IS_ASCII_DELIMITER = np.array(
    [byte < 128 and not chr(byte).isalnum() and chr(byte) != "." for byte in range(256)]
)


class Lattice(NamedTuple):
    """A trellis whose labels are bytes at bit positions."""

    trellis: Trellis
    start: Ints  # [label]
    byte: Ints  # [label]; or END


class Problem(NamedTuple):
    code: CodeTable
    evidence: Evidence
    endings: Floats  # [position]: how well the text ending there fits the read
    # With known boundaries: where the token or gap around each position ends, negated inside a word.
    limits: Ints
    lead: Bytes  # text that is known to come before


class _Work(NamedTuple):
    lattice: Lattice
    made: Ints  # how many _LABELS and _ENDINGS there are
    endings: Ints  # [ending, (node, label)]
    # The bytes that fit at the current position.
    fit_byte: Bytes
    fit_weight: Floats
    # The branches of the Huffman tree that are still to be walked.
    branch: Ints  # [depth, (tree node, length)]
    branch_worth: Floats  # [depth, (weight, likelihood)]


@kernel
def search(predictor: Predictor, problem: Problem, width: int, beam: float) -> Lattice:
    """Keep at most `width` nodes a position, and none whose score is under `beam` times the leader's."""
    positions = problem.endings.size
    frontier = make_frontier(positions, width)
    trellis, most_labels = frontier.trellis, min(frontier.trellis.source.size, 257 * positions) + positions
    work = _Work(
        lattice=Lattice(trellis, np.empty(most_labels, np.int32), np.empty(most_labels, np.int32)),
        made=np.zeros(2, np.int32),
        endings=np.empty((positions * width, 2), np.int32),
        fit_byte=np.empty(256, np.uint8),
        fit_weight=np.empty(256),
        branch=np.empty((RING, 2), np.int32),
        branch_worth=np.empty((RING, 2)),
    )
    _advance(work, frontier, predictor, make_scratch(predictor), problem, width, beam)
    nodes, edges, labels = frontier.made[NODES], frontier.made[EDGES], work.made[_LABELS]
    used = Trellis(
        trellis.first_edge[: nodes + 1], trellis.source[:edges], trellis.label[:edges], trellis.weight[:edges]
    )
    return Lattice(used, work.lattice.start[:labels], work.lattice.byte[:labels])


@helper
def _advance(
    work: _Work,
    frontier: Frontier,
    predictor: Predictor,
    scratch: Scratch,
    problem: Problem,
    width: int,
    beam: float,
) -> None:
    last = problem.endings.size - 1
    while last > 0 and problem.endings[last] == 0:
        last -= 1
    wait(frontier, predictor, 0, 1.0, context_after(predictor, scratch, problem.lead), -1, 0, 1.0)
    # Bit d of `ahead` says that edges wait d positions on.
    position, ahead, narrowed = 0, np.uint64(1), beam
    while ahead:
        position += lowest_bit(ahead)
        ahead >>= np.uint64(lowest_bit(ahead))
        leader = _leader(frontier, position, ahead)
        if not 1e-100 < leader < 1e100:
            normalise(frontier, leader)
            leader = 1.0
        # A crowd narrows the beam for a while, which saves scoring edges that the width would drop.
        narrowed = max(beam, narrowed * 0.7)
        first_node = signed(frontier.made[NODES])
        least = settle(frontier, predictor, position, leader * narrowed, width)
        narrowed, ahead = least / leader, ahead - np.uint64(1)
        if frontier.made[NODES] == first_node:
            continue
        if problem.endings[position] > 0:
            _note_ending(work, position, first_node, signed(frontier.made[NODES]))
        while position < last:
            ahead |= _expand(work, frontier, predictor, scratch, problem, position, last, first_node, least)
            if ahead or least == 0:
                break
            # Nothing likely fits, but something was stored.
            least = least * 1e-3 if least > leader * 1e-15 else 0.0
    _close(work, frontier)


@inlined
def _leader(frontier: Frontier, position: int, ahead: np.uint64) -> float:
    leader = 0.0
    for distance in range(RING if ahead > 1 else 1):
        leader = max(leader, frontier.best[(position + distance) & (RING - 1)])
    return leader


@inlined
def _expand(
    work: _Work,
    frontier: Frontier,
    predictor: Predictor,
    scratch: Scratch,
    problem: Problem,
    position: int,
    last: int,
    first_node: int,
    least: float,
) -> np.uint64:
    """Extend each node here by each byte that fits. Returns the lengths of the new edges, as a mask."""
    count, top = frontier.made[NODES] - first_node, 0.0
    for node in range(count):
        top = max(top, frontier.score[node])
    lengths = np.uint64(0)
    for fit in range(_find_fits(work, problem, position, last, least / top)):
        byte, weight = signed(work.fit_byte[fit]), work.fit_weight[fit]
        length, label, used = problem.code.length[byte], signed(work.made[_LABELS]), False
        if label + problem.endings.size >= work.lattice.start.size:
            break
        for node in range(count):
            score = frontier.score[node] * weight
            if score < least:
                continue
            context = context_of(frontier, position & (RING - 1), node)
            probability, context = predict(predictor, scratch, context, byte, position, least / score)
            if score * probability > least:
                slot = (position + length) & (RING - 1)
                wait(
                    frontier,
                    predictor,
                    slot,
                    score * probability,
                    context,
                    first_node + node,
                    label,
                    probability,
                )
                used = True
        work.lattice.start[label], work.lattice.byte[label] = position, byte
        work.made[_LABELS] += used
        lengths |= np.uint64(used) << np.uint64(length)
    return lengths


@inlined
def _find_fits(work: _Work, problem: Problem, position: int, last: int, least: float) -> int:
    """Walk the Huffman tree along the read, and against it while the likelihood stays over `least`."""
    limit = problem.limits[position] if problem.limits.size else last
    room, in_word = min(abs(limit), last) - position, limit < 0
    ones, unsure = problem.evidence.ones[position], problem.evidence.unsure[position]
    fits = depth = node = length = 0
    weight = likelihood = 1.0
    while True:
        while node >= 0 and length < room:
            likelier = (ones >> length) & 1
            if (unsure >> length) & 1:
                other = problem.evidence.doubt[position + length]
                weight *= 2 / (1 + other)
                work.branch[depth, 0], work.branch[depth, 1] = (
                    problem.code.child[node, 1 - likelier],
                    length + 1,
                )
                work.branch_worth[depth, 0], work.branch_worth[depth, 1] = weight * other, likelihood * other
                depth += likelihood * other > least
            else:
                weight *= 2
            node, length = signed(problem.code.child[node, likelier]), length + 1
        if node < 0 and not (in_word and _IS_ASCII_DELIMITER[~node]):
            work.fit_byte[fits], work.fit_weight[fits] = ~node, weight
            fits += 1
        if depth == 0:
            return fits
        depth -= 1
        node, length = signed(work.branch[depth, 0]), signed(work.branch[depth, 1])
        weight, likelihood = work.branch_worth[depth, 0], work.branch_worth[depth, 1]


@inlined
def _note_ending(work: _Work, position: int, first_node: int, end_node: int) -> None:
    label = work.made[_LABELS]
    if label < work.lattice.start.size:
        work.lattice.start[label], work.lattice.byte[label] = position, END
        work.made[_LABELS] += 1
        for node in range(first_node, end_node):
            work.endings[work.made[_ENDINGS], 0], work.endings[work.made[_ENDINGS], 1] = node, label
            work.made[_ENDINGS] += 1


@inlined
def _close(work: _Work, frontier: Frontier) -> None:
    """Add the last node, which every ending leads to."""
    trellis, first = frontier.trellis, frontier.made[EDGES]
    for ending in range(work.made[_ENDINGS]):
        edge = first + ending
        trellis.source[edge], trellis.label[edge] = work.endings[ending, 0], work.endings[ending, 1]
        trellis.weight[edge] = 1.0
    frontier.made[EDGES] += work.made[_ENDINGS]
    trellis.first_edge[frontier.made[NODES]] = first
    frontier.made[NODES] += 1
    trellis.first_edge[frontier.made[NODES]] = frontier.made[EDGES]
