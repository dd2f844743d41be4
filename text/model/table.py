"""A hash table from integer keys to numbers, for use inside kernels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Keys
from unerase.text.jit import inlined, loop, scatter, signed


class Table(NamedTuple):
    """Open addressing. No key may be 0, which marks a free slot."""

    keys: Keys
    values: NDArray[np.float32]


def make_table(keys: Keys, values: NDArray[np.float32]) -> Table:
    """The values of equal keys add up."""
    size = 1 << (3 * keys.size // 2 + 1).bit_length()
    table = Table(np.zeros(size, np.uint64), np.zeros(size, np.float32))
    _add_all(table, keys, values)
    return table


@inlined
def look_up(table: Table, key: np.uint64) -> float:
    """The value at `key`, or 0."""
    value: float = table.values[_slot(table, key)]
    return value


@inlined
def _slot(table: Table, key: np.uint64) -> int:
    mask = table.keys.size - 1
    slot = signed(scatter(key)) & mask
    while table.keys[slot] != key and table.keys[slot] != 0:
        slot = (slot + 1) & mask
    return slot


@loop
def _add_all(table: Table, keys: Keys, values: NDArray[np.float32]) -> None:
    for index in range(keys.size):
        slot = _slot(table, keys[index])
        table.keys[slot] = keys[index]
        table.values[slot] += values[index]
