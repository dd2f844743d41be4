"""The interpolated language model of Nagalavi and Hanumanthappa (section 3.4), choosing among candidates."""

from typing import ClassVar

from pydantic import Field

from unerase.plugins import Decoder, Read, Repair
from unerase.text.search import best_words, bigram, interpolated_posteriors, shortlist, tag_model


class Interpolated(Decoder):
    """A word bigram and a part-of-speech trigram, mixed geometrically."""

    needs_boundaries: ClassVar[bool] = True

    weight: float | None = Field(None, ge=0, le=1)
    """The word bigram's share; the tags get the rest. The default was fitted when the model was trained."""

    def decode(self, read: Read) -> Repair:
        model = read.model
        weight = model.file.description.get("interpolation", 0.5) if self.weight is None else self.weight
        pairs = model.derive(bigram)
        found = shortlist(read.candidates(), pairs.unigram)
        probability = interpolated_posteriors(pairs, model.derive(tag_model), found, float(weight))
        bits = read.with_words(best_words(found, probability))
        return Repair(bits, read.confidence(found, probability) if read.wants_confidence else None)
