"""Between log-likelihood ratios and the weights that searches multiply."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import BEYOND_DOUBT, Floats, Llr
from unerase.text.jit import inlined, kernel, loop, lowest_bit

Masks: TypeAlias = NDArray[np.uint32]

STRONGEST_OPINION = 10.0
"""A pruned search can lose the truth and be sure of a wrong bit, so what it adds to an LLR is clipped."""

# The entropy of a bit by its |LLR| in sixteenths, as integers so that the sum can be vectorised.
_UNIT = 2**20
_ERROR = 1 / (1 + np.exp(np.arange(256) / 16))
_ENTROPY = (-_UNIT * (_ERROR * np.log2(_ERROR) + (1 - _ERROR) * np.log2(1 - _ERROR))).astype(np.int32)
_ENTROPY[-1] = 0


@loop
def missing_information(llr: Llr) -> float:
    """The sum of the bits' entropies, in bits: 1 for each erasure, less for each doubtful bit."""
    total = 0
    for position in range(llr.size):
        total += _ENTROPY[np.uint32(min(abs(llr[position]) * np.float32(16), np.float32(255)))]
    return total / _UNIT


@inlined
def doubt(llr: float) -> float:
    """How likely a bit's less likely value is, relative to its likelier one."""
    if abs(llr) >= BEYOND_DOUBT:
        return 0.0
    return 1.0 if llr == 0 else math.exp(-abs(llr))


class Evidence(NamedTuple):
    """A read, arranged so that a codeword is weighed by looking only at the bits where it disagrees."""

    doubt: Floats  # [position]
    # [position]: masks of the 32 bits from there on, the first lowest.
    ones: Masks  # 1 is the likelier value
    read: Masks  # not erased
    unsure: Masks  # not certain


@kernel
def gather_evidence(llr: Llr) -> Evidence:
    size = llr.size + 1
    found = Evidence(
        np.empty(size), np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty(size, np.uint32)
    )
    ones = read = unsure = graded = 0
    for position in range(np.uint64(llr.size)):
        found.doubt[position] = llr[position] == 0
        graded += (llr[position] != 0) & (abs(llr[position]) < BEYOND_DOUBT)
    for position in range(llr.size if graded else 0):
        found.doubt[position] = doubt(llr[position])
    for back in range(llr.size):
        at = np.uint64(llr.size - 1 - back)
        found.ones[at] = ones = 2 * ones + (llr[at] < 0)
        found.read[at] = read = 2 * read + (llr[at] != 0)
        found.unsure[at] = unsure = 2 * unsure + (abs(llr[at]) < BEYOND_DOUBT)
    return found


@inlined
def likelihood(evidence: Evidence, position: int, bits: int, length: int) -> float:
    """Of `length` bits, the first lowest, relative to the likeliest that could stand at `position`."""
    against = np.uint64((bits ^ evidence.ones[position]) & evidence.read[position] & ((1 << length) - 1))
    weight = 1.0
    while against:
        weight *= evidence.doubt[position + lowest_bit(against)]
        against &= against - np.uint64(1)
    return weight


@inlined
def updated(llr: float, zero: float, one: float, limit: float) -> float:
    """The LLR of a bit whose values have these posteriors, moved from `llr` by at most `limit`."""
    if abs(llr) >= BEYOND_DOUBT or zero + one == 0:
        return llr
    if zero == 0 or one == 0:
        return llr + limit if one == 0 else llr - limit
    return min(max(math.log(zero / one), llr - limit), llr + limit)
