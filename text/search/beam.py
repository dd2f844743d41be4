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
from unerase.text.model.predictor import Predictor, Scratch, context_after, leeway, make_scratch, refined
from unerase.text.search.branching import Branching, add_branches, find_fits, make_branching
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
from unerase.text.search.trellis import Trellis, without_dead_ends

END = 256
"""The byte of a label that stands for "the text ends here"."""

# During the search, an edge's label is its start shifted by this much, plus its byte.
_BYTE_BITS = 9
_LOOK_AHEAD = 8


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


@kernel
def search(predictor: Predictor, problem: Problem, width: int, beam: float) -> Lattice:
    """Keep at most `width` nodes a position, and none whose score is under `beam` times the leader's."""
    frontier, work = make_frontier(problem.endings.size, width), make_branching(predictor, width)
    endings = np.empty((problem.endings.size * width, 2), np.int32)
    _advance(work, frontier, endings, predictor, make_scratch(predictor), problem, width, beam)
    found, nodes, edges = frontier.trellis, frontier.made[NODES], frontier.made[EDGES]
    trellis = without_dead_ends(
        Trellis(
            found.first_edge[: nodes + 1], found.source[:edges], found.label[:edges], found.weight[:edges]
        )
    )
    lattice = Lattice(trellis, np.empty(trellis.label.size, np.int32), np.empty(trellis.label.size, np.int32))
    labels = _number_labels(lattice, np.full(END + 1, -1, np.int32))
    return Lattice(trellis, lattice.start[:labels], lattice.byte[:labels])


@helper
def _advance(
    work: Branching,
    frontier: Frontier,
    endings: Ints,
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
    position, ahead, narrowed, ended = 0, np.uint64(1), beam, 0
    while ahead:
        position += lowest_bit(ahead)
        ahead >>= np.uint64(lowest_bit(ahead))
        leader = _leader(frontier, position)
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
            for node in range(first_node, frontier.made[NODES]):
                endings[ended, 0], endings[ended, 1] = node, position << _BYTE_BITS | END
                ended += 1
        while position < last:
            ahead |= _expand(work, frontier, predictor, scratch, problem, position, last, first_node, least)
            if ahead or least == 0:
                break
            # Nothing likely fits, but something was stored.
            least = least * 1e-3 if least > leader * 1e-15 else 0.0
    _close(frontier, endings, ended)


@inlined
def _leader(frontier: Frontier, position: int) -> float:
    leader = 0.0
    for distance in range(_LOOK_AHEAD):
        leader = max(leader, frontier.best[np.uint32((position + distance) & (RING - 1))])
    return leader


@inlined
def _expand(
    work: Branching,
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
    nodes, here, top = np.uint64(frontier.made[NODES] - first_node), position & (RING - 1), 0.0
    for node in range(nodes):
        top = max(top, frontier.score[node])
    limit = problem.limits[position] if problem.limits.size else last
    room = min(abs(limit), last) - position
    fits = find_fits(work, predictor, problem.code, problem.evidence, position, room, limit < 0, least / top)
    count, lengths, slack = 0, np.uint64(0), leeway(predictor)
    for node in range(nodes):
        context, needed = context_of(frontier, here, signed(node)), slack * least / frontier.score[node]
        count = add_branches(work, predictor, fits, signed(node), context, needed, count)
    for index in range(np.uint64(count)):
        branch = work.branches[index]
        parent, byte = signed(branch["node"]), branch["byte"]
        score = frontier.score[np.uint32(parent)] * work.weight[np.uint8(byte)]
        if score < least:
            continue
        probability, context = refined(
            predictor, scratch, context_of(frontier, here, parent), byte, position, branch["probability"],
            signed(branch["letters"]),
        )  # fmt: skip
        if score * probability > least:
            length, label = problem.code.length[np.uint8(byte)], position << _BYTE_BITS | byte
            slot, source = (position + length) & (RING - 1), first_node + parent
            wait(frontier, predictor, slot, score * probability, context, source, label, probability)
            lengths |= np.uint64(1) << np.uint64(length)
    return lengths


@inlined
def _close(frontier: Frontier, endings: Ints, count: int) -> None:
    """Add the last node, which every ending leads to. A row of `endings` is a node and a label."""
    trellis, first = frontier.trellis, frontier.made[EDGES]
    for ending in range(count):
        edge = first + ending
        trellis.source[edge], trellis.label[edge] = endings[ending, 0], endings[ending, 1]
        trellis.weight[edge] = 1.0
    frontier.made[EDGES] += count
    trellis.first_edge[frontier.made[NODES]] = first
    frontier.made[NODES] += 1
    trellis.first_edge[frontier.made[NODES]] = frontier.made[EDGES]


@helper
def _number_labels(lattice: Lattice, latest: Ints) -> int:
    """Edges are in order of their ends, so a byte's label, if it has one yet, is that byte's `latest`."""
    count = 0
    for edge in range(lattice.trellis.label.size):
        start, byte = divmod(lattice.trellis.label[edge], 1 << _BYTE_BITS)
        if latest[byte] < 0 or lattice.start[latest[byte]] != start:
            lattice.start[count], lattice.byte[count], latest[byte] = start, byte, count
            count += 1
        lattice.trellis.label[edge] = latest[byte]
    return count
