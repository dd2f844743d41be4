"""Phase-change and resistive memory, whose cells wear out one by one."""

import math

import numpy as np
from pydantic import Field

from unerase.channels.luck import flip_and_erase, luck, uniform
from unerase.plugins import Channel, Exposure
from unerase.text.bits import Bits, Llr, flip_strength, frozen, to_llr
from unerase.text.jit import kernel


class Pcm(Channel):
    """Phase-change memory: each cell has a normally distributed life in writes, and is stuck afterwards."""

    life_writes: float = Field(1e8, ge=1, le=1e12)
    """A cell's mean life. One program/erase cycle writes each cell once."""
    life_deviation_percent: float = Field(25, gt=0, le=100)
    """The standard deviation of a cell's life, as a percentage of the mean."""
    stuck_known: bool = True
    """If the reader knows which cells are stuck they are erasures. If not, they give their stuck values."""

    def stuck_share(self, exposure: Exposure) -> float:
        deviations = (1 - exposure.pe_cycles / self.life_writes) * 100 / self.life_deviation_percent
        return math.erfc(deviations / math.sqrt(2)) / 2

    def read(self, bits: Bits, exposure: Exposure) -> Llr:
        # A cell's life belongs to the place, so it outlasts whatever is written there.
        share = self.stuck_share(exposure)
        if self.stuck_known:
            return flip_and_erase(bits, exposure.place_key, 0, share)
        seen = _with_stuck_cells(frozen(bits), np.uint64(exposure.place_key), share)
        return to_llr(seen, flip_strength(share / 2))

    def responds_to(self) -> frozenset[str]:
        return frozenset({"pe_cycles"})

    def caveats(self, exposure: Exposure) -> list[str]:
        return ["The default cell life of 'pcm' is an illustration, not a measured device."]


@kernel
def _with_stuck_cells(bits: Bits, key: np.uint64, share: float) -> Bits:
    seen = np.empty(bits.size, np.uint8)
    for cell in range(bits.size):
        draw = luck(key, cell)
        seen[cell] = np.uint8(draw & np.uint64(1)) if uniform(draw) >= 1 - share else bits[cell]
    return seen
