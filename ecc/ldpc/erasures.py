"""Decoding pure erasures: peeling, then Gaussian elimination on what is left. Together they are optimal."""

import numpy as np

from unerase.ecc.ldpc.elimination import eliminate, solve
from unerase.ecc.ldpc.matrix import Matrix, compute_syndrome
from unerase.text.bits import Bits, Ints, Llr
from unerase.text.jit import helper, kernel, signed


@kernel
def peel(matrix: Matrix, llr: Llr, bits: Bits) -> tuple[Ints, bool]:
    """Fill each erasure that some check pins down, over and over. `bits` starts with 0 for erasures.

    Returns the erasures that are left, and whether every check passes.
    """
    erased, count = np.empty(llr.size + 1, np.int32), 0
    for bit in range(llr.size):
        erased[np.uint32(count)] = bit
        count += llr[bit] == 0
    checks = matrix.first_member.size - 1
    syndrome, solved = np.empty(checks, np.uint8), np.zeros(llr.size, np.uint8)
    compute_syndrome(matrix, bits, syndrome)
    _peel(
        matrix,
        erased[:count],
        bits,
        syndrome,
        solved,
        np.zeros((checks, 2), np.int32),
        np.empty(checks + 1, np.int32),
    )
    left = failed = 0
    for bit in erased[:count]:
        erased[left] = bit
        left += 1 - solved[bit]
    for parity in syndrome:
        failed += signed(parity)
    return erased[:left], failed == 0


@kernel
def fill_erasures(matrix: Matrix, llr: Llr, bits: Bits) -> bool:
    """Whether exactly one codeword agrees with the read. If so, `bits` is that word."""
    left, passes = peel(matrix, llr, bits)
    if left.size == 0:
        return passes
    basis = eliminate(matrix, left, left.size)
    return basis.pivots.size == left.size and solve(matrix, basis, bits)


@helper
def _peel(
    matrix: Matrix, erased: Ints, bits: Bits, syndrome: Bits, solved: Bits, unknown: Ints, ready: Ints
) -> None:
    """`unknown` holds, for each check, how many of its bits are erased and the XOR of their numbers."""
    for bit in erased:
        for edge in range(matrix.first_edge[bit], matrix.first_edge[bit + 1]):
            unknown[matrix.check[edge], 0] += 1
            unknown[matrix.check[edge], 1] ^= bit
    waiting = 0
    for check in range(syndrome.size):
        ready[waiting] = check
        waiting += unknown[check, 0] == 1
    while waiting:
        waiting -= 1
        check = ready[waiting]
        if unknown[check, 0] != 1:
            continue
        bit, value = unknown[check, 1], syndrome[check]
        bits[bit], solved[bit] = value, 1
        for edge in range(matrix.first_edge[bit], matrix.first_edge[bit + 1]):
            other = matrix.check[edge]
            syndrome[other] ^= value
            unknown[other, 0] -= 1
            unknown[other, 1] ^= bit
            ready[waiting] = other
            waiting += unknown[other, 0] == 1
