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
    nodes = trellis.first_edge.size - 1
    size = 0
    for probability in of_edge:
        size += probability >= least
    kept = Trellis(
        np.zeros(nodes + 1, np.int32),
        np.empty(size, np.int32),
        np.empty(size, np.int32),
        np.empty(size, np.float32),
    )
    number = np.zeros(nodes, np.int32)
    made, edges = 1, 0
    for node in range(1, nodes):
        for edge in range(trellis.first_edge[node], trellis.first_edge[node + 1]):
            if of_edge[edge] >= least and number[trellis.source[edge]] >= 0:
                kept.source[edges] = number[trellis.source[edge]]
                kept.label[edges], kept.weight[edges] = trellis.label[edge], trellis.weight[edge]
                edges += 1
        number[node] = -1
        if edges > kept.first_edge[made] or node == nodes - 1:
            number[node] = made
            made += 1
            kept.first_edge[made] = edges
    return Trellis(kept.first_edge[: made + 1], kept.source[:edges], kept.label[:edges], kept.weight[:edges])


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
