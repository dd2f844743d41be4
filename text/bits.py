"""Bits, and reads of bits: one log-likelihood ratio (LLR) each, ln P(0)/P(1), with 0 for an erasure."""

import math
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Bits: TypeAlias = NDArray[np.uint8]
"""0, 1 or ERASED."""
Llr: TypeAlias = NDArray[np.float32]
Bytes: TypeAlias = NDArray[np.uint8]
Ints: TypeAlias = NDArray[np.int32]
Floats: TypeAlias = NDArray[np.float64]
Keys: TypeAlias = NDArray[np.uint64]
Array = TypeVar("Array", bound=NDArray[Any])

ERASED = 2
CERTAIN = 64.0
"""The LLR of a bit that cannot be wrong. It is finite so that LLRs can be subtracted."""
BEYOND_DOUBT = 32.0
"""An LLR at least this large is treated as certain."""


def frozen(array: Array) -> Array:
    """A read-only view."""
    view = array.view()
    view.setflags(write=False)
    return view


def decide(llr: Llr) -> Bits:
    """The likelier value of each bit.

    >>> notation(decide(np.float32([3, -1, 0])))
    '01$'
    """
    erased = (llr == 0).view(np.uint8)
    bits: Bits = (llr < 0).view(np.uint8) + erased + erased
    return bits


def to_llr(bits: Bits, strength: float = CERTAIN) -> Llr:
    """A read of `bits` in which each one that is not erased has this much confidence."""
    return np.array([strength, -strength, 0], np.float32).take(bits)


def flip_strength(flip_rate: float) -> float:
    """The confidence of a bit that flips with this probability. Never 0, which would mean erased."""
    if not 0 < flip_rate < 1:
        return CERTAIN if flip_rate == 0 else -CERTAIN
    return min(CERTAIN, math.log((1 - flip_rate) / flip_rate)) or 1e-6


def notation(bits: Bits) -> str:
    """The thesis's notation: `0`, `1`, and `$` for an erased bit."""
    return bits.tobytes().translate(bytes.maketrans(b"\0\1\2", b"01$")).decode()


def from_notation(line: str) -> Bits:
    """The inverse of `notation`."""
    return np.frombuffer(line.encode().translate(bytes.maketrans(b"01$", b"\0\1\2")), np.uint8)
