"""Channels that only erase."""

from typing import ClassVar

import numpy as np

from unerase.channels.peb import PebChannel
from unerase.plugins import Exposure
from unerase.text.bits import Bits, Llr, to_llr


class Erasure(PebChannel):
    """Erases each bit independently."""

    def read(self, bits: Bits, exposure: Exposure) -> Llr:
        llr = to_llr(bits)
        if share := self.percent(exposure) / 100:
            llr *= exposure.rng().random(bits.size) >= share
        return llr


class ExactErasure(PebChannel):
    """Erases an exact share of the bits, to the nearest bit, at random places."""

    def read(self, bits: Bits, exposure: Exposure) -> Llr:
        llr = to_llr(bits)
        llr[exposure.rng().permutation(bits.size)[: self.erasures(bits.size, self.percent(exposure))]] = 0
        return llr

    def erasures(self, bits: int, percent: float) -> int:
        return round(bits * percent / 100)


class ThesisErasure(ExactErasure):
    """The thesis's rounding: n // (100 // PEB) of the n word bits, so "30" is a third and "35" is a half."""

    spares_delimiters: ClassVar[bool] = True

    def erasures(self, bits: int, percent: float) -> int:
        return bits // int(np.floor(100 / percent)) if percent else 0
