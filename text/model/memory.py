"""What the text at hand has said already: counts of which byte followed which context."""

import numpy as np

from unerase.text.bits import Keys
from unerase.text.jit import inlined, kernel, scatter
from unerase.text.model.table import Table, make_table

CONTEXT_LENGTHS = (2, 4, 7)
NO_MEMORY = Table(np.zeros(1, np.uint64), np.zeros(1, np.float32))


def memorise(flat_text: bytes) -> Table:
    # Counting first makes the table a quarter of the size.
    keys, counts = np.unique(_keys_of(np.frombuffer(flat_text, np.uint8)), return_counts=True)
    return make_table(keys, counts.astype(np.float32))


@inlined
def push(history: np.uint64, byte: int) -> np.uint64:
    """A history is the last eight bytes, the newest lowest."""
    return (history << np.uint64(8)) | np.uint64(byte)


@inlined
def context_key(history: np.uint64, length: int) -> np.uint64:
    """The key of how often this context was seen."""
    return scatter((history << np.uint64(64 - 8 * length)) | np.uint64(length))


@inlined
def successor_key(context: np.uint64, byte: int) -> np.uint64:
    """The key of how often `byte` followed the context."""
    return context + np.uint64(byte + 1)


@kernel
def _keys_of(text: np.ndarray) -> Keys:
    keys = np.empty(2 * len(CONTEXT_LENGTHS) * text.size, np.uint64)
    history, made = np.uint64(0), 0
    for byte in text:
        for length in CONTEXT_LENGTHS:
            keys[made] = context_key(history, length)
            keys[made + 1] = successor_key(keys[made], byte)
            made += 2
        history = push(history, byte)
    return keys
