"""Sectors stored as they are."""

from typing import ClassVar

from pydantic import Field

from unerase.plugins import Code
from unerase.text.bits import Bits, Llr
from unerase.text.sector import LARGEST_SECTOR, SMALLEST_PAYLOAD


class NoCode(Code):
    """No parity: only the sector's CRC checks a read."""

    name: ClassVar[str] = "none"

    bits: int = Field(4096, ge=SMALLEST_PAYLOAD, le=LARGEST_SECTOR)
    """The size of a sector."""

    @property
    def payload_bits(self) -> int:
        return self.bits

    @property
    def stored_bits(self) -> int:
        return self.bits

    def encode(self, payload: Bits) -> Bits:
        return payload

    def decode(self, llr: Llr) -> None:
        """With no checks it can confirm nothing."""
