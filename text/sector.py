"""Sectors: whole symbols, a length and a CRC-32, so that each decodes without its neighbours."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from unerase.text.bits import ERASED, Bits
from unerase.text.errors import InputError
from unerase.text.huffman import HuffmanCode

CRC_BITS = 32
SMALLEST_PAYLOAD = 128
LARGEST_SECTOR = 8 * 4096


@dataclass(frozen=True)
class SectorFormat:
    """Where things are in a payload: text, zero padding, the text's length in bits, then the CRC.

    A `bare` sector is text alone, of any length, as the thesis stores a sentence.

    >>> sector = SectorFormat(4096)
    >>> sector.capacity, sector.length_bits
    (4052, 12)
    """

    size: int
    bare: bool = False

    def __post_init__(self) -> None:
        if not self.bare and self.size < SMALLEST_PAYLOAD:
            raise InputError(
                f"a payload of {self.size} bits cannot hold text, a length and a CRC. "
                f"Use a code with at least {SMALLEST_PAYLOAD}."
            )

    @cached_property
    def crc_start(self) -> int:
        return self.size if self.bare else self.size - CRC_BITS

    @cached_property
    def length_bits(self) -> int:
        return 0 if self.bare else self.crc_start.bit_length()

    @cached_property
    def capacity(self) -> int:
        """The most bits of text that fit. The length field starts here."""
        return self.crc_start - self.length_bits

    def frame(self, text_bits: Bits) -> Bits:
        """The payload that holds these bits of text."""
        if self.bare:
            return text_bits
        payload = np.zeros(self.size, np.uint8)
        payload[: text_bits.size] = text_bits
        payload[self.capacity : self.crc_start] = _binary(text_bits.size)[-self.length_bits :]
        payload[self.crc_start :] = _binary(self._crc(payload))
        return payload

    def crc_bits(self, payload: Bits) -> Bits:
        """The CRC that belongs to this payload's text and length, none of whose bits may be erased."""
        return _binary(self._crc(payload))

    def crc_matches(self, payload: Bits) -> bool:
        """Whether a payload without erasures agrees with its CRC."""
        return np.packbits(payload[self.crc_start : self.size]).tobytes() == self._crc(payload).to_bytes(4)

    def text_length(self, payload: Bits) -> int | None:
        """What the length field says, or None if it is erased in part or impossible."""
        if self.bare:
            return self.size
        length = 0
        for bit in payload[self.capacity : self.crc_start].tolist():
            if bit == ERASED:
                return None
            length = 2 * length + bit
        return length if length <= self.capacity else None

    def text_bits(self, payload: Bits) -> Bits:
        """The part that holds text; all that could, if the length is lost."""
        length = self.text_length(payload)
        return payload[: self.capacity if length is None else length]

    def cut(self, code: HuffmanCode, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Split a stream into the texts of consecutive sectors, each as full as whole symbols allow."""
        rest = b""
        for chunk in chunks:
            rest += chunk
            ends = np.cumsum(code.lengths(rest), dtype=np.int64)
            start = used = 0
            while (stop := int(ends.searchsorted(used + self.capacity, "right"))) < len(rest):
                yield rest[start:stop]
                start, used = stop, int(ends[stop - 1])
            rest = rest[start:]
        if rest:
            yield rest

    def _crc(self, payload: Bits) -> int:
        return zlib.crc32(np.packbits(payload[: self.crc_start]).data)


def _binary(value: int) -> Bits:
    return np.unpackbits(np.frombuffer(value.to_bytes(4), np.uint8))
