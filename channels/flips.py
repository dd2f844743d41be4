"""Bit flips."""

from pydantic import Field

from unerase.channels.peb import Percent
from unerase.plugins import Channel, Exposure
from unerase.text.bits import Bits, Llr, flip_strength, to_llr


class Flip(Channel):
    """Flips each bit independently, and erases bits too if `peb` is set."""

    flip_percent: float = Field(ge=0, le=50)
    """The percentage of the bits that are not erased that flip. The reader knows this rate."""
    peb: Percent = 0
    """The percentage of erased bits."""

    def read(self, bits: Bits, exposure: Exposure) -> Llr:
        rng, rate = exposure.rng(), self.flip_percent / 100
        llr = to_llr(bits ^ (rng.random(bits.size) < rate), flip_strength(rate))
        if self.peb:
            llr *= rng.random(bits.size) >= self.peb / 100
        return llr
