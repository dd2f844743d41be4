"""From weighted possible links to one order: each fragment has at most one successor and one predecessor."""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, min_weight_full_bipartite_matching

from unerase.text.bits import Floats, Ints

_BELIEF_ROUNDS = 200
_MOST_SOLUTIONS = 30
# Far enough from 0 that the solver takes no cost for a missing edge.
_OFFSET = 1000.0


class Graph(NamedTuple):
    """Links that may be right. A link's odds are against leaving both of its ends loose."""

    size: int
    first: Ints  # [link]
    second: Ints  # [link]
    log_odds: Floats  # [link]


def beliefs(graph: Graph) -> Floats:
    """Each link's probability among all the matchings, by belief propagation."""
    odds, free = np.exp(graph.log_odds.clip(max=30)), np.ones(graph.first.size)
    for _ in range(_BELIEF_ROUNDS):
        claim = odds / _rivals(graph.first, odds * free)
        free = 1 / _rivals(graph.second, claim)
    probability: Floats = odds * free / (odds * free + _rivals(graph.first, odds * free))
    return probability


def chains(graph: Graph, belief: Floats) -> dict[int, int]:
    """For each fragment that has a successor, the link to it. The links form no ring."""
    allowed = graph.log_odds > 0
    for _ in range(_MOST_SOLUTIONS):
        matched = _best_matching(graph, np.flatnonzero(allowed).astype(np.int32))
        weakest = _weakest_of_rings(graph, matched[np.argsort(belief[matched], kind="stable")])
        if weakest.size == 0:
            break
        allowed[weakest] = False
    # Loose ends are then tied as well as they can be: a weak link is still likelier than a random one.
    preference = belief.copy()
    preference[matched] += 1
    joined, onward, entered = DisjointSet(range(graph.size)), {}, set()
    for link in np.argsort(-preference, kind="stable").tolist():
        first, second = int(graph.first[link]), int(graph.second[link])
        if first not in onward and second not in entered and joined.merge(first, second):
            onward[first] = link
            entered.add(second)
    return onward


def _rivals(end: Ints, worth: Floats) -> Floats:
    """For each link, 1 plus the worth of the others that share this end of it."""
    others: Floats = 1 + np.maximum(np.bincount(end, worth)[end] - worth, 0)
    return others


def _best_matching(graph: Graph, links: Ints) -> Ints:
    """The assignment problem. Each fragment may take a column of its own, which stands for no successor."""
    own = np.arange(graph.size)
    costs = csr_array(
        (
            _OFFSET - np.concatenate([graph.log_odds[links], np.zeros(graph.size)]),
            (
                np.concatenate([graph.first[links], own]),
                np.concatenate([graph.second[links], own + graph.size]),
            ),
        )
    )
    successor = min_weight_full_bipartite_matching(costs)[1]
    matched: Ints = links[successor[graph.first[links]] == graph.second[links]]
    return matched


def _weakest_of_rings(graph: Graph, rising: Ints) -> Ints:
    """Of matched links in rising order of belief, the first of each ring."""
    ends = (graph.first[rising], graph.second[rising])
    ring = connected_components(
        csr_array((np.ones(rising.size), ends), (graph.size,) * 2), connection="strong"
    )[1]
    inside = rising[ring[ends[0]] == ring[ends[1]]]
    weakest: Ints = inside[np.unique(ring[graph.first[inside]], return_index=True)[1]]
    return weakest
