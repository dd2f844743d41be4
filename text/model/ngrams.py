"""Smoothed n-grams over any integer symbols, in the compact form that model files hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Bytes, Floats, Ints

Indices: TypeAlias = NDArray[np.int64]

# Shares are stored as -ln(share) in steps of this size: one byte reaches down to 1e-11.
_STEP = 0.1
SHARE_OF_BYTE = np.exp(-_STEP * np.arange(256))


class Level(NamedTuple):
    """The n-grams of one length, sorted by parent and then by symbol."""

    parent: Indices  # the n-gram without its last symbol, in the level before
    symbol: Indices
    share: Floats  # what this n-gram adds to its symbol's probability, on top of shorter contexts


@dataclass(frozen=True)
class Ngrams:
    """An interpolated model: P(s | context) = share(context, s) + rest(context) P(s | shorter context).

    The nodes of the trie are numbered level by level; node 0 is the empty context.
    """

    symbol: NDArray[np.unsignedinteger[Any]]  # [node]
    children: NDArray[np.unsignedinteger[Any]]  # [node]: how many
    share: Bytes  # [node]; index into SHARE_OF_BYTE, relative to its siblings
    rest: Bytes  # [node]; index into SHARE_OF_BYTE: the probability left to the shorter context
    level_ends: Ints  # [length]: how many nodes are no longer than that

    @classmethod
    def from_levels(cls, levels: Sequence[Level]) -> Self:
        sizes = [1] + [level.symbol.size for level in levels]
        children = [np.bincount(level.parent, minlength=sizes[i]) for i, level in enumerate(levels)]
        given = [np.bincount(level.parent, level.share, sizes[i]) for i, level in enumerate(levels)]
        leaves = np.zeros(sizes[-1], np.int64)
        shares = [level.share / given[i][level.parent] for i, level in enumerate(levels)]
        return cls(
            symbol=_smallest(np.concatenate([[0], *(level.symbol for level in levels)])),
            children=_smallest(np.concatenate([*children, leaves])),
            share=_quantise(np.concatenate([[1], *shares])),
            # Rounding must leave something both to the n-grams and to the shorter context.
            rest=np.maximum(
                _quantise(1 - np.concatenate([*given, leaves])), np.concatenate([*children, leaves]) > 0
            ),
            level_ends=np.cumsum(sizes).astype(np.int32),
        )

    @classmethod
    def estimate(cls, stream: NDArray[Any], order: int, most: int) -> Self:
        """Modified Kneser-Ney smoothing (Chen and Goodman), keeping the `most` useful n-grams."""
        counted = _count(stream, min(order, stream.size))
        levels, usefulness = _smooth(counted)
        return cls.from_levels(prune(levels, [level.suffix for level in counted], usefulness, most))

    def first_child(self, nodes: int) -> Ints:
        """For each of the first `nodes` nodes, and one more, where its children start."""
        first = np.ones(nodes + 1, np.int32)
        first[1:] += np.cumsum(self.children[:nodes], dtype=np.int32)
        return first


def prune(
    levels: Sequence[Level], suffixes: Sequence[Indices], usefulness: Sequence[Floats], most: int
) -> list[Level]:
    """Keep every symbol and about `most` n-grams. What is dropped falls to the shorter context."""
    worth = [values.copy() for values in usefulness]
    worth[0][:] = np.inf
    # An n-gram needs its prefix and its suffix.
    for length in range(len(levels) - 1, 0, -1):
        np.maximum.at(worth[length - 1], levels[length].parent, worth[length])
        np.maximum.at(worth[length - 1], suffixes[length], worth[length])
    everything = np.concatenate(worth)
    least = np.partition(everything, -most)[-most] if everything.size > most else -np.inf
    kept_levels, renumber = [], np.zeros(1, np.int64)
    for level, values in zip(levels, worth, strict=True):
        keep = values >= least
        if keep.any():
            kept_levels.append(Level(renumber[level.parent[keep]], level.symbol[keep], level.share[keep]))
        renumber = np.cumsum(keep) - 1
    return kept_levels


class _Counted(NamedTuple):
    parent: Indices
    symbol: Indices
    suffix: Indices  # the n-gram without its first symbol, in the level before
    seen: Indices


def _count(stream: NDArray[Any], order: int) -> list[_Counted]:
    alphabet = int(stream.max()) + 1
    starting_here = np.zeros(stream.size + 1, np.int64)
    counted = []
    for length in range(order):
        keys = starting_here[:-1] * alphabet + stream[length:]
        unique, longer, seen = np.unique(keys, return_inverse=True, return_counts=True)
        suffix = np.empty(unique.size, np.int64)
        suffix[longer] = starting_here[1:]
        counted.append(_Counted(unique // alphabet, unique % alphabet, suffix, seen))
        starting_here = longer
    return counted


def _smooth(counted: list[_Counted]) -> tuple[list[Level], list[Floats]]:
    levels, usefulness = [], []
    shorter = np.full(1, 1 / counted[0].symbol.size)
    for length, level in enumerate(counted):
        count = level.seen
        if length + 1 < len(counted):
            count = np.maximum(np.bincount(counted[length + 1].suffix, minlength=count.size), 1)
        share = (count - _discounts(count)[np.minimum(count, 3)]) / np.bincount(level.parent, count)[
            level.parent
        ]
        inherited = (1 - np.bincount(level.parent, share))[level.parent] * shorter[level.suffix]
        # What the text would lose without this n-gram, judged as if one sighting had been held out.
        usefulness.append((level.seen - 0.9) * np.log1p(share / (inherited + share * shorter[level.suffix])))
        levels.append(Level(level.parent, level.symbol, share))
        shorter = share + inherited
    return levels, usefulness


def _discounts(count: Indices) -> Floats:
    """What to take from a count of 1, of 2, and of 3 or more."""
    n = np.bincount(np.minimum(count, 5), minlength=6) + 1.0
    ratio = n[1] / (n[1] + 2 * n[2])
    return np.array([0, *(np.clip(k - (k + 1) * ratio * n[k + 1] / n[k], 0.3, k - 0.05) for k in (1, 2, 3))])


def _quantise(share: NDArray[Any]) -> Bytes:
    steps: Floats = np.rint(-np.log(np.clip(share, SHARE_OF_BYTE[-1], 1)) / _STEP)
    return steps.astype(np.uint8)


def _smallest(values: NDArray[Any]) -> NDArray[np.unsignedinteger[Any]]:
    return values.astype(np.min_scalar_type(int(values.max())))
