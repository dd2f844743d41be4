"""Erasures in bursts (Gilbert and Elliott)."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from unerase.channels.peb import PebChannel, Percent
from unerase.plugins import Exposure
from unerase.text.bits import Bits, Llr, to_llr
from unerase.text.errors import InputError


class Bursts(PebChannel):
    """Gilbert-Elliott: a good and a bad state take turns, with PEB erasures on average."""

    burst_bits: float = Field(16, ge=1, le=1e6)
    """The mean stay in the bad state. It is longer where PEB is so high that good stays last one bit."""
    good_peb: Percent = 0
    """The percentage erased in the good state."""
    bad_peb: Percent = 100
    """The percentage erased in the bad state."""

    @model_validator(mode="after")
    def _can_reach_peb(self) -> Self:
        wanted = [peb for _, peb in self.peb_by_cycles] if self.peb_by_cycles else [self.peb or 0]
        if self.good_peb >= self.bad_peb or not self.good_peb <= min(wanted) <= max(wanted) <= self.bad_peb:
            raise InputError("the PEB must lie from `good_peb` up to a higher `bad_peb`.")
        return self

    def read(self, bits: Bits, exposure: Exposure) -> Llr:
        rng = exposure.rng()
        bad_share = (self.percent(exposure) - self.good_peb) / (self.bad_peb - self.good_peb)
        bad = np.full(bits.size, rng.random() < bad_share)
        if 0 < bad_share < 1:
            good_bits = max(1, self.burst_bits * (1 - bad_share) / bad_share)
            means = np.array([good_bits, good_bits * bad_share / (1 - bad_share)])
            # Stays are geometric, so the one in progress at the first bit is like any other.
            leave = np.minimum(1, 1 / means)[:: -1 if bad[0] else 1]
            stays = np.zeros(0, int)
            while stays.sum() < bits.size:
                pairs = rng.geometric(leave, (1 + int(bits.size / means.sum()), 2))
                stays = np.append(stays, np.minimum(pairs, bits.size))
            bad ^= np.repeat(np.arange(stays.size) % 2 == 1, stays)[: bits.size]
        llr = to_llr(bits)
        llr *= rng.random(bits.size) >= np.where(bad, self.bad_peb, self.good_peb) / 100
        return llr
