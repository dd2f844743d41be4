"""Bit flips."""

from pydantic import Field

from unerase.channels.luck import flip_and_erase
from unerase.channels.peb import Percent
from unerase.plugins import Channel, Exposure
from unerase.text.bits import Bits, Llr


class Flip(Channel):
    """Flips each bit independently, and erases bits too if `peb` is set."""

    flip_percent: float = Field(ge=0, le=50)
    """The percentage of the bits that are not erased that flip. The reader knows this rate."""
    peb: Percent = 0
    """The percentage of erased bits."""

    def read(self, bits: Bits, exposure: Exposure) -> Llr:
        return flip_and_erase(bits, exposure.key, self.flip_percent / 100, self.peb / 100)
