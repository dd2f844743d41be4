"""The frontier of the beam search: edges wait here until their end comes up, and then become nodes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Floats, Ints, Keys
from unerase.text.huffman import LONGEST_CODEWORD
from unerase.text.jit import helper, inlined, kernel, scatter, signed
from unerase.text.model.automaton import EXPECTED, expect
from unerase.text.model.predictor import Context, Predictor, identity
from unerase.text.search.trellis import Trellis

RING = LONGEST_CODEWORD + 1
NODES, EDGES, _MERGED = range(3)
_EDGES_A_NODE = 3
_TIGHTEN = 1.4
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


class Frontier(NamedTuple):
    """An edge that ends at a position waits in slot `position % RING`."""

    trellis: Trellis  # what has been settled so far
    made: Ints  # how many NODES and EDGES it has, and how many nodes were _MERGED, kept or not
    waiting: NDArray[Any]  # [slot, edge]
    waiting_count: Ints  # [slot]
    best: Floats  # [slot]: the highest score that waits there
    expected: Ints  # for `expect`
    # The nodes of the position that was settled last.
    score: Floats
    example: Ints  # its best edge, which holds its context
    next_edge: Ints  # where its next edge goes
    identities: Keys
    table: Ints  # by the hash of a node's identity: its number among all the _MERGED, plus 1


@kernel
def make_frontier(positions: int, width: int) -> Frontier:
    """The trellis has room for one more edge from every node, to close it."""
    nodes, room = positions * width + 2, 8 * width + 64
    edges = (_EDGES_A_NODE + 2) * nodes + room
    trellis = Trellis(
        np.empty(nodes + 1, np.int32),
        np.empty(edges, np.int32),
        np.empty(edges, np.int32),
        np.empty(edges, np.float32),
    )
    return Frontier(
        trellis=trellis,
        made=np.zeros(3, np.int32),
        waiting=np.empty((RING, room), _WAITING),
        waiting_count=np.zeros(RING, np.int32),
        best=np.zeros(RING),
        expected=np.zeros(EXPECTED + 1, np.int32),
        score=np.empty(room),
        example=np.empty(room, np.int32),
        next_edge=np.empty(room, np.int32),
        identities=np.empty(room, np.uint64),
        table=np.zeros(1 << int(np.log2(4 * room)), np.int32),
    )


@inlined
def wait(
    frontier: Frontier,
    predictor: Predictor,
    slot: int,
    score: float,
    context: Context,
    source: int,
    label: int,
    weight: float,
) -> None:
    if frontier.waiting_count[slot] == frontier.waiting.shape[1]:
        _thin_out(frontier, slot)
    edge = frontier.waiting[slot, np.uint32(frontier.waiting_count[slot])]
    edge["score"], edge["source"], edge["label"], edge["weight"] = score, source, label, weight
    edge["letters"], edge["layout"], edge["history"] = context.letters, context.layout, context.history
    edge["words"], edge["prefix"] = context.words, context.prefix
    frontier.waiting_count[slot] += 1
    frontier.best[slot] = max(frontier.best[slot], score)
    expect(predictor.letters, frontier.expected, context.letters)


@inlined
def context_of(frontier: Frontier, slot: int, node: int) -> Context:
    """Of a node that was just settled from this slot."""
    return _context(frontier.waiting[slot, np.uint32(frontier.example[node])])


@helper
def normalise(frontier: Frontier, leader: float) -> None:
    for slot in range(RING):
        frontier.best[slot] /= leader
        for index in range(frontier.waiting_count[slot]):
            frontier.waiting[slot, index]["score"] /= leader


@inlined
def settle(frontier: Frontier, predictor: Predictor, position: int, least: float, width: int) -> float:
    """Turn the edges that end here into at most `width` nodes. Returns the score that a node needed."""
    slot = position & (RING - 1)
    if frontier.best[slot] >= least:
        merged = _merge(frontier, predictor, slot, least)
        strong = merged
        while strong > width and _TIGHTEN * least < frontier.best[slot]:
            least, strong = max(_TIGHTEN * least, 1e-12 * frontier.best[slot]), 0
            for node in range(merged):
                strong += frontier.score[node] >= least
        _connect(frontier, position, merged, least, width)
    frontier.waiting_count[slot], frontier.best[slot] = 0, 0.0
    return least


@inlined
def _context(edge: Any) -> Context:
    letters, layout = signed(edge["letters"]), signed(edge["layout"])
    return Context(letters, layout, signed(edge["words"]), signed(edge["prefix"]), edge["history"])


@inlined
def _merge(frontier: Frontier, predictor: Predictor, slot: int, least: float) -> int:
    """Give edges with equal contexts one node, and count each node's edges in `next_edge`."""
    # Entries of the table from earlier positions are under `base`, so it needs no clearing.
    base, mask, count = frontier.made[_MERGED], np.uint64(frontier.table.size - 1), 0
    for index in range(np.uint64(frontier.waiting_count[slot])):
        arrival = frontier.waiting[slot, index]
        arrival["node"] = -1
        if arrival["score"] < least:
            continue
        key = identity(predictor, _context(arrival))
        at = scatter(key) & mask
        while frontier.table[at] > base and frontier.identities[frontier.table[at] - base - 1] != key:
            at = (at + np.uint64(1)) & mask
        if frontier.table[at] > base:
            node = arrival["node"] = frontier.table[at] - base - 1
            if arrival["score"] > frontier.waiting[slot, frontier.example[node]]["score"]:
                frontier.example[node] = index
            frontier.score[node] += arrival["score"]
            frontier.next_edge[node] += 1
        else:
            new = np.uint32(count)
            frontier.identities[new], frontier.example[new] = key, index
            frontier.score[new], frontier.next_edge[new] = arrival["score"], 1
            arrival["node"] = count
            count += 1
            frontier.table[at] = base + count
    frontier.made[_MERGED] += count
    return count


@inlined
def _connect(frontier: Frontier, position: int, merged: int, least: float, width: int) -> None:
    """Add the merged nodes that are strong enough to the trellis, with their edges."""
    slot, first_node, edges = position & (RING - 1), frontier.made[NODES], signed(frontier.made[EDGES])
    arrivals = frontier.waiting_count[slot] if position else 0
    # Past this, a node keeps only its best edge. It is far above what real text needs.
    crowded = edges + arrivals > _EDGES_A_NODE * width * position + frontier.waiting.shape[1]
    count, shared = 0, False
    for node in range(np.uint64(merged)):
        entering, frontier.next_edge[node] = frontier.next_edge[node], -1
        if frontier.score[node] >= least and count < width:
            frontier.trellis.first_edge[np.uint32(first_node + count)] = edges
            if entering == 1 or crowded:
                _place(frontier.trellis, edges, frontier.waiting[slot, np.uint32(frontier.example[node])])
                edges += position > 0
            else:
                frontier.next_edge[node], shared = edges, True
                edges += entering
            kept = np.uint32(count)
            frontier.score[kept], frontier.example[kept] = frontier.score[node], frontier.example[node]
            count += 1
    for index in range(arrivals if shared else 0):
        node = frontier.waiting[slot, index]["node"]
        if node >= 0 and frontier.next_edge[node] >= 0:
            _place(frontier.trellis, frontier.next_edge[node], frontier.waiting[slot, index])
            frontier.next_edge[node] += 1
    frontier.made[NODES], frontier.made[EDGES] = first_node + count, edges


@inlined
def _place(trellis: Trellis, edge: int, arrival: Any) -> None:
    at = np.uint32(edge)
    trellis.source[at], trellis.label[at] = arrival["source"], arrival["label"]
    trellis.weight[at] = arrival["weight"]


@helper
def _thin_out(frontier: Frontier, slot: int) -> None:
    """Drop at least the weaker half of a full slot."""
    full = count = frontier.waiting_count[slot]
    least = 1e-12 * frontier.best[slot]
    while count > full // 2:
        least, kept = 3 * least, 0
        for index in range(count):
            if frontier.waiting[slot, index]["score"] >= min(least, frontier.best[slot]):
                frontier.waiting[slot, kept] = frontier.waiting[slot, index]
                kept += 1
        count = kept if least < frontier.best[slot] else min(kept, full // 2)
    frontier.waiting_count[slot] = count
