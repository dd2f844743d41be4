"""How this project compiles its hot loops."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, int() leaves an unsigned value unsigned, and mixing the two kinds makes floats.
signed = cast(Callable[[Any], int], np.int64)

_COMMON = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile `function`, and keep the machine code on disk."""
    return cast(Function, numba.jit(**_COMMON)(function))


def loop(function: Function) -> Function:
    """A kernel that neither allocates nor returns arrays.

    It runs without reference counting, which otherwise dominates any loop over a tuple of arrays.
    """
    return cast(Function, numba.jit(**_COMMON, _nrt=False)(function))


def inlined(function: Function) -> Function:
    """A small `loop` that only other kernels call."""
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    return cast(Function, numba.jit(**options, _nrt=False, forceinline=True)(function))


@inlined
def popcount(word: np.uint64) -> int:
    """The number of set bits. LLVM turns this well-known form into one instruction."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return signed((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@inlined
def lowest_bit(word: np.uint64) -> int:
    """The index of the lowest set bit."""
    return popcount(~word & (word - np.uint64(1)))


@inlined
def scatter(key: np.uint64) -> np.uint64:
    """A hash whose low bits depend on all of `key`."""
    key = (key ^ (key >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return key ^ (key >> np.uint64(29))
