"""Words outside the dictionary, judged by the letter trigrams of the words inside it."""

from typing import NamedTuple

import numpy as np

from unerase.text.bits import CERTAIN, Bits, Floats, Ints, Llr, frozen
from unerase.text.huffman import CodeTable
from unerase.text.jit import inlined, kernel
from unerase.text.model.automaton import Automaton, link, step
from unerase.text.model.model import Model
from unerase.text.model.ngrams import Ngrams
from unerase.text.model.predictor import Predictor, byte_predictor
from unerase.text.search.candidates import Candidates
from unerase.text.search.evidence import doubt
from unerase.text.search.lattice import build_lattice, read_lattice
from unerase.text.sector import SectorFormat
from unerase.text.tokens import Boundaries

_ORDER, _MOST_TRIGRAMS = 3, 1_000_000
_WIDTH, _BEAM, _STRONGEST_OPINION = 6, 1e-3, 6.0
_SPACE = ord(" ")


class Spelled(NamedTuple):
    """Some words' bits, one word after another."""

    positions: Ints  # in the read
    bits: Bits
    llr: Llr
    trust: Floats  # [word]: the probability that it is spelt rightly


def letter_trigrams(model: Model) -> Predictor:
    """Use as `model.derive(letter_trigrams)`. Each word counts once: new words are like rare ones."""
    rank = model.file["rank"]
    letters = np.frombuffer(b" %s " % b" ".join(model.lexicon.words), np.uint8)
    return byte_predictor(link(Ngrams.estimate(rank[letters], _ORDER, _MOST_TRIGRAMS), rank))


def spell(model: Model, words: Ints, llr: Llr) -> Spelled:
    """The likeliest letters for these (start, end) spans of a read, of which there must be at least one.

    The spans are strung together with spaces, so that one search serves them all.
    """
    code = model.huffman
    strung, spans, places, positions = _strung(code.table, words, llr)
    sector = SectorFormat(strung.size, bare=True)
    lattice = build_lattice(
        model.derive(letter_trigrams), code, sector, strung,
        width=_WIDTH, beam=_BEAM, boundaries=Boundaries(frozen(spans), frozen(spans)),
    )  # fmt: skip
    reading = read_lattice(lattice, code, sector, strung, _STRONGEST_OPINION)
    trust = _trust(reading.bits, reading.llr, reading.starts, spans)
    return Spelled(positions, reading.bits[places], reading.llr[places], trust)


@kernel
def price_as_read(
    letters: Automaton, code: CodeTable, tokens: Ints, raw: Llr, llr: Llr, found: Candidates
) -> Floats:
    """Raise the unknown word's likelihood, in `found`, wherever the read as it stands is spelt like a word.

    Returns for each token the probability that it was read rightly, if it is an unknown word.
    """
    intact = np.zeros(len(tokens))
    for token in range(len(tokens)):
        unknown = found.first[token + 1] - 1
        as_read = _as_read(letters, code, raw, llr, tokens[token, 0], tokens[token, 1])
        clean = 1.0
        for position in range(tokens[token, 0], tokens[token, 1]):
            clean *= 1 / (1 + doubt(raw[position]))
        # An unknown word that was damaged looks like random bits.
        found.likelihood[unknown] = as_read + found.likelihood[unknown] * (1 - clean) + 1e-100
        intact[token] = 1.0 if clean == 1 else as_read / found.likelihood[unknown]
    return intact


@inlined
def _as_read(letters: Automaton, code: CodeTable, raw: Llr, llr: Llr, start: int, end: int) -> float:
    """The probability of the letters that these bits spell, times their likelihood over random bits'."""
    worth, node = 1.0, 0
    state = step(letters, 0, letters.rank[_SPACE], 0.0)[1]
    for position in range(start, end):
        if raw[position] == 0:
            return 0.0
        other = doubt(llr[position])
        worth *= (2.0 if (llr[position] < 0) == (raw[position] < 0) else 2 * other) / (1 + other)
        node = code.child[node, int(raw[position] < 0)]
        if node < 0:
            probability, state = step(letters, state, letters.rank[~node], 0.0)
            worth, node = min(worth * probability * (~node != _SPACE), 1e100), 0
    return 0.0 if node else worth * step(letters, state, letters.rank[_SPACE], 0.0)[0]


@kernel
def _trust(bits: Bits, llr: Llr, letter_starts: Ints, spans: Ints) -> Floats:
    """A letter is as probable as its least probable bit, and letters are taken to err independently."""
    trust, word = np.full(len(spans), 1.0 if letter_starts.size else 0.0), 0
    for letter in range(letter_starts.size - 1):
        weakest = CERTAIN
        for position in range(letter_starts[letter], letter_starts[letter + 1]):
            weakest = min(weakest, -llr[position] if bits[position] else llr[position])
        word += word + 1 < len(spans) and letter_starts[letter] >= spans[word + 1, 0]
        trust[word] /= 1 + np.exp(-weakest)
    return trust


@kernel
def _strung(code: CodeTable, words: Ints, llr: Llr) -> tuple[Llr, Ints, Ints, Ints]:
    """A read of the words between spaces, their spans in it, and each of their bits' places in both reads."""
    gap, size = code.length[_SPACE], 0
    for word in range(len(words)):
        size += words[word, 1] - words[word, 0]
    strung = np.empty(size + gap * (len(words) + 1), np.float32)
    spans, places, positions = np.empty_like(words), np.empty(size, np.int32), np.empty(size, np.int32)
    at = bit = 0
    for word in range(len(words) + 1):
        for place in range(gap):
            strung[at + place] = -CERTAIN if code.bits[_SPACE, place] else CERTAIN
        at += gap
        if word < len(words):
            spans[word, 0] = at
            for position in range(words[word, 0], words[word, 1]):
                strung[at], places[bit], positions[bit] = llr[position], at, position
                at, bit = at + 1, bit + 1
            spans[word, 1] = at
    return strung, spans, places, positions
