"""Byte n-grams linked into a back-off automaton, so that a context is one integer."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Bytes, Floats, Ints
from unerase.text.jit import inlined, loop, popcount, prefetch, signed
from unerase.text.model.ngrams import SHARE_OF_BYTE, Ngrams

LOWER, UPPER, OTHER = 0, 1, 2
KIND_OF_BYTE = np.array(
    [
        LOWER if byte > 127 or chr(byte).islower() else UPPER if chr(byte).isupper() else OTHER
        for byte in range(256)
    ],
    np.uint8,
)
EXPECTED = 16
MASKED = 63
"""Ranks below this are common, and each has a bit in a state's mask."""
_CACHE_LINE = 64

# Records, because a step then touches two cache lines instead of six.
_STATE = np.dtype(
    [
        ("has", np.uint64),  # bit r: there is an arc for rank r; the top bit: there are arcs for rarer ranks
        ("first_arc", np.int32),
        ("shorter", np.int32),
        ("rest", np.float32),
        ("lower", np.float32),  # the probability that a lower-case letter comes next
        ("upper", np.float32),
        ("length", np.int32),
    ]
)
_ARC = np.dtype([("probability", np.float32), ("target", np.int32)])


class Automaton(NamedTuple):
    """Symbols are bytes ranked by frequency, so that one 64-bit mask finds the arc for nearly any of them."""

    states: NDArray[Any]
    arcs: NDArray[Any]
    arc_rank: Bytes
    rank: Bytes  # [byte]


def link(ngrams: Ngrams, rank: Bytes) -> Automaton:
    """The automaton of n-grams whose symbols are `rank[byte]`."""
    contexts, nodes = (int(end) for end in ngrams.level_ends[-2:])
    size = (np.count_nonzero(ngrams.children[:contexts]) + 1) * _STATE.itemsize
    # NumPy aligns to 16 bytes, which would leave every other state across two cache lines.
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    states = memory[-memory.ctypes.data % _CACHE_LINE :][:size].view(_STATE)
    automaton = Automaton(states, np.zeros(nodes, _ARC), ngrams.symbol.astype(np.uint8), rank)
    kind_of_rank = KIND_OF_BYTE[np.argsort(rank)]
    _link(automaton, ngrams.first_child(contexts), ngrams.share, ngrams.rest, SHARE_OF_BYTE, kind_of_rank)
    return automaton


@inlined
def step(automaton: Automaton, state: int, rank: int, least: float) -> tuple[float, int]:
    """The probability of a symbol, and the state after it. Gives up with 0 if it must be under `least`."""
    weight = 1.0
    while True:
        here = automaton.states[state]
        arc = _find_arc(automaton, state, rank)
        if arc >= 0:
            return weight * automaton.arcs[arc]["probability"], automaton.arcs[arc]["target"]
        weight *= here["rest"]
        if weight < least:
            return 0.0, 0
        if state == 0:
            return weight / 256, 0
        state = here["shorter"]


@inlined
def expect(automaton: Automaton, queue: Ints, state: int) -> None:
    """A long n-gram is far larger than the cache, so a search says early which states it will step from.

    A state tells where its arcs and its shorter context are only once it has arrived, so each call also
    follows up earlier ones. `queue` holds the last `EXPECTED` states, and then their number.
    """
    states, count = automaton.states, queue[EXPECTED]
    queue[count & (EXPECTED - 1)], queue[EXPECTED] = state, count + 1
    prefetch(states, state)
    arrived = states[np.uint32(queue[(count - 6) & (EXPECTED - 1)])]
    prefetch(automaton.arcs, signed(arrived["first_arc"]))
    prefetch(states, signed(arrived["shorter"]))
    shorter = states[np.uint32(states[np.uint32(queue[(count - 12) & (EXPECTED - 1)])]["shorter"])]
    prefetch(automaton.arcs, signed(shorter["first_arc"]))
    prefetch(states, signed(shorter["shorter"]))


@inlined
def common_arc(state: Any, rank: np.uint64) -> np.uint64:
    """The arc of a rank that the state's mask has. For `MASKED`, it is the first of the rare ranks' arcs."""
    return np.uint64(state["first_arc"] + popcount(state["has"] & ((np.uint64(1) << rank) - np.uint64(1))))


@inlined
def _find_arc(automaton: Automaton, state: int, rank: int) -> int:
    here, bit = automaton.states[state], np.uint64(min(rank, MASKED))
    if not (here["has"] >> bit) & np.uint64(1):
        return -1
    arc = signed(common_arc(here, bit))
    if rank < MASKED:
        return arc
    for rare in range(arc, automaton.states[state + 1]["first_arc"]):
        if automaton.arc_rank[rare] == rank:
            return rare
    return -1


@loop
def _link(
    automaton: Automaton, first_child: Ints, share: Bytes, rest: Bytes, value: Floats, kind_of_rank: Bytes
) -> None:
    """Shorter contexts come first, so each state is built from ones that are finished."""
    states, arcs = automaton.states, automaton.arcs
    state, made = 0, 1
    states[0]["lower"], states[0]["upper"] = 154 / 256, 26 / 256
    for node in range(first_child.size - 1):
        first, end = first_child[node], first_child[node + 1]
        if first == end:
            continue
        here = states[state]
        here["first_arc"], states[state + 1]["first_arc"] = first, end
        here["rest"] = value[rest[node]]
        here["lower"] = here["rest"] * states[here["shorter"]]["lower"]
        here["upper"] = here["rest"] * states[here["shorter"]]["upper"]
        total = 0.0
        for arc in range(first, end):
            total += value[share[arc]]
        for arc in range(first, end):
            rank = automaton.arc_rank[arc]
            inherited, target = step(automaton, here["shorter"], rank, 0.0) if state else (1 / 256, 0)
            own = (1 - here["rest"]) * value[share[arc]] / total
            if arc < first_child.size - 1 and first_child[arc] < first_child[arc + 1]:
                states[made]["shorter"], states[made]["length"] = target, here["length"] + 1
                target = made
                made += 1
            arcs[arc]["probability"], arcs[arc]["target"] = own + here["rest"] * inherited, target
            here["has"] |= np.uint64(1) << np.uint64(min(rank, MASKED))
            here["lower"] += own * (kind_of_rank[rank] == LOWER)
            here["upper"] += own * (kind_of_rank[rank] == UPPER)
        state += 1
