"""Ordered-statistics decoding (Fossorier and Lin): trust the surest bits, and solve for the rest."""

import numpy as np

from unerase.ecc.ldpc.elimination import Basis, eliminate, flip_pivots, load_column, pivots_to_flip, reduce
from unerase.ecc.ldpc.matrix import Matrix
from unerase.text.bits import BEYOND_DOUBT, Bits, Floats, Ints, Keys, Llr
from unerase.text.jit import inlined, kernel, lowest_bit

# How many of the least sure trusted bits are tried flipped: alone, and in pairs.
_SINGLES, _PAIRS = 1000, 120


def nearest_codewords(matrix: Matrix, rank: int, llr: Llr, most: int) -> Bits:
    """Up to `most` codewords, one a row, likeliest first. None contradicts a certain bit."""
    strength = np.abs(llr).astype(float)
    order = np.argsort(strength, kind="stable").astype(np.int32)
    bits = (llr < 0).view(np.uint8)
    basis = eliminate(matrix, order, rank)
    trusted = order[~np.isin(order, basis.pivots, kind="table") & (strength[order] < BEYOND_DOUBT)][:_SINGLES]
    strength[strength >= BEYOND_DOUBT] = np.inf
    changes, tried, costs = _try_flips(matrix, basis, bits, strength, trusted)
    best = np.argsort(costs)[:most]
    return _codewords(basis, bits, trusted, changes, tried[best[np.isfinite(costs[best])]])


@kernel
def _try_flips(
    matrix: Matrix, basis: Basis, bits: Bits, strength: Floats, trusted: Ints
) -> tuple[Keys, Ints, Floats]:
    """`changes[i]` is the pivots that flip with trusted bit i. Then come "none", and the pivots that must."""
    half, none = basis.vectors.shape[1] // 2, trusted.size
    changes, vector = np.zeros((none + 2, half), np.uint64), np.empty(2 * half, np.uint64)
    needed = pivots_to_flip(matrix, basis, bits)
    for index in range(none):
        load_column(matrix, trusted[index], vector)
        reduce(basis.vectors, vector)
        for limb in range(half):
            changes[index, limb] = vector[half + limb]
    for limb in range(needed.size):
        changes[none + 1, limb] = needed[limb]

    room = none + 1 + _PAIRS * _PAIRS // 2
    tried, costs, count = np.empty((room, 2), np.int32), np.empty(room), 0
    for first in range(none + 1):
        for partner in range(-1, first if first < min(_PAIRS, none) else 0):
            second = partner if partner >= 0 else none
            tried[count, 0], tried[count, 1] = first, second
            costs[count] = _cost(basis, strength, trusted, changes, first, second)
            count += 1
    return changes, tried[:count], costs[:count]


@inlined
def _cost(basis: Basis, strength: Floats, trusted: Ints, changes: Keys, first: int, second: int) -> float:
    cost = 0.0
    for index in (first, second):
        if index < trusted.size:
            cost += strength[trusted[index]]
    for limb in range(changes.shape[1]):
        rest = changes[trusted.size + 1, limb] ^ changes[first, limb] ^ changes[second, limb]
        while rest:
            cost += strength[basis.pivots[64 * limb + lowest_bit(rest)]]
            rest &= rest - np.uint64(1)
    return cost


@kernel
def _codewords(basis: Basis, bits: Bits, trusted: Ints, changes: Keys, chosen: Ints) -> Bits:
    words = np.empty((len(chosen), bits.size), np.uint8)
    for row in range(len(chosen)):
        word = words[row]
        for position in range(bits.size):
            word[position] = bits[position]
        flip_pivots(basis, changes[trusted.size + 1], word)
        for index in chosen[row]:
            if index < trusted.size:
                word[trusted[index]] ^= 1
                flip_pivots(basis, changes[index], word)
    return words
