"""Which dictionary words fit each token of a read (thesis, section 3.1).

The thesis walks a trie. Comparing the read with every word of the same length, 64 bits at a time, finds
the same words sooner, and copes with flips too.
"""

from typing import NamedTuple

import numpy as np

from unerase.text.bits import BEYOND_DOUBT, Bits, Floats, Ints, Keys, Llr
from unerase.text.jit import helper, inlined, kernel, loop, lowest_bit, popcount
from unerase.text.model.model import Model
from unerase.text.search.evidence import doubt, updated

LONGEST_WORD = 400
"""In bits. Longer tokens are never in the dictionary."""
MOST_CANDIDATES = 64
# A bit read with less confidence than this does not rule words out.
_FIRM = 1.0
_BLOCK = 32
# A word's bits err together, so a search over words may be surer than one over bits.
_STRONGEST_WORD_OPINION = 14.0


class Dictionary(NamedTuple):
    """The lexicon's words under a Huffman code, as entries sorted by length and then by falling count."""

    first_entry: Ints  # [length in bits]
    head: Keys  # [entry]: its first 64 bits, the first lowest
    word: Ints  # [entry]
    first_bit: Ints  # [word]
    bits: Bits
    unknown: int
    unknown_length: Floats  # [length in bits]: its probability for a word that is not in the dictionary


class Candidates(NamedTuple):
    """For each token, the words that fit it, commonest first, and last of all `lexicon.unknown`."""

    first: Ints  # [token]: where its candidates start; one more entry closes the last token
    word: Ints  # [candidate]
    likelihood: Floats  # [candidate]: of the read, up to a factor that the token's candidates share


def dictionary(model: Model) -> Dictionary:
    """Use as `model.derive(dictionary)`."""
    lexicon, table = model.lexicon, model.huffman.table
    letters = lexicon.spellings[lexicon.spellings != ord("\n")]
    first_letter = np.cumsum([0, *map(len, lexicon.words)])
    first_bit = np.concatenate([[0], np.cumsum(table.length[letters])])[first_letter].astype(np.int32)
    bits = model.huffman.encode(letters.tobytes())
    length = np.diff(first_bit)
    word = np.argsort(length, kind="stable").astype(np.int32)
    rarest = np.minimum(length[lexicon.counts == lexicon.counts.min()], LONGEST_WORD)
    unknown_length = np.bincount(rarest, minlength=LONGEST_WORD + 1) + 0.1
    return Dictionary(
        first_entry=length[word].searchsorted(np.arange(LONGEST_WORD + 2)).astype(np.int32),
        head=_heads(word, first_bit, bits),
        word=word,
        first_bit=first_bit,
        bits=bits,
        unknown=lexicon.unknown,
        unknown_length=unknown_length / unknown_length.sum(),
    )


@kernel
def find_candidates(words: Dictionary, tokens: Ints, raw: Llr, llr: Llr, flips: int, most: int) -> Candidates:
    """The `most` commonest words that differ from `raw` in at most `flips` firm bits, weighed by `llr`.

    A bit that is beyond doubt never flips.
    """
    room = len(tokens) * (most + 1)
    found = Candidates(np.empty(len(tokens) + 1, np.int32), np.empty(room, np.int32), np.empty(room))
    size = _search(words, tokens, raw, llr, flips, most, found)
    return Candidates(found.first, found.word[:size], found.likelihood[:size])


@kernel
def best_words(found: Candidates, worth: Floats) -> Ints:
    """For each token, the dictionary word of highest worth; the unknown word only if none fits."""
    chosen = np.empty(found.first.size - 1, np.int32)
    for token in range(chosen.size):
        best = found.first[token]
        for candidate in range(best + 1, found.first[token + 1] - 1):
            if worth[candidate] > worth[best]:
                best = candidate
        chosen[token] = found.word[best]
    return chosen


@kernel
def substitute(words: Dictionary, tokens: Ints, chosen: Ints, raw: Llr) -> Bits:
    """The read with each token replaced by its chosen word. An unknown word keeps what was read."""
    bits = np.empty(raw.size, np.uint8)
    for position in range(raw.size):
        bits[position] = (raw[position] < 0) + 2 * (raw[position] == 0)
    for token in range(len(tokens)):
        if chosen[token] != words.unknown:
            start, first = tokens[token, 0], words.first_bit[chosen[token]]
            for place in range(tokens[token, 1] - start):
                bits[start + place] = words.bits[first + place]
    return bits


@kernel
def bit_posteriors(words: Dictionary, tokens: Ints, found: Candidates, probability: Floats, llr: Llr) -> Llr:
    """Each bit's LLR, given each candidate's share of its token. The unknown word follows the read."""
    posterior = llr.copy()
    for token in range(len(tokens)):
        first, unknown = found.first[token], found.first[token + 1] - 1
        for position in range(tokens[token, 0], tokens[token, 1]):
            other = doubt(llr[position])
            if other == 0 or first == unknown:
                continue
            zero, one = odds_of_bit(words, found, probability, token, position - tokens[token, 0])
            share = probability[unknown] / (1 + other)
            zero += share * (other if llr[position] < 0 else 1.0)
            one += share * (1.0 if llr[position] < 0 else other)
            posterior[position] = updated(llr[position], zero, one, _STRONGEST_WORD_OPINION)
    return posterior


@loop
def odds_of_bit(
    words: Dictionary, found: Candidates, probability: Floats, token: int, place: int
) -> tuple[float, float]:
    """The total probability of a token's dictionary words that have a 0 at `place`, and of those with a 1."""
    zero = one = 0.0
    for candidate in range(found.first[token], found.first[token + 1] - 1):
        bit = words.bits[words.first_bit[found.word[candidate]] + place]
        zero += probability[candidate] * (1 - bit)
        one += probability[candidate] * bit
    return zero, one


@kernel
def _heads(word: Ints, first_bit: Ints, bits: Bits) -> Keys:
    """Padded, so that the search may read whole blocks."""
    heads = np.zeros(word.size + _BLOCK, np.uint64)
    for entry in range(word.size):
        first = first_bit[word[entry]]
        for place in range(min(first_bit[word[entry] + 1] - first, 64)):
            heads[entry] |= np.uint64(bits[first + place]) << np.uint64(place)
    return heads


@helper
def _search(
    words: Dictionary, tokens: Ints, raw: Llr, llr: Llr, flips: int, most: int, found: Candidates
) -> int:
    size = 0
    for token in range(len(tokens)):
        start, length = tokens[token, 0], tokens[token, 1] - tokens[token, 0]
        found.first[token] = size
        unknown_likelihood = 1.0
        if length <= LONGEST_WORD:
            size = _match(words, raw, start, length, flips, size + most, found.word, size)
            unknown_likelihood = words.unknown_length[length]
            _weigh(words, llr, start, length, found, found.first[token], size)
        found.word[size], found.likelihood[size] = words.unknown, unknown_likelihood
        size += 1
    found.first[len(tokens)] = size
    return size


@inlined
def _match(
    words: Dictionary, raw: Llr, start: int, length: int, flips: int, full: int, matches: Ints, size: int
) -> int:
    firm = sure = value = np.uint64(0)
    for place in range(min(length, 64)):
        firm |= np.uint64(abs(raw[np.uint64(start + place)]) >= _FIRM) << np.uint64(place)
        sure |= np.uint64(abs(raw[np.uint64(start + place)]) >= BEYOND_DOUBT) << np.uint64(place)
        value |= np.uint64(raw[np.uint64(start + place)] < 0) << np.uint64(place)
    if sure == firm and length <= 64:
        flips = 0
    if flips == 0 and popcount(firm) == length:
        full = size + 1
    end = words.first_entry[length + 1]
    for block in range(words.first_entry[length], end, _BLOCK):
        near = np.uint64(0)
        for offset in range(_BLOCK):
            differing = (words.head[np.uint64(block + offset)] ^ value) & firm
            near |= np.uint64(popcount(differing) <= flips if flips else differing == 0) << np.uint64(offset)
        while near:
            entry = block + lowest_bit(near)
            near &= near - np.uint64(1)
            if entry < end and (
                (words.head[entry] ^ value) & sure == 0
                if length <= 64
                else _flips_needed(words, words.word[entry], raw, start, length) <= flips
            ):
                matches[size] = words.word[entry]
                size += 1
                if size == full:
                    return size
    return size


@inlined
def _flips_needed(words: Dictionary, word: int, raw: Llr, start: int, length: int) -> int:
    needed = 0
    for place in range(length):
        seen = raw[start + place]
        if abs(seen) >= _FIRM and (seen < 0) != words.bits[words.first_bit[word] + place]:
            needed += 1 if abs(seen) < BEYOND_DOUBT else LONGEST_WORD
    return needed


@inlined
def _weigh(
    words: Dictionary, llr: Llr, start: int, length: int, found: Candidates, first: int, end: int
) -> None:
    """Likelihoods are relative to that of random bits, which is how an unknown word is spelled."""
    certain = graded = 0
    for place in range(length):
        strength = abs(llr[np.uint64(start + place)])
        certain += strength >= BEYOND_DOUBT
        graded += strength > 0
    shared = 2.0**certain if certain > 62 else float(1 << certain)
    for candidate in range(first, end):
        found.likelihood[candidate] = shared
    if graded == certain:
        return
    for place in range(length):
        other = doubt(llr[start + place])
        if 0 < other < 1:
            for candidate in range(first, end):
                agrees = words.bits[words.first_bit[found.word[candidate]] + place] == (
                    llr[start + place] < 0
                )
                found.likelihood[candidate] *= (2.0 if agrees else 2 * other) / (1 + other)
