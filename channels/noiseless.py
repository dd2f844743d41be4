"""A medium that never fails."""

from typing import ClassVar

from unerase.plugins import Channel, Exposure
from unerase.text.bits import Bits, Llr, to_llr


class Noiseless(Channel):
    """No damage, for studying timing and write amplification at full speed."""

    noiseless: ClassVar[bool] = True

    def read(self, bits: Bits, exposure: Exposure) -> Llr:
        return to_llr(bits)
