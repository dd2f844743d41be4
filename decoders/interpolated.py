"""The interpolated language model of Nagalavi and Hanumanthappa (section 3.4), choosing among candidates."""

from pydantic import Field

from unerase.decoders.near_words import NearWords
from unerase.plugins import Read
from unerase.text.bits import Floats
from unerase.text.search import Candidates, bigram, interpolated_posteriors, tag_model


class Interpolated(NearWords):
    """A word bigram and a part-of-speech trigram, mixed geometrically."""

    weight: float | None = Field(None, ge=0, le=1)
    """The word bigram's share; the tags get the rest. The default was fitted when the model was trained."""

    def weigh(self, read: Read, found: Candidates) -> Floats:
        model = read.model
        weight = model.file.description["interpolation"] if self.weight is None else self.weight
        return interpolated_posteriors(model.derive(bigram), model.derive(tag_model), found, float(weight))
