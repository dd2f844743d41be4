"""Beam search over raw bits: which texts could have been stored here?

A node is a bit position with a context of the predictor, and an edge is a byte whose codeword fits the
read. Positions are visited in order; edges wait in a ring until the position where they end comes up.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Bytes, Floats, Ints, Keys
from unerase.text.huffman import LONGEST_CODEWORD, CodeTable
from unerase.text.jit import helper, inlined, kernel, scatter, signed
from unerase.text.model.automaton import expect, expect_soon
from unerase.text.model.predictor import (
    Context,
    Predictor,
    Scratch,
    context_after,
    identity,
    make_scratch,
    predict,
)
from unerase.text.search.trellis import Trellis

END = 256
"""The byte of a label that stands for "the text ends here"."""

_RING = LONGEST_CODEWORD + 1
_WAITING = np.dtype(
    [
        ("score", np.float64),
        ("history", np.uint64),
        ("letters", np.int32),
        ("layout", np.int32),
        ("words", np.int32),
        ("prefix", np.int32),
        ("source", np.int32),
        ("label", np.int32),
        ("weight", np.float32),
        ("node", np.int32),
    ]
)
_NODES, _EDGES, _LABELS, _ENDINGS = range(4)
_EDGES_A_NODE = 3
_TIGHTEN = 1.4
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
    weights: Floats  # [position, value], from `bit_weights`
    endings: Floats  # [position]: how well the text ending there fits the read
    # With known boundaries: where the token or gap around each position ends, negated inside a word.
    limits: Ints
    lead: Bytes  # text that is known to come before


class _Search(NamedTuple):
    lattice: Lattice
    made: Ints  # how many nodes, edges, labels and endings there are so far
    waiting: NDArray[Any]  # [ring slot, edge]
    waiting_count: Ints  # [ring slot]
    best: Floats  # [ring slot]: the highest score that waits there
    endings: Ints  # [ending, (node, label)]
    # The nodes at the current position.
    score: Floats
    example: Ints  # one of its waiting edges, which holds its context
    next_edge: Ints  # where its next edge goes
    identities: Keys
    slots: Ints  # a hash table of node + 1
    # The bytes that fit at the current position.
    fit_byte: Bytes
    fit_weight: Floats
    stack: Floats  # [depth, (tree node, length, weight, loss)]


@kernel
def search(predictor: Predictor, problem: Problem, width: int, beam: float) -> Lattice:
    """Keep at most `width` nodes a position, and none whose score is under `beam` times the leader's."""
    positions = problem.endings.size
    nodes, room = positions * width + 2, 8 * width + 64
    edges = (_EDGES_A_NODE + 1) * nodes + room
    labels = min(edges, 257 * positions)
    trellis = Trellis(
        np.empty(nodes + 1, np.int32),
        np.empty(edges, np.int32),
        np.empty(edges, np.int32),
        np.empty(edges, np.float32),
    )
    slots = 2
    while slots < 2 * room:
        slots *= 2
    work = _Search(
        Lattice(trellis, np.empty(labels, np.int32), np.empty(labels, np.int32)),
        np.zeros(4, np.int32),
        np.empty((_RING, room), _WAITING),
        np.zeros(_RING, np.int32),
        np.zeros(_RING),
        np.empty((nodes, 2), np.int32),
        np.empty(room),
        np.empty(room, np.int32),
        np.empty(room, np.int32),
        np.empty(room, np.uint64),
        np.zeros(slots, np.int32),
        np.empty(256, np.uint8),
        np.empty(256),
        np.empty((_RING + 1, 4)),
    )
    _advance(work, predictor, make_scratch(predictor), problem, width, beam)
    nodes, edges, labels = work.made[_NODES], work.made[_EDGES], work.made[_LABELS]
    return Lattice(
        Trellis(
            trellis.first_edge[: nodes + 1],
            trellis.source[:edges],
            trellis.label[:edges],
            trellis.weight[:edges],
        ),
        work.lattice.start[:labels],
        work.lattice.byte[:labels],
    )


@helper
def _advance(
    work: _Search, predictor: Predictor, scratch: Scratch, problem: Problem, width: int, beam: float
) -> None:
    last = problem.endings.size - 1
    while last > 0 and problem.endings[last] == 0:
        last -= 1
    _wait(work, 0, 1.0, context_after(predictor, scratch, problem.lead), -1, 0, 1.0)
    work.lattice.trellis.first_edge[0] = 0
    pending, narrowed = 1, beam
    for position in range(last + 1):
        slot = position % _RING
        if work.waiting_count[slot] == 0:
            continue
        pending -= work.waiting_count[slot]
        leader = _leader(work) if pending else work.best[slot]
        if not 1e-100 < leader < 1e100:
            leader = _normalise(work, leader)
        # A crowd narrows the beam for a while, which saves scoring edges that the width would drop.
        narrowed = max(beam, narrowed * 0.7)
        first_node = work.made[_NODES]
        narrowed = _settle(work, predictor, position, leader * narrowed, width) / leader
        count = work.made[_NODES] - first_node
        work.waiting_count[slot], work.best[slot] = 0, 0.0
        if count and problem.endings[position] > 0:
            _note_ending(work, position, first_node, count)
        least = leader * narrowed
        while count and position < last:
            pending += _expand(work, predictor, scratch, problem, position, last, first_node, count, least)
            if pending or least == 0:
                break
            # Nothing likely fits, but something was stored.
            least = least * 1e-3 if least > leader * 1e-15 else 0.0
    _close(work)


@inlined
def _wait(
    work: _Search, slot: int, score: float, context: Context, source: int, label: int, weight: float
) -> None:
    edge = work.waiting[slot, work.waiting_count[slot]]
    edge["score"], edge["source"], edge["label"], edge["weight"] = score, source, label, weight
    edge["letters"], edge["layout"], edge["history"] = context.letters, context.layout, context.history
    edge["words"], edge["prefix"] = context.words, context.prefix
    work.waiting_count[slot] += 1
    work.best[slot] = max(work.best[slot], score)


@inlined
def _context(edge: Any) -> Context:
    return Context(
        signed(edge["letters"]),
        signed(edge["layout"]),
        signed(edge["words"]),
        signed(edge["prefix"]),
        edge["history"],
    )


@inlined
def _leader(work: _Search) -> float:
    first, second = 0.0, 0.0
    for slot in range(0, _RING, 2):
        first, second = max(first, work.best[slot]), max(second, work.best[slot + 1])
    return max(first, second)


@helper
def _normalise(work: _Search, leader: float) -> float:
    for slot in range(_RING):
        work.best[slot] /= leader
        for index in range(work.waiting_count[slot]):
            work.waiting[slot, index]["score"] /= leader
    return 1.0


@inlined
def _settle(work: _Search, predictor: Predictor, position: int, least: float, width: int) -> float:
    """Turn the edges that end here into at most `width` nodes. Returns the score that a node needed."""
    slot = position % _RING
    if work.best[slot] < least:
        return least
    merged = _merge(work, predictor, slot, least)
    strong = merged
    while strong > width:
        least, strong = max(_TIGHTEN * least, 1e-12 * work.best[slot]), 0
        for node in range(merged):
            strong += work.score[node] >= least
    trellis, first_node = work.lattice.trellis, work.made[_NODES]
    # Past this, a node keeps only its best edge. It is far above what real text needs.
    crowded = (
        work.made[_EDGES] + work.waiting_count[slot]
        > _EDGES_A_NODE * width * position + work.waiting.shape[1]
    )
    count = 0
    for node in range(merged):
        entering, work.next_edge[node] = work.next_edge[node], -1
        if work.score[node] >= least or (
            strong == 0 and count < width and work.score[node] >= least / _TIGHTEN
        ):
            work.next_edge[node] = trellis.first_edge[first_node + count] = work.made[_EDGES]
            work.made[_EDGES] += 0 if position == 0 else 1 if crowded else entering
            if crowded:
                _place(work, slot, work.example[node])
                work.next_edge[node] = -1
            work.score[count], work.example[count] = work.score[node], work.example[node]
            count += 1
    for index in range(work.waiting_count[slot] if position else 0):
        node = work.waiting[slot, index]["node"]
        if node >= 0 and work.next_edge[node] >= 0:
            _place(work, slot, index)
    work.made[_NODES] += count
    return least if strong else least / _TIGHTEN


@inlined
def _place(work: _Search, slot: int, index: int) -> None:
    trellis, arrival = work.lattice.trellis, work.waiting[slot, index]
    edge = work.next_edge[arrival["node"]]
    work.next_edge[arrival["node"]] += 1
    trellis.source[edge], trellis.label[edge] = arrival["source"], arrival["label"]
    trellis.weight[edge] = arrival["weight"]


@inlined
def _merge(work: _Search, predictor: Predictor, slot: int, least: float) -> int:
    """Give edges with equal contexts one node, and count each node's edges in `next_edge`."""
    arrivals, mask = work.waiting_count[slot], 1
    while mask < 2 * arrivals - 1:
        mask = 2 * mask + 1
    for index in range(mask + 1):
        work.slots[index] = 0
    count = 0
    for index in range(arrivals):
        arrival = work.waiting[slot, index]
        arrival["node"] = -1
        if arrival["score"] < least:
            continue
        key = identity(predictor, _context(arrival))
        at = signed(scatter(key)) & mask
        while work.slots[at] and work.identities[work.slots[at] - 1] != key:
            at = (at + 1) & mask
        if not work.slots[at]:
            expect_soon(predictor.letters, signed(arrival["letters"]))
            work.identities[count], work.example[count] = key, index
            work.score[count], work.next_edge[count] = 0.0, 0
            count += 1
            work.slots[at] = count
        node = arrival["node"] = work.slots[at] - 1
        if arrival["score"] > work.waiting[slot, work.example[node]]["score"]:
            work.example[node] = index
        work.score[node] += arrival["score"]
        work.next_edge[node] += 1
    return count


@helper
def _thin_out(work: _Search, slot: int) -> int:
    """Drop at least the weaker half of a full slot. Returns how many went."""
    full = count = work.waiting_count[slot]
    least = 1e-12 * work.best[slot]
    while count > full // 2:
        least, kept = 3 * least, 0
        for index in range(count):
            if work.waiting[slot, index]["score"] >= min(least, work.best[slot]):
                work.waiting[slot, kept] = work.waiting[slot, index]
                kept += 1
        count = kept if least < work.best[slot] else min(kept, full // 2)
    work.waiting_count[slot] = count
    return int(full - count)


@inlined
def _expand(
    work: _Search,
    predictor: Predictor,
    scratch: Scratch,
    problem: Problem,
    position: int,
    last: int,
    first_node: int,
    count: int,
    least: float,
) -> int:
    """Extend each node here by each byte that fits. Returns how many more edges now wait."""
    top = 0.0
    for node in range(count):
        top = max(top, work.score[node])
    added = 0
    for fit in range(_find_fits(work, problem, position, last, least / top)):
        byte, weight = signed(work.fit_byte[fit]), work.fit_weight[fit]
        slot = (position + problem.code.length[byte]) % _RING
        label, used = work.made[_LABELS], False
        if label + problem.endings.size >= work.lattice.start.size:
            break
        for node in range(count):
            needed = least / (work.score[node] * weight)
            if needed > 1:
                continue
            context = _context(work.waiting[position % _RING, work.example[node]])
            probability, context = predict(predictor, scratch, context, byte, position, needed)
            if probability > needed:
                score = work.score[node] * weight * probability
                if work.waiting_count[slot] == work.waiting.shape[1]:
                    added -= _thin_out(work, slot)
                _wait(work, slot, score, context, first_node + node, label, probability)
                added += 1
                used = True
                expect(predictor.letters, context.letters)
        if used:
            work.lattice.start[label], work.lattice.byte[label] = position, byte
            work.made[_LABELS] += 1
    return added


@inlined
def _find_fits(work: _Search, problem: Problem, position: int, last: int, least: float) -> int:
    """Walk the Huffman tree along the read.

    A byte's weight is its likelihood over that of random bits (Fano's metric), which makes paths that
    have come different distances comparable.
    """
    limit = problem.limits[position] if problem.limits.size else last
    room, in_word = min(abs(limit), last) - position, limit < 0
    fits = depth = node = length = 0
    weight = loss = 1.0
    while True:
        if node >= 0 and length < room:
            zero, one = problem.weights[position + length, 0], problem.weights[position + length, 1]
            likelier, other = signed(one > zero), min(zero, one)
            length += 1
            weight *= 2 / (1 + other) if other else 2.0
            if loss * other > least:
                work.stack[depth, 0], work.stack[depth, 1] = problem.code.child[node, 1 - likelier], length
                work.stack[depth, 2], work.stack[depth, 3] = weight * other, loss * other
                depth += 1
            node = problem.code.child[node, likelier]
            continue
        if node < 0 and not (in_word and _IS_ASCII_DELIMITER[~node]):
            work.fit_byte[fits], work.fit_weight[fits] = ~node, weight
            fits += 1
        if depth == 0:
            return fits
        depth -= 1
        node, length = int(work.stack[depth, 0]), int(work.stack[depth, 1])
        weight, loss = work.stack[depth, 2], work.stack[depth, 3]


@inlined
def _note_ending(work: _Search, position: int, first_node: int, count: int) -> None:
    label = work.made[_LABELS]
    if label < work.lattice.start.size:
        work.lattice.start[label], work.lattice.byte[label] = position, END
        work.made[_LABELS] += 1
        for node in range(first_node, first_node + count):
            work.endings[work.made[_ENDINGS], 0], work.endings[work.made[_ENDINGS], 1] = node, label
            work.made[_ENDINGS] += 1


@inlined
def _close(work: _Search) -> None:
    """Add the last node, which every ending leads to."""
    trellis, first = work.lattice.trellis, work.made[_EDGES]
    for ending in range(work.made[_ENDINGS]):
        edge = first + ending
        trellis.source[edge], trellis.label[edge] = work.endings[ending, 0], work.endings[ending, 1]
        trellis.weight[edge] = 1.0
    work.made[_EDGES] += work.made[_ENDINGS]
    trellis.first_edge[work.made[_NODES]] = first
    work.made[_NODES] += 1
    trellis.first_edge[work.made[_NODES]] = work.made[_EDGES]
