"""Method 1 of the thesis (section 3.2.1)."""

from typing import ClassVar

from unerase.plugins import Decoder, Read, Repair
from unerase.text.search import best_words


class WordCount(Decoder):
    """Thesis method 1: the commonest dictionary word that fits."""

    needs_boundaries: ClassVar[bool] = True

    def decode(self, read: Read) -> Repair:
        found = read.candidates()
        worth = read.model.lexicon.counts_with_unknown[found.word] * found.likelihood
        bits = read.with_words(best_words(found, worth))
        return Repair(bits, read.confidence(found, worth) if read.wants_confidence else None)
