"""Text recognition memory (Matykiewicz and Duch): words by their neighbours, new words by their letters."""

from typing import ClassVar

from pydantic import Field

from unerase.plugins import Decoder, Read, Repair
from unerase.text.model.lexicon import FARTHEST_PAIR
from unerase.text.search import correlated_posteriors, correlations, likeliest, over_bits, shortlist, spell


class Correlation(Decoder):
    """Words that go with those up to four places away; letter trigrams for words not in the dictionary."""

    needs_boundaries: ClassVar[bool] = True

    reach: int = Field(FARTHEST_PAIR, ge=1, le=FARTHEST_PAIR)
    """How many places to look before and after a word."""
    spell: bool = True
    """Whether to spell out words that are not in the dictionary. If not, they stay as they were read."""

    def decode(self, read: Read) -> Repair:
        neighbours = read.model.derive(correlations)
        found = shortlist(read.candidates(), neighbours.unigram)
        probability = correlated_posteriors(neighbours, found, self.reach)
        chosen = likeliest(found, probability)
        bits, trust = read.with_words(found.word[chosen]), probability[chosen]
        llr = read.confidence(found, probability) if read.wants_confidence else None
        new = found.word[chosen] == read.model.lexicon.unknown
        if self.spell and new.any():
            spelled = spell(read.model, read.tokens[new], read.llr)
            bits[spelled.positions] = spelled.bits
            trust[new] *= spelled.trust
            if llr is not None:
                llr[spelled.positions] = spelled.llr
        return Repair(bits, llr, doubt=None if llr is None else over_bits(read.tokens, 1 - trust, bits.size))
