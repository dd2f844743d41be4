"""How this project compiles its hot loops."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, int() leaves an unsigned value unsigned, and mixing the two kinds makes floats.
signed = cast(Callable[[Any], int], np.int64)

_COMMON: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile `function`, and keep the machine code on disk."""
    return _compiled(function, cache=True, nogil=True)


def loop(function: Function) -> Function:
    """A kernel that neither allocates nor returns arrays.

    It runs without reference counting, which otherwise dominates any loop over a tuple of arrays.
    """
    return _compiled(function, cache=True, nogil=True, _nrt=False, forceinline=True)


def helper(function: Function) -> Function:
    """A `loop` that only kernels may call: it compiles sooner, and would crash a caller in Python."""
    return _compiled(function, _nrt=False, no_cpython_wrapper=True)


def inlined(function: Function) -> Function:
    """A `helper` that is small or hot enough to be copied into its callers."""
    return _compiled(function, _nrt=False, no_cpython_wrapper=True, forceinline=True)


def _compiled(function: Function, **options: Any) -> Function:
    return cast(Function, numba.jit(**_COMMON, **options)(function))


@contextmanager
def announcing_compilation(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` whenever a kernel has to be compiled, and not merely loaded."""

    class Listener(event.Listener):
        def on_start(self, started: Any) -> None:
            announce()

        def on_end(self, ended: Any) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


@intrinsic
def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        for_reading, in_every_cache, data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, for_reading, in_every_cache, data])

    return numba.void(array, index), emit


prefetch = cast(Callable[[Any, int], None], _prefetch)
"""In a kernel, ask the processor to start loading `array[index]`."""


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
