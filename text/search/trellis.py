"""Viterbi and forward-backward, once, for every decoder."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Floats, Ints
from unerase.text.jit import helper, inlined, kernel

# Each node keeps its own power of this number, so that long paths neither underflow nor need logarithms.
_SCALE = 2.0**200


class Trellis(NamedTuple):
    """A weighted graph in which paths run from node 0 to the last node.

    Every edge leads to a higher node, and edges are sorted by where they lead. An edge's worth is its
    own weight times that of its label, so new evidence needs only new label weights.
    """

    first_edge: Ints  # [node]: where the edges into it start; one more entry closes the last node
    source: Ints  # [edge]
    label: Ints  # [edge]
    weight: NDArray[np.float32]  # [edge]


@kernel
def best_path(trellis: Trellis, label_weight: Floats) -> Ints:
    """The labels along the heaviest path (Viterbi); none if every path is worth 0."""
    nodes = trellis.first_edge.size - 1
    best_edge, labels = np.empty(nodes, np.int32), np.empty(nodes, np.int32)
    if not _viterbi(trellis, label_weight, np.empty(nodes), np.empty(nodes, np.int32), best_edge):
        return labels[:0]
    node, first = nodes - 1, nodes
    while node:
        first -= 1
        labels[first] = trellis.label[best_edge[node]]
        node = trellis.source[best_edge[node]]
    return labels[first:]


@kernel
def posteriors(trellis: Trellis, label_weight: Floats) -> tuple[Floats, Floats]:
    """The probability of each label and of each edge (forward-backward); all 0 if no path has worth."""
    nodes = trellis.first_edge.size - 1
    of_label, of_edge, of_node = np.zeros(label_weight.size), np.empty(trellis.source.size), np.zeros(nodes)
    forward = np.empty(nodes)
    _forward(trellis, label_weight, forward, np.empty(nodes, np.int32), of_edge)
    of_node[nodes - 1] = forward[nodes - 1] > 0
    _backward(trellis, forward, of_node, of_edge, of_label)
    return of_label, of_edge


@kernel
def without_unlikely(trellis: Trellis, of_edge: Floats, least: float) -> Trellis:
    """The edges whose probability is at least `least`, and the nodes that they reach."""
    edges, count = np.empty(of_edge.size, np.int32), 0
    for edge in range(of_edge.size):
        edges[np.uint32(count)] = edge
        count += of_edge[edge] >= least
    return _only(trellis, _targets(trellis), edges[:count])


@kernel
def without_dead_ends(trellis: Trellis) -> Trellis:
    """The part from which the last node can be reached. Most of a beam search's nodes lead nowhere."""
    target, size = _targets(trellis), trellis.source.size
    alive, edges, first = np.zeros(trellis.first_edge.size - 1, np.uint8), np.empty(size + 1, np.int32), size
    alive[-1] = 1
    for back in range(size):
        edge = np.uint32(size - 1 - back)
        leads_on = alive[np.uint32(target[edge])]
        alive[np.uint32(trellis.source[edge])] |= leads_on
        edges[np.uint32(first)] = edge
        first -= leads_on
    return _only(trellis, target, edges[first + 1 :])


@kernel
def _targets(trellis: Trellis) -> Ints:
    """The node that each edge leads to."""
    target, node = np.zeros(trellis.source.size + 1, np.int32), 0
    for before in range(np.uint32(1), np.uint32(trellis.first_edge.size - 1)):
        target[np.uint32(trellis.first_edge[before])] = before
    for edge in range(np.uint32(target.size)):
        target[edge] = node = max(node, target[edge])
    return target


@kernel
def _only(trellis: Trellis, target: Ints, edges: Ints) -> Trellis:
    """Those of `edges` that node 0 reaches, with the nodes numbered again."""
    size, last = edges.size, trellis.first_edge.size - 2
    first_edge, weight = np.zeros(size + 3, np.int32), np.empty(size, np.float32)
    source, label, number = (
        np.empty(size, np.int32),
        np.empty(size, np.int32),
        np.full(last + 1, -1, np.int32),
    )
    number[0] = made = count = latest = 0
    for index in range(size):
        edge, at = np.uint32(edges[index]), np.uint32(count)
        source[at], label[at] = number[np.uint32(trellis.source[edge])], trellis.label[edge]
        if source[at] >= 0:
            made, count, latest = made + (target[edge] != latest), count + 1, target[edge]
            weight[at], number[np.uint32(latest)], first_edge[np.uint32(made + 1)] = (
                trellis.weight[edge],
                made,
                count,
            )
    made += latest != last
    first_edge[made + 1] = count
    return Trellis(first_edge[: made + 2], source[:count], label[:count], weight[:count])


@helper
def _viterbi(trellis: Trellis, label_weight: Floats, worth: Floats, power: Ints, best_edge: Ints) -> bool:
    worth[0], power[0] = 1.0, 0
    for node in range(1, worth.size):
        scale = _largest_power(trellis, power, node)
        best, chosen = 0.0, 0
        for edge in range(trellis.first_edge[node], trellis.first_edge[node + 1]):
            flow = _flow(trellis, label_weight, worth, power, edge, scale)
            best, chosen = (flow, edge) if flow > best else (best, chosen)
        best_edge[node] = chosen
        worth[node], power[node] = _rescaled(best, scale)
    return bool(worth[worth.size - 1] > 0)


@helper
def _forward(trellis: Trellis, label_weight: Floats, worth: Floats, power: Ints, flows: Floats) -> None:
    """Leaves each edge's flow on the scale of the node that it leads to."""
    worth[0], power[0] = 1.0, 0
    for node in range(1, worth.size):
        scale = _largest_power(trellis, power, node)
        total = 0.0
        for edge in range(trellis.first_edge[node], trellis.first_edge[node + 1]):
            flows[edge] = _flow(trellis, label_weight, worth, power, edge, scale)
            total += flows[edge]
        worth[node], power[node] = _rescaled(total, scale)
        if power[node] != scale and total > 0:
            for edge in range(trellis.first_edge[node], trellis.first_edge[node + 1]):
                flows[edge] = flows[edge] / total * worth[node]


@helper
def _backward(trellis: Trellis, forward: Floats, of_node: Floats, flows: Floats, of_label: Floats) -> None:
    """A node's probability goes back along its edges in proportion to their flows."""
    for node in range(of_node.size - 1, 0, -1):
        per_flow = of_node[node] / forward[node] if of_node[node] > 1e-200 else 0.0
        for edge in range(trellis.first_edge[node], trellis.first_edge[node + 1]):
            flows[edge] *= per_flow
            of_node[trellis.source[edge]] += flows[edge]
            of_label[trellis.label[edge]] += flows[edge]


@inlined
def _largest_power(trellis: Trellis, power: Ints, node: int) -> int:
    largest = -(1 << 30)
    for edge in range(trellis.first_edge[node], trellis.first_edge[node + 1]):
        largest = max(largest, power[trellis.source[edge]])
    return largest


@inlined
def _flow(trellis: Trellis, label_weight: Floats, worth: Floats, power: Ints, edge: int, scale: int) -> float:
    source = trellis.source[edge]
    flow: float = worth[source] * trellis.weight[edge] * label_weight[trellis.label[edge]]
    if power[source] != scale:
        for _ in range(min(scale - power[source], 6)):
            flow /= _SCALE
    return flow


@inlined
def _rescaled(worth: float, power: int) -> tuple[float, int]:
    if 1 / _SCALE < worth < _SCALE:
        return worth, power
    if worth == 0:
        return 0.0, -(1 << 30)
    while worth <= 1 / _SCALE:
        worth, power = worth * _SCALE, power - 1
    return (worth / _SCALE, power + 1) if worth >= _SCALE else (worth, power)
