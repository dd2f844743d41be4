"""Belief propagation (product-sum, flooding), on the bits that are not certain.

Beliefs are kept as odds P(1)/P(0), so that an iteration needs no exponentials or logarithms.
"""

import math
from typing import NamedTuple

import numpy as np

from unerase.ecc.ldpc.matrix import Matrix, compute_syndrome, flip
from unerase.text.bits import BEYOND_DOUBT, Bits, Floats, Ints, Llr
from unerase.text.jit import helper, inlined, kernel, signed

_SUREST = 1 - 1e-12
_FAINTEST = 1e-30
# With messages moving less than this in all, the iteration is at a fixed point.
_STILL = 1e-3
_FEW_FAILED_CHECKS = 15


class _Graph(NamedTuple):
    doubtful: Ints  # the bits that are not certain
    prior: Floats  # [doubtful]: odds
    told: Floats  # [doubtful]: the product of its checks' messages
    bias: Floats  # [edge]: P(0) - P(1), as the bit tells the check
    product: Floats  # [check]: of the biases of its bits
    settled_sign: Floats  # [check]: -1 if its certain bits have odd parity
    syndrome: Bits


@kernel
def propagate(matrix: Matrix, llr: Llr, messages: Floats, bits: Bits, iterations: int) -> tuple[bool, Llr]:
    """Whether `bits`, which starts as the signs of `llr`, became a codeword; and the extrinsic LLRs.

    `messages` holds the odds that each check gives each bit, by edge: all 1, or as the last call left them.
    """
    checks = matrix.first_member.size - 1
    doubtful, prior, count = np.empty(llr.size + 1, np.int32), np.empty(llr.size), 0
    for bit in range(llr.size):
        doubtful[np.uint32(count)] = bit
        count += abs(llr[bit]) < BEYOND_DOUBT
    for index in range(count):
        prior[index] = math.exp(-llr[doubtful[index]])
    graph = _Graph(
        doubtful[:count], prior, np.empty(count), np.empty(messages.size), np.empty(checks), np.empty(checks),
        np.empty(checks, np.uint8),
    )  # fmt: skip
    extrinsic = np.zeros(llr.size, np.float32)
    solved = _iterate(matrix, graph, messages, bits, iterations)
    for index in range(count):
        extrinsic[doubtful[index]] = -math.log(graph.told[index])
    return solved, extrinsic


@kernel
def fix_lone_errors(matrix: Matrix, bits: Bits) -> bool:
    """Flip bits all of whose checks fail. A healthy page needs no more, and this is far cheaper."""
    syndrome = np.empty(matrix.first_member.size - 1, np.uint8)
    failed = compute_syndrome(matrix, bits, syndrome)
    for check in range(syndrome.size if 0 < failed <= _FEW_FAILED_CHECKS else 0):
        if syndrome[check]:
            culprit = _only_culprit(matrix, check, syndrome)
            if culprit >= 0:
                failed += flip(matrix, culprit, bits, syndrome)
    return failed == 0


@inlined
def _only_culprit(matrix: Matrix, check: int, syndrome: Bits) -> int:
    culprit = -1
    for at in range(matrix.first_member[check], matrix.first_member[check + 1]):
        bit = signed(matrix.member[at])
        all_fail = int(matrix.first_edge[bit + 1] - matrix.first_edge[bit] > 1)
        for edge in range(matrix.first_edge[bit], matrix.first_edge[bit + 1]):
            all_fail &= syndrome[matrix.check[edge]]
        if all_fail:
            if culprit >= 0:
                return -1
            culprit = bit
    return culprit


@helper
def _iterate(matrix: Matrix, graph: _Graph, messages: Floats, bits: Bits, iterations: int) -> bool:
    failed = compute_syndrome(matrix, bits, graph.syndrome)
    for check in range(graph.syndrome.size):
        graph.settled_sign[check] = 1.0 - 2.0 * graph.syndrome[check]
    for index in range(graph.doubtful.size):
        bit, told = graph.doubtful[index], 1.0
        for edge in range(np.uint32(matrix.first_edge[bit]), np.uint32(matrix.first_edge[bit + 1])):
            graph.settled_sign[matrix.check[edge]] *= 1.0 - 2.0 * bits[bit]
            told *= messages[edge]
        graph.told[index] = told
    for _ in range(iterations):
        _tell_checks(matrix, graph, messages)
        moved, undecided = 0.0, 0
        for index in range(graph.doubtful.size):
            bit, told = graph.doubtful[index], 1.0
            for edge in range(np.uint32(matrix.first_edge[bit]), np.uint32(matrix.first_edge[bit + 1])):
                others = min(max(graph.product[matrix.check[edge]] / graph.bias[edge], -_SUREST), _SUREST)
                messages[edge] = (1 - others) / (1 + others)
                told *= messages[edge]
            moved += abs(told - graph.told[index]) / (told + graph.told[index])
            graph.told[index] = told
            odds = graph.prior[index] * told
            undecided += odds == 1
            if (odds > 1) != bits[bit]:
                failed += flip(matrix, bit, bits, graph.syndrome)
        if failed == 0 and undecided == 0:
            return True
        if moved < _STILL:
            break
    return False


@inlined
def _tell_checks(matrix: Matrix, graph: _Graph, messages: Floats) -> None:
    for check in range(graph.product.size):
        graph.product[check] = graph.settled_sign[check]
    for index in range(graph.doubtful.size):
        bit, odds = graph.doubtful[index], graph.prior[index] * graph.told[index]
        for edge in range(np.uint32(matrix.first_edge[bit]), np.uint32(matrix.first_edge[bit + 1])):
            # Never exactly 0, so that one bit can be divided out of the product again.
            graph.bias[edge] = (messages[edge] - odds) / (messages[edge] + odds) + _FAINTEST
            graph.product[matrix.check[edge]] *= graph.bias[edge]
