"""What the decoders that allow for flips have in common: all but how they weigh a word in its context."""

from abc import abstractmethod
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from unerase.decoders.drafting import revise_draft
from unerase.plugins import Decoder, Read, Repair
from unerase.text.bits import Bits, Floats, Llr
from unerase.text.search import Candidates, letter_trigrams, likeliest, over_bits, price_as_read, shortlist


class NearWords(Decoder):
    """Gives each token its most probable reading: a dictionary word near the read, or a new word."""

    needs_boundaries: ClassVar[bool] = True

    flips: int = Field(3, ge=0, le=8)
    """The most flipped bits to allow for in one word."""
    find_boundaries: bool = False
    """Work out where the words are, as on a real device, instead of being told. This is far slower."""

    def wants_boundaries(self) -> bool:
        return not self.find_boundaries

    def without_boundaries(self) -> Self:
        return self.model_copy(update={"find_boundaries": True})

    @abstractmethod
    def weigh(self, read: Read, found: Candidates) -> Floats:
        """Each candidate's probability."""

    def decode(self, read: Read) -> Repair:
        return revise_draft(read, self._decode_words) if read.boundaries is None else self._decode_words(read)

    def _decode_words(self, read: Read) -> Repair:
        model, found = read.model, read.candidates(self.flips)
        letters = model.derive(letter_trigrams).letters
        intact = price_as_read(letters, model.huffman.table, read.tokens, read.raw, read.llr, found)
        found = shortlist(found, model.lexicon.counts_with_unknown)
        probability = self.weigh(read, found)
        chosen = likeliest(found, probability)
        bits, new = read.with_words(found.word[chosen]), found.word[chosen] == model.lexicon.unknown
        llr = read.confidence(found, probability) if read.wants_confidence else None
        trust = probability[chosen]
        trust[new] *= self.settle_new_words(read, new, intact[new], bits, llr)
        return Repair(bits, llr, doubt=None if llr is None else over_bits(read.tokens, 1 - trust, bits.size))

    def settle_new_words(
        self, read: Read, new: NDArray[np.bool_], intact: Floats, bits: Bits, llr: Llr | None
    ) -> Floats:
        """The probability that each new word is spelt rightly in `bits`, which an override may change."""
        return intact
