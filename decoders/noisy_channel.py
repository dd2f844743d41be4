"""Spelling correction as a noisy channel (Kernighan, Church and Gale), with flipped bits for typing slips."""

from typing import ClassVar

from pydantic import Field

from unerase.plugins import Decoder, Read, Repair
from unerase.text.search import (
    bigram,
    label_weights,
    letter_trigrams,
    likeliest,
    over_bits,
    posteriors,
    price_as_read,
    shortlist,
    word_trellis,
)


class NoisyChannel(Decoder):
    """Corrects flips: dictionary words near the read, chosen in context by a word bigram."""

    needs_boundaries: ClassVar[bool] = True

    flips: int = Field(3, ge=0, le=8)
    """The most flipped bits to allow for in one word."""

    def decode(self, read: Read) -> Repair:
        pairs, found = read.model.derive(bigram), read.candidates(self.flips)
        letters = read.model.derive(letter_trigrams).letters
        intact = price_as_read(letters, read.model.huffman.table, read.tokens, read.raw, read.llr, found)
        found = shortlist(found, pairs.unigram)
        probability = posteriors(word_trellis(pairs, found), label_weights(found.likelihood))[0]
        chosen = likeliest(found, probability)
        bits = read.with_words(found.word[chosen])
        if not read.wants_confidence:
            return Repair(bits)
        intact[found.word[chosen] != read.model.lexicon.unknown] = 1
        doubt = over_bits(read.tokens, 1 - probability[chosen] * intact, bits.size)
        return Repair(bits, read.confidence(found, probability), doubt=doubt)
