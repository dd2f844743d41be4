"""A word trigram that predicts one letter at a time.

The vocabulary is sorted, so the words that start with a prefix have consecutive numbers, and their
total probability in a context is a difference of two running sums.
"""

import re
from collections import Counter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Bytes, Floats, Ints, Keys
from unerase.text.jit import inlined, kernel, scatter, signed
from unerase.text.model.ngrams import SHARE_OF_BYTE, Ngrams
from unerase.text.model.table import Table, look_up, make_table

SENTENCE_START = b"."
"""Word 0, which sorts before any letter."""
SPELLED_WORD = re.compile(rb"[a-z\x80-\xff][a-z'\x80-\xff]*")
_MOST_TRIGRAM_NODES = 3_000_000


class Speller(NamedTuple):
    """A context is a node of the trigram's trie. A prefix is one of the vocabulary's; 0 is empty."""

    first_child: Ints  # [context]
    word: Ints  # [node]
    running_share: Floats  # [node]
    rest: NDArray[np.float32]  # [context]
    longer_prefix: Table  # (prefix, byte) -> prefix
    prefixes: Ints  # [prefix, (first word, end word, is itself a word, length)]


class Remembered(NamedTuple):
    """Recent answers of `mass`. Rival paths through a lattice keep asking the same questions."""

    keys: Keys
    masses: Floats


def count_words(flat_text: bytes) -> tuple[Bytes, Ngrams]:
    """The vocabulary and trigram of a text, without case or punctuation."""
    words = re.findall(SPELLED_WORD.pattern + rb"|\.", re.sub(rb"[!?]", b".", flat_text.lower()))
    words.insert(0, SENTENCE_START)
    numbers = {word: number for number, word in enumerate(sorted(Counter(words)))}
    trigram = Ngrams.estimate(np.array([numbers[word] for word in words]), 3, _MOST_TRIGRAM_NODES)
    return np.frombuffer(b"\n".join(numbers), np.uint8), trigram


def make_speller(vocabulary: Bytes, trigram: Ngrams) -> Speller:
    contexts = int(trigram.level_ends[:3][-1])
    running = np.zeros(trigram.share.size + 1)
    np.cumsum(SHARE_OF_BYTE.take(trigram.share), out=running[1:])
    steps, prefixes = _prefix_trie(vocabulary)
    return Speller(
        trigram.first_child(contexts),
        trigram.symbol.astype(np.int32),
        running,
        SHARE_OF_BYTE.astype(np.float32).take(trigram.rest[:contexts]),
        make_table(steps[1:], np.arange(1, steps.size, dtype=np.float32)),
        prefixes,
    )


@inlined
def extend(speller: Speller, prefix: int, byte: int) -> int:
    """The prefix one byte longer, or 0 if no word starts that way."""
    return int(look_up(speller.longer_prefix, np.uint64(256 * prefix + byte)))


@inlined
def mass(speller: Speller, remembered: Remembered, context: int, prefix: int, whole: bool) -> float:
    """The probability that the next word starts with `prefix` or, if `whole`, is exactly that."""
    key = np.uint64((context << 32) + 2 * prefix + whole + 1)
    slot = signed(scatter(key)) & (remembered.keys.size - 1)
    if remembered.keys[slot] != key:
        first, end = speller.prefixes[prefix, 0], speller.prefixes[prefix, 1]
        if whole:
            end = first + speller.prefixes[prefix, 2]
        remembered.keys[slot] = key
        remembered.masses[slot] = _mass_of_range(speller, context, first, end) if end > first else 0.0
    found: float = remembered.masses[slot]
    return found


@inlined
def after_word(speller: Speller, context: int, word: int) -> int:
    """The longest context that the trigram knows once `word` has followed."""
    if context:
        last = 1 + speller.word[context]
        end = speller.first_child[last + 1]
        pair = _first_at_least(speller.word, speller.first_child[last], end, word)
        if (
            pair < end
            and speller.word[pair] == word
            and speller.first_child[pair] < speller.first_child[pair + 1]
        ):
            return pair
    return 1 + word


@inlined
def words_in_context(speller: Speller, context: int) -> int:
    return int(context > 0) + int(context >= speller.first_child[1])


@inlined
def _mass_of_range(speller: Speller, context: int, first_word: int, end_word: int) -> float:
    running = speller.running_share
    total, weight = 0.0, 1.0
    while context:
        first, end = speller.first_child[context], speller.first_child[context + 1]
        if first < end:
            low = _first_at_least(speller.word, first, end, first_word)
            high = _first_at_least(speller.word, low, min(end, low + end_word - first_word), end_word)
            share = (running[high] - running[low]) / (running[end] - running[first])
            total += weight * (1 - speller.rest[context]) * share
            weight *= speller.rest[context]
        context = 1 + speller.word[context] if context >= speller.first_child[1] else 0
    share = (running[1 + end_word] - running[1 + first_word]) / (running[speller.first_child[1]] - running[1])
    return float(total + weight * share)


@inlined
def _first_at_least(values: NDArray[Any], low: int, high: int, wanted: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        below = values[middle] < wanted
        low, high = (middle + 1 if below else low), (high if below else middle)
    return low


@kernel
def _prefix_trie(vocabulary: Bytes) -> tuple[Keys, Ints]:
    """For each prefix, the step that leads to it, and its row of `Speller.prefixes`."""
    steps = np.zeros(vocabulary.size + 1, np.uint64)
    prefixes = np.zeros((vocabulary.size + 1, 4), np.int32)
    latest_child = np.zeros(vocabulary.size + 1, np.int32)
    prefixes[0, 0] = made = 1
    prefix = word = 0
    for byte in vocabulary:
        if byte == 10:
            prefixes[prefix, 2] = 1
            prefix, word = 0, word + 1
            continue
        step = np.uint64(256 * prefix + byte)
        if steps[latest_child[prefix]] != step:
            steps[made], latest_child[prefix] = step, made
            prefixes[made, 0], prefixes[made, 3] = word, prefixes[prefix, 3] + 1
            made += 1
        prefix = latest_child[prefix]
        prefixes[prefix, 1] = prefixes[0, 1] = word + 1
    prefixes[prefix, 2] = 1
    return steps[:made].copy(), prefixes[:made].copy()
