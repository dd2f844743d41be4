"""Reads the English word trigram in the pocketsphinx package (BSD licence; see NOTICE).

pocketsphinx cannot list this model's trigrams, so its bit-packed trie is unpacked here.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pocketsphinx
from numpy.typing import NDArray

from unerase.text.bits import Bytes, Floats
from unerase.text.model.ngrams import Indices, Level, Ngrams, prune
from unerase.text.model.word_speller import SENTENCE_START, SPELLED_WORD

PATH = Path(pocketsphinx.get_model_path("en-us/en-us.lm.bin"))
_HEADER = b"Trie Language Model\x03"
_LOG_BASE = 1.0001
_QUANTA = 1 << 16


class BackoffLevel(NamedTuple):
    words: Indices  # [n-gram, place]
    probability: Floats
    backoff: Floats


def read_sphinx() -> tuple[list[bytes], list[BackoffLevel]]:
    """The trie is stored backwards: a word, then the word before it, then the one before that."""
    content = PATH.read_bytes()
    assert content.startswith(_HEADER)
    at = len(_HEADER)

    def take(dtype: Any, count: int) -> NDArray[Any]:
        nonlocal at
        array = np.frombuffer(content, dtype, count, at)
        at += array.nbytes
        return array

    def take_packed(count: int, widths: list[int]) -> list[Indices]:
        packed = take(np.uint8, ((count + 1) * sum(widths) + 7) // 8 + 8)
        bits = np.unpackbits(packed, bitorder="little")[: (count + 1) * sum(widths)].reshape(count + 1, -1)
        columns = np.split(bits, np.cumsum(widths)[:-1], axis=1)
        return [column @ (1 << np.arange(column.shape[1])) for column in columns]

    words, pairs, triples = (int(count) for count in take("<u4", 4)[:3])
    pair_value, pair_backoff, triple_value = _LOG_BASE ** take("<f4", 3 * _QUANTA).astype(float).reshape(
        3, -1
    )
    unigram = take([("log", "<f4"), ("backoff", "<f4"), ("next", "<u4")], words + 1)
    before, backoff, value, first_triple = take_packed(
        pairs, [words.bit_length(), 16, 16, triples.bit_length()]
    )
    earliest, triple = take_packed(triples, [words.bit_length(), 16])
    vocabulary = content[at + 4 :].split(b"\0")[:words]

    last = np.repeat(np.arange(words), np.diff(unigram["next"].astype(np.int64)))
    pair_words = np.stack([before[: last.size], last], axis=1)
    suffix = np.repeat(np.arange(last.size), np.diff(first_triple[: last.size + 1]))
    logs = np.stack([unigram["log"], unigram["backoff"]])[:, :words].astype(float)
    return vocabulary, [
        BackoffLevel(np.arange(words)[:, None], *_LOG_BASE**logs),
        BackoffLevel(pair_words, pair_value[value[: last.size]], pair_backoff[backoff[: last.size]]),
        BackoffLevel(
            np.column_stack([earliest[: suffix.size], pair_words[suffix]]),
            triple_value[triple[: suffix.size]],
            np.ones(suffix.size),
        ),
    ]


def word_trigram(most: int) -> tuple[Bytes, Ngrams]:
    """The same model in interpolated form, over the words that are plain letters."""
    names, backoff_levels = read_sphinx()
    renamed = [SENTENCE_START if name == b"<s>" else name for name in names]
    vocabulary = sorted(name for name in renamed if name == SENTENCE_START or SPELLED_WORD.fullmatch(name))
    numbers = {name: number for number, name in enumerate(vocabulary)}
    renumber = np.array([numbers.get(name, -1) for name in renamed])
    size = len(vocabulary)

    levels, suffixes, usefulness = [], [], []
    keys, probability, backoff, reached = np.zeros(1, np.int64), np.zeros(1), np.ones(1), np.ones(1)
    for length, level in enumerate(backoff_levels):
        words = renumber[level.words]
        key = words @ size ** np.arange(length, -1, -1)
        kept = np.flatnonzero((words >= 0).all(axis=1) & np.isin(key // size, keys))
        kept = kept[np.argsort(key[kept])]
        key = key[kept]
        parent, suffix = keys.searchsorted(key // size), keys.searchsorted(key % size**length)
        inherited = backoff[parent] * probability[suffix]
        probability = level.probability[kept]
        share = np.maximum(probability - inherited, probability / 100)
        levels.append(Level(parent, key % size, share))
        suffixes.append(suffix)
        # A sentence start is never predicted, but is as common as a full stop.
        reached = reached[parent] * np.where(key == 0, 0.05, probability)
        usefulness.append(reached * np.log1p(share / (inherited + 1e-30)))
        keys, backoff = key, level.backoff[kept]
    spellings = np.frombuffer(b"\n".join(vocabulary), np.uint8)
    return spellings, Ngrams.from_levels(prune(levels, suffixes, usefulness, most))
