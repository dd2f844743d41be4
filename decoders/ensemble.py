"""Ensembles of any decoders (Angle, Mishra and Sharma, sections 3.6 and 3.7)."""

from abc import abstractmethod
from typing import ClassVar, Self

import numpy as np
from pydantic import Field

from unerase.decoders.correlation import Correlation
from unerase.decoders.detector import doubts
from unerase.decoders.interpolated import Interpolated
from unerase.decoders.noisy_channel import NoisyChannel
from unerase.decoders.panel import Panel
from unerase.plugins import AnyDecoder, Decoder, PluginError, Read, Repair, repair_by
from unerase.text.bits import ERASED, Floats, Ints

# The LLR of a bit on which all the members agree, as a code should take it.
_UNANIMOUS = 8.0


class Ensemble(Decoder):
    """Lets each member repair the read, takes each word from one of them, and flags the doubtful words."""

    needs_boundaries: ClassVar[bool] = True  # with the default members

    members: list[AnyDecoder] = Field(
        [Correlation(), Interpolated(), NoisyChannel()], min_length=2, max_length=16
    )
    """Decoders, by name or as tables of a name and options. A dead heat goes to the earliest."""

    def wants_boundaries(self) -> bool:
        return any(member.wants_boundaries() for member in self.members)

    def without_boundaries(self) -> Self:
        return self.model_copy(update={"members": [member.without_boundaries() for member in self.members]})

    def decode(self, read: Read) -> Repair:
        repairs = self.consult(read)
        panel = Panel(read, repairs)
        proposer = self.choose(panel)
        bits, can_try_harder = panel.bits_of(proposer), any(repair.can_try_harder for repair in repairs)
        if not read.wants_confidence:
            return Repair(bits, None, can_try_harder)
        return Repair(bits, self.pool(panel).astype(np.float32), can_try_harder, doubts(panel, proposer))

    def consult(self, read: Read) -> list[Repair]:
        """Each member's answer. Each keeps notes of its own."""
        repairs = []
        for place, member in enumerate(self.members):
            own = read._replace(notes=read.notes.setdefault(place, {}), wants_confidence=True)
            try:
                repairs.append(repair_by(member, own))
            except PluginError as error:
                raise PluginError(f"its member {member.name!r} failed: {error}") from error
        return repairs

    @abstractmethod
    def choose(self, panel: Panel) -> Ints:
        """For each piece, the member whose proposal is taken."""

    @abstractmethod
    def pool(self, panel: Panel) -> Floats:
        """Each bit's LLR."""


class Vote(Ensemble):
    """An ensemble: each word as most members have it."""

    def choose(self, panel: Panel) -> Ints:
        # Confidence is worth less than one vote, so it only settles ties.
        return panel.best(
            (panel.agrees.sum(axis=0) + 0.5 * panel.support.mean(axis=0)) / (len(self.members) + 1)
        )

    def pool(self, panel: Panel) -> Floats:
        lead = _UNANIMOUS * np.where(panel.bits == ERASED, 0, 1 - 2.0 * panel.bits).mean(axis=0)
        # The members have seen the read, so their lead is not added to it.
        upheld = (lead * panel.read.llr >= 0) & (np.abs(panel.read.llr) > np.abs(lead))
        return np.where(upheld, panel.read.llr, lead)


class Average(Ensemble):
    """An ensemble: each word with the highest mean probability among the members."""

    def choose(self, panel: Panel) -> Ints:
        return panel.best(panel.support.mean(axis=0))

    def pool(self, panel: Panel) -> Floats:
        # A member that adds nothing to a bit abstains, so that it does not water down one that knows.
        speaks = panel.llr != panel.read.llr
        speaks |= ~speaks.any(axis=0)
        odds = np.exp(panel.llr)
        pooled: Floats = np.log((speaks * odds / (1 + odds)).sum(axis=0) / (speaks / (1 + odds)).sum(axis=0))
        return pooled
