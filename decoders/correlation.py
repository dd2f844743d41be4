"""Text recognition memory (Matykiewicz and Duch): words by their neighbours, new words by their letters."""

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from unerase.decoders.near_words import NearWords
from unerase.plugins import Read
from unerase.text.bits import Bits, Floats, Llr
from unerase.text.model.lexicon import FARTHEST_PAIR
from unerase.text.search import Candidates, correlated_posteriors, correlations, spell


class Correlation(NearWords):
    """Words that go with those up to four places away; letter trigrams for words not in the dictionary."""

    reach: int = Field(FARTHEST_PAIR, ge=1, le=FARTHEST_PAIR)
    """How many places to look before and after a word."""
    spell: bool = True
    """Whether to spell out words that are not in the dictionary. If not, they stay as they were read."""

    def weigh(self, read: Read, found: Candidates) -> Floats:
        return correlated_posteriors(read.model.derive(correlations), found, self.reach)

    def settle_new_words(
        self, read: Read, new: NDArray[np.bool_], intact: Floats, bits: Bits, llr: Llr | None
    ) -> Floats:
        if not (self.spell and new.any()):
            return intact
        spelled = spell(read.model, read.tokens[new], read.llr)
        bits[spelled.positions] = spelled.bits
        if llr is not None:
            llr[spelled.positions] = spelled.llr
        return spelled.trust
