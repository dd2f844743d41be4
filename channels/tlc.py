"""3D TLC flash, as a power law for the raw bit error rate."""

from typing import Annotated

from pydantic import Field

from unerase.channels.fitted import beyond_fit
from unerase.channels.luck import flip_and_erase
from unerase.plugins import Channel, Exposure
from unerase.text.bits import Bits, Llr

Factor = Annotated[float, Field(ge=0, le=1)]
Power = Annotated[float, Field(ge=0, le=8)]


class Tlc(Channel):
    """3D TLC flash, read hard: bits flip at a rate that grows with cycles, retention and reads.

    With N cycles, t days and r reads a page, the rate is the sum of the four terms below, up to 0.5.

    >>> round(Tlc().error_rate(Exposure(pe_cycles=3000, retention_hours=365 * 24)), 5)
    0.01138
    """

    fresh_rber: Factor = 1.48e-3
    """The rate of a new block."""
    wear_factor: Factor = 3.9e-10
    """Wear adds wear_factor x N^wear_power."""
    wear_power: Power = 2.05
    retention_factor: Factor = 6.28e-5
    """Retention adds retention_factor x N^retention_wear_power x t^retention_power."""
    retention_wear_power: Power = 0.14
    retention_power: Power = 0.54
    disturb_factor: Factor = 3.73e-9
    """Read disturb adds disturb_factor x N^disturb_wear_power x r^disturb_power."""
    disturb_wear_power: Power = 0.33
    disturb_power: Power = 1.71

    def error_rate(self, exposure: Exposure) -> float:
        cycles, days = exposure.pe_cycles, exposure.retention_hours / 24
        wear = self.wear_factor * cycles**self.wear_power
        retention = self.retention_factor * cycles**self.retention_wear_power * days**self.retention_power
        disturb = self.disturb_factor * cycles**self.disturb_wear_power * exposure.reads**self.disturb_power
        return min(0.5, float(self.fresh_rber + wear + retention + disturb))

    def read(self, bits: Bits, exposure: Exposure) -> Llr:
        return flip_and_erase(bits, exposure.key, self.error_rate(exposure))

    def responds_to(self) -> frozenset[str]:
        return frozenset({"pe_cycles", "retention_hours", "reads"})

    def caveats(self, exposure: Exposure) -> list[str]:
        standing = (
            "The defaults of 'tlc' come from research simulators, and were not checked against a paper."
        )
        return [standing, *beyond_fit(self.name, exposure)]
