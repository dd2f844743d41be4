"""The probability of the next byte of a file.

The byte n-gram gives a first estimate. Each further stage, if it is switched on, moves the estimate part
of the way to its own: the word trigram, then the file's memory, then the sector's. How far depends on
a bucket that says how much each side knows; `mixing.py` fits those weights.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Bytes, Floats, Ints, Keys
from unerase.text.jit import helper, inlined, kernel, scatter, signed
from unerase.text.model.automaton import KIND_OF_BYTE, LOWER, OTHER, UPPER, Automaton, step
from unerase.text.model.layout import SILENT, WORD, Layout, fit_layout
from unerase.text.model.memory import CONTEXT_LENGTHS, NO_MEMORY, context_key, push, successor_key
from unerase.text.model.table import Table, look_up
from unerase.text.model.word_speller import Remembered, Speller, after_word, extend, mass, words_in_context

WORD_STAGE = 0
FILE_STAGE = 1
SECTOR_STAGE = FILE_STAGE + len(CONTEXT_LENGTHS)
STAGES = SECTOR_STAGE + len(CONTEXT_LENGTHS)
BUCKETS = 6 * 5 * 3 * 3

# Values of Context.prefix outside a known word. 0 is the gap after a word and a space.
_OFF_VOCABULARY, _AFTER_MARK = -1, -2
_APOSTROPHE, _SPACE = ord("'"), ord(" ")
# Later stages may overrule the byte n-gram by about this factor.
_OVERRULE = 300.0


class Predictor(NamedTuple):
    letters: Automaton
    layout: Layout
    mixes: bool  # whether any stage after the byte n-gram is on
    speller: Speller
    file_memory: Table
    sector_memory: Table
    # The sector's memory is made from a guess at this very sector, which must not vouch for itself.
    # These say what the guess put at each position: its history, and 1 + the byte that followed.
    guessed_history: Keys
    guessed_next: Ints
    weights: NDArray[np.float32]  # [stage, bucket]


class Context(NamedTuple):
    """All that a prediction depends on."""

    letters: int
    layout: int
    words: int
    prefix: int
    history: np.uint64


class Scratch(NamedTuple):
    remembered: Remembered
    buckets: Ints  # [stage]: the bucket that the latest prediction used


def byte_predictor(letters: Automaton, weights: NDArray[np.float32] | None = None) -> Predictor:
    """A predictor with every later stage switched off."""
    no_ints, no_floats = np.zeros(0, np.int32), np.zeros(0, np.float32)
    return Predictor(
        letters=letters,
        layout=fit_layout(),
        mixes=False,
        speller=Speller(no_ints, no_ints, np.zeros(0), no_floats, NO_MEMORY, no_ints.reshape(0, 4)),
        file_memory=NO_MEMORY,
        sector_memory=NO_MEMORY,
        guessed_history=np.zeros(0, np.uint64),
        guessed_next=no_ints,
        weights=no_floats.reshape(0, BUCKETS) if weights is None else weights,
    )


@kernel
def make_scratch(predictor: Predictor) -> Scratch:
    slots = 1 << 15 if predictor.mixes else 1
    return Scratch(Remembered(np.zeros(slots, np.uint64), np.empty(slots)), np.zeros(STAGES, np.int32))


@inlined
def no_context() -> Context:
    """A sector may start anywhere, even inside a word."""
    return Context(0, WORD, 0, _OFF_VOCABULARY, np.uint64(0))


@inlined
def identity(predictor: Predictor, context: Context) -> np.uint64:
    """Contexts with equal identities predict alike. For the memories this holds four bytes back only."""
    key = np.uint64(context.letters << 8 | context.layout)
    if predictor.mixes:
        key += scatter(np.uint64((context.words << 32) + context.prefix + 3))
        if predictor.file_memory.keys.size > 1 or predictor.sector_memory.keys.size > 1:
            key += context_key(context.history, 4)
    return key


@inlined
def predict(
    predictor: Predictor, scratch: Scratch, context: Context, byte: int, position: int
) -> tuple[float, Context]:
    """The probability of `byte`, and the context after it."""
    probability, letters = first_estimate(predictor, context, byte, 0.0)
    return refined(predictor, scratch, context, byte, position, probability, letters)


@inlined
def first_estimate(predictor: Predictor, context: Context, byte: int, least: float) -> tuple[float, int]:
    """The byte n-gram's probability and next state; 0 if, with the layout's weight, it is under `least`."""
    meaning = signed(predictor.layout.meaning[context.layout, byte])
    if meaning == SILENT:
        return 1.0, context.letters
    least /= predictor.layout.weight[context.layout, byte]
    probability, letters = step(predictor.letters, context.letters, predictor.letters.rank[meaning], least)
    return probability if probability > least else 0.0, letters


@inlined
def leeway(predictor: Predictor) -> float:
    """How small a share of a byte's probability its first estimate may well be."""
    if predictor.file_memory.keys.size > 1:
        return 0.0
    return 1 / _OVERRULE if predictor.mixes else 1.0


@inlined
def refined(
    predictor: Predictor,
    scratch: Scratch,
    context: Context,
    byte: int,
    position: int,
    probability: float,
    letters: int,
) -> tuple[float, Context]:
    """`predict`, given what `first_estimate` gave."""
    at = np.uint32(context.layout), np.uint32(byte)
    style, layout = predictor.layout.weight[at], signed(predictor.layout.target[at])
    meaning = signed(predictor.layout.meaning[at])
    if meaning == SILENT:
        return style, Context(letters, layout, context.words, context.prefix, context.history)
    words, prefix = context.words, context.prefix
    if predictor.mixes:
        probability, words, prefix = _mix(predictor, scratch, context, meaning, position, probability)
    return style * probability, Context(letters, layout, words, prefix, push(context.history, meaning))


@helper
def context_after(predictor: Predictor, scratch: Scratch, text: Bytes) -> Context:
    context = no_context()
    for byte in text:
        context = predict(predictor, scratch, context, signed(byte), 0)[1]
    return context


@helper
def _mix(
    predictor: Predictor, scratch: Scratch, context: Context, byte: int, position: int, probability: float
) -> tuple[float, int, int]:
    probability, words, prefix = _consult_words(predictor, scratch, context, byte, probability)
    if predictor.file_memory.keys.size > 1:
        probability = _recall(predictor, scratch, FILE_STAGE, context.history, byte, position, probability)
    if predictor.sector_memory.keys.size > 1:
        probability = _recall(predictor, scratch, SECTOR_STAGE, context.history, byte, position, probability)
    return probability, words, prefix


@inlined
def _consult_words(
    predictor: Predictor, scratch: Scratch, context: Context, byte: int, probability: float
) -> tuple[float, int, int]:
    """The trigram says which letter comes, or that the word ends; case and punctuation stay as predicted."""
    speller, state = predictor.speller, predictor.letters.states[context.letters]
    kind = KIND_OF_BYTE[byte]
    in_word = context.prefix > 0
    prefix = max(context.prefix, 0)
    longer = 0
    if context.prefix != _OFF_VOCABULARY and (kind != OTHER or (byte == _APOSTROPHE and in_word)):
        longer = extend(speller, prefix, byte + 32 * (kind == UPPER))

    if in_word or (kind != OTHER and context.prefix != _OFF_VOCABULARY):
        letter = state["lower"] + state["upper"]
        estimate = mass(speller, scratch.remembered, context.words, longer, False) if longer else 0.0
        if kind == OTHER:
            ends = mass(speller, scratch.remembered, context.words, prefix, True)
            estimate += ends * probability / max(1 - letter, probability)
        else:
            estimate *= (state["lower"] if kind == LOWER else state["upper"]) / (letter if in_word else 1.0)
        estimate /= mass(speller, scratch.remembered, context.words, prefix, False) + 1e-300
        place = 5 if context.prefix == _AFTER_MARK else min(speller.prefixes[prefix, 3], 4)
        doubt = int(state["rest"] > 0.15) + int(state["rest"] > 0.5)
        bucket = ((place * 5 + min(max(state["length"] - 2, 0), 4)) * 3 + doubt) * 3
        bucket += words_in_context(speller, context.words)
        scratch.buckets[WORD_STAGE] = bucket
        probability += predictor.weights[WORD_STAGE, bucket] * (estimate - probability)

    if longer or kind != OTHER:
        return probability, context.words, longer if longer else _OFF_VOCABULARY
    if byte == ord(".") or byte == ord("?") or byte == ord("!"):
        return probability, 1, _AFTER_MARK
    words = context.words
    if in_word and speller.prefixes[prefix, 2]:
        words = after_word(speller, words, speller.prefixes[prefix, 0])
    elif in_word or context.prefix == _OFF_VOCABULARY or ord("0") <= byte <= ord("9"):
        words = 0
    return probability, words, 0 if byte == _SPACE and context.prefix != _AFTER_MARK else _AFTER_MARK


@inlined
def _recall(
    predictor: Predictor,
    scratch: Scratch,
    stage: int,
    history: np.uint64,
    byte: int,
    position: int,
    probability: float,
) -> float:
    memory = predictor.file_memory if stage == FILE_STAGE else predictor.sector_memory
    guessed = predictor.guessed_next[position] if stage == SECTOR_STAGE else 0
    for length in CONTEXT_LENGTHS:
        key = context_key(history, length)
        own = guessed > 0 and context_key(predictor.guessed_history[position], length) == key
        seen = look_up(memory, key) - own
        if seen < 1:
            break
        followed = look_up(memory, successor_key(key, byte)) - (own and guessed == byte + 1)
        bucket = int(seen > 1) + int(seen > 3) + int(seen > 15)
        scratch.buckets[stage] = bucket
        probability += predictor.weights[stage, bucket] * (followed / seen - probability)
        stage += 1
    return probability


@kernel
def trace(predictor: Predictor, text: Bytes) -> tuple[Floats, Ints]:
    """The probability of each byte of `text` in turn, and the bucket that each stage used for it."""
    probabilities = np.empty(text.size)
    buckets = np.empty((text.size, STAGES), np.int32)
    scratch = make_scratch(predictor)
    context = no_context()
    for at in range(text.size):
        probabilities[at], context = predict(predictor, scratch, context, signed(text[at]), at)
        for stage in range(STAGES):
            buckets[at, stage] = scratch.buckets[stage]
    return probabilities, buckets
