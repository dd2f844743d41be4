"""The baseline."""

from typing import ClassVar

from unerase.plugins import Decoder, Read
from unerase.text.bits import Bits, decide


class NoDecoder(Decoder):
    """No language: the code alone."""

    name: ClassVar[str] = "none"

    def decode(self, read: Read) -> Bits:
        return decide(read.raw)
