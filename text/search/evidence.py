"""Between log-likelihood ratios and the weights that searches multiply."""

import math

import numpy as np

from unerase.text.bits import BEYOND_DOUBT, Floats, Llr
from unerase.text.jit import inlined, kernel, loop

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


@kernel
def bit_weights(llr: Llr) -> Floats:
    """[position, value]: 1 for the likelier value of each bit, and less for the other."""
    weights = np.empty((llr.size, 2))
    for position in range(llr.size):
        other = doubt(llr[position])
        weights[position, 0] = other if llr[position] < 0 else 1.0
        weights[position, 1] = 1.0 if llr[position] < 0 else other
    return weights


@inlined
def updated(llr: float, zero: float, one: float, limit: float) -> float:
    """The LLR of a bit whose values have these posteriors, moved from `llr` by at most `limit`."""
    if abs(llr) >= BEYOND_DOUBT or zero + one == 0:
        return llr
    if zero == 0 or one == 0:
        return llr + limit if one == 0 else llr - limit
    return min(max(math.log(zero / one), llr - limit), llr + limit)
