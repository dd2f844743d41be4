"""Gaussian elimination over GF(2) on chosen columns: for encoding, for erasures, and for guessing."""

from typing import NamedTuple

import numpy as np

from unerase.ecc.ldpc.matrix import Matrix, compute_syndrome
from unerase.text.bits import Bits, Ints, Keys
from unerase.text.jit import helper, inlined, kernel, lowest_bit, signed


class Basis(NamedTuple):
    """Independent columns in echelon form.

    A vector has two halves of equal size: a set of checks, and the pivots whose columns add up to it.
    """

    vectors: Keys  # [check, limb]: the vector whose lowest check is this one; all 0 if there is none
    pivots: Ints  # the bits whose columns were independent, in the order given


@kernel
def eliminate(matrix: Matrix, bits: Ints, rank: int) -> Basis:
    """Take the columns of `bits` in order, until `rank` of them are independent."""
    checks = matrix.first_member.size - 1
    half = (checks + 63) // 64
    vectors, pivots = np.zeros((checks, 2 * half), np.uint64), np.empty(checks, np.int32)
    vector = np.empty(2 * half, np.uint64)
    found = 0
    for bit in bits:
        if found == rank:
            break
        load_column(matrix, bit, vector)
        check = reduce(vectors, vector)
        if check >= 0:
            toggle(vector, 64 * half + found)
            for limb in range(vector.size):
                vectors[check, limb] = vector[limb]
            pivots[found] = bit
            found += 1
    return Basis(vectors, pivots[:found])


@kernel
def solve(matrix: Matrix, basis: Basis, bits: Bits) -> bool:
    """Change pivot bits in place so that every check passes, if that can be done."""
    vector = pivots_to_flip(matrix, basis, bits)
    if vector.size:
        flip_pivots(basis, vector, bits)
    return vector.size > 0


@kernel
def pivots_to_flip(matrix: Matrix, basis: Basis, bits: Bits) -> Keys:
    """As a set of indices into `basis.pivots`; no limbs at all if no choice passes every check."""
    syndrome, vector = np.empty(len(basis.vectors), np.uint8), np.zeros(basis.vectors.shape[1], np.uint64)
    compute_syndrome(matrix, bits, syndrome)
    for check in range(syndrome.size):
        if syndrome[check]:
            toggle(vector, check)
    return vector[vector.size // 2 :] if reduce(basis.vectors, vector) < 0 else vector[:0]


@inlined
def flip_pivots(basis: Basis, chosen: Keys, bits: Bits) -> None:
    for limb in range(chosen.size):
        rest = chosen[limb]
        while rest:
            bits[basis.pivots[64 * limb + lowest_bit(rest)]] ^= 1
            rest &= rest - np.uint64(1)


@inlined
def toggle(vector: Keys, index: int) -> None:
    vector[index >> 6] ^= np.uint64(1) << np.uint64(index & 63)


@inlined
def load_column(matrix: Matrix, bit: int, vector: Keys) -> None:
    for limb in range(vector.size):
        vector[limb] = 0
    for edge in range(matrix.first_edge[bit], matrix.first_edge[bit + 1]):
        toggle(vector, signed(matrix.check[edge]))


@helper
def reduce(vectors: Keys, vector: Keys) -> int:
    """Cancel the vector's checks, lowest first. Returns the first that cannot be, or -1."""
    for limb in range(vector.size // 2):
        while vector[limb]:
            check = 64 * limb + lowest_bit(vector[limb])
            if vectors[check, limb] == 0:
                return check
            for other in range(np.uint64(limb), np.uint64(vector.size)):
                vector[other] ^= vectors[check, other]
    return -1
