"""Requests, and what became of them, in chunks of bounded size."""

import zlib
from enum import IntEnum
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

MOST_REQUESTS = 10**8
LARGEST_REQUEST = 2**30
CHUNK = 1024
Chunk: TypeAlias = NDArray[Any]


class Operation(IntEnum):
    READ = 0
    WRITE = 1
    TRIM = 2


_ASKED = [("arrival_us", "<f8"), ("operation", "u1"), ("offset", "<i8"), ("size", "<i8")]
REQUEST = np.dtype([*_ASKED, ("line", "<i8")])
"""Offset and size are in bytes. The line is that of the trace."""
SERVED = np.dtype(
    [
        ("request", "<i8"),
        *_ASKED,
        ("latency_us", "<f8"),
        # The fields of an `Outcome`.
        ("status", "u1"),
        ("stage", "u1"),
        ("wrong", "?"),
        *[
            (name, "<i8")
            for name in ("text_bits", "bad_text_bits", "sensed_bits", "erased_bits", "flipped_bits")
        ],
    ]
)


def is_empty(reads: Chunk) -> NDArray[np.bool_]:
    """Which of these served reads asked only for pages that hold nothing."""
    return np.asarray((reads["sensed_bits"] == 0) & ~reads["wrong"])


def pack(chunk: Chunk) -> bytes:
    """Like bytes of all rows go together, which compresses several times better."""
    return zlib.compress(chunk.view(np.uint8).reshape(-1, chunk.itemsize).T.tobytes(), 1)


def unpack(packed: bytes, dtype: np.dtype[Any]) -> Chunk:
    return np.frombuffer(
        np.frombuffer(zlib.decompress(packed), np.uint8).reshape(dtype.itemsize, -1).T.tobytes(), dtype
    )
