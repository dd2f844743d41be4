"""MLC flash, as four Gaussian states that sink and widen with wear and time."""

import math
from itertools import pairwise
from typing import Annotated

from pydantic import Field, field_validator

from unerase.channels.fitted import beyond_fit
from unerase.channels.sensing import States, VoltageChannel, Volts
from unerase.plugins import Exposure
from unerase.text.errors import InputError

Constant = Annotated[float, Field(ge=0, le=4)]
Deviation = Annotated[float, Field(ge=1e-6, le=1e3)]


class Mlc(VoltageChannel):
    """MLC flash: threshold voltages that drift with cycles and retention, read hard, with erasures or soft.

    After N cycles and T hours, a state at level V has sunk by
    (V - erased level) x (oxide_factor x N^oxide_power + interface_factor x N^interface_power) x ln(1 + T).
    """

    levels_v: list[Annotated[float, Field(ge=-1e3, le=1e3)]] = Field(
        [1.4, 2.6, 3.2, 3.93], min_length=4, max_length=4
    )
    """The states 11 (erased), 10, 00 and 01."""
    overshoot_v: Constant = 0.1
    """How far above its level a programmed state's mean starts."""
    erased_deviation_v: Deviation = 0.35
    programmed_deviation_v: Deviation = 0.05
    oxide_factor: Constant = 3.5e-5
    oxide_power: Constant = 0.62
    interface_factor: Constant = 2.35e-4
    interface_power: Constant = 0.3
    telegraph_factor: Constant = 2.7e-4
    """Telegraph noise has a deviation of telegraph_factor x N^telegraph_power."""
    telegraph_power: Constant = 0.62
    shift_spread: Constant = 0.3
    """The deviation of the sinking, as a share of its mean."""

    @field_validator("levels_v")
    @classmethod
    def _rise(cls, levels: list[float]) -> list[float]:
        if any(low >= high for low, high in pairwise(levels)):
            raise InputError("the levels must rise. Put them in order.")
        return levels

    def states(self, exposure: Exposure) -> States:
        cycles, (erased, *programmed) = exposure.pe_cycles, self.levels_v
        traps = (
            self.oxide_factor * cycles**self.oxide_power
            + self.interface_factor * cycles**self.interface_power
        )
        leak = traps * math.log1p(exposure.retention_hours)
        telegraph = self.telegraph_factor * cycles**self.telegraph_power
        means, deviations = [erased], [math.hypot(self.erased_deviation_v, telegraph)]
        for level in programmed:
            shift = (level - erased) * leak
            means.append(level + self.overshoot_v - shift)
            deviations.append(math.hypot(self.programmed_deviation_v, telegraph, self.shift_spread * shift))
        return States(tuple(means), tuple(deviations))

    def usual_thresholds(self) -> Volts:
        return 2.4, 3.0, 3.665

    def responds_to(self) -> frozenset[str]:
        return frozenset({"pe_cycles", "retention_hours"})

    def caveats(self, exposure: Exposure) -> list[str]:
        standing = "The default constants of 'mlc' are illustrative, and were not checked against a paper."
        return [standing, *beyond_fit(self.name, exposure)]
