"""Methods 5 and 6 of the thesis (section 3.2.3): forward-backward over a word bigram.

The recursions are the standard ones; the thesis's printed ones have slips.
"""

from typing import ClassVar

import numpy as np

from unerase.plugins import Decoder, Read, Repair
from unerase.text.bits import Bits, Floats, Ints, Llr
from unerase.text.jit import kernel
from unerase.text.search import (
    Bigram,
    Candidates,
    Dictionary,
    best_words,
    bigram,
    dictionary,
    label_weights,
    odds_of_bit,
    posteriors,
    substitute,
    word_trellis,
)


class BcjrDirect(Decoder):
    """Thesis method 5: each erased bit takes its likelier value, whether or not a word results."""

    needs_boundaries: ClassVar[bool] = True
    spells_words: ClassVar[bool] = False

    def decode(self, read: Read) -> Repair:
        words, found = read.model.derive(dictionary), read.candidates()
        probability = _posteriors(read.model.derive(bigram), found)
        bits = _substituted(words, read.tokens, found, probability, read.raw, self.spells_words)
        return Repair(bits, read.confidence(found, probability) if read.wants_confidence else None)


class BcjrMostProbable(BcjrDirect):
    """Thesis method 6: the dictionary word whose bits are likeliest."""

    spells_words: ClassVar[bool] = True


@kernel
def _posteriors(pairs: Bigram, found: Candidates) -> Floats:
    return posteriors(word_trellis(pairs, found), label_weights(found.likelihood))[0]


@kernel
def _substituted(
    words: Dictionary, tokens: Ints, found: Candidates, probability: Floats, raw: Llr, spells_words: bool
) -> Bits:
    worth = np.ones(found.word.size)
    direct = substitute(words, tokens, best_words(found, worth), raw)
    for token in range(len(tokens)):
        first, end = found.first[token], found.first[token + 1] - 1
        for place in range(tokens[token, 1] - tokens[token, 0] if end - first > 1 else 0):
            zero, one = odds_of_bit(words, found, probability, token, place)
            direct[tokens[token, 0] + place] = one > zero
            for candidate in range(first, end):
                bit = words.bits[words.first_bit[found.word[candidate]] + place]
                worth[candidate] *= (one if bit else zero) / (zero + one + 1e-300)
    return substitute(words, tokens, best_words(found, worth), raw) if spells_words else direct
