"""From a block's history to what its pages have been through."""

import math
from statistics import NormalDist

from unerase.plugins import Exposure
from unerase.simulator.device.noise import noise_key
from unerase.simulator.device.settings import Device

US_PER_DAY = 86_400e6
WEAR_KEYS = {
    "pe_cycles", "retention_days", "reads_per_page", "temperature_c", "reference_temperature_c",
    "activation_ev", "block_variation_percent",
}  # fmt: skip
_BOLTZMANN_EV = 8.617333262e-5
_ZERO_CELSIUS = 273.15


def acceleration(device: Device) -> float:
    """How many times faster data ages than at the reference temperature.

    >>> round(8760 / acceleration(Device(temperature_c=60)), 1)
    97.5
    """
    reference, actual = device.reference_temperature_c + _ZERO_CELSIUS, device.temperature_c + _ZERO_CELSIUS
    return math.exp(device.activation_ev / _BOLTZMANN_EV * (1 / reference - 1 / actual))


class Wear:
    """One device's luck with its blocks, and its climate."""

    def __init__(self, device: Device, key: int = 0) -> None:
        self.key = key
        self._hours_a_day = 24 * acceleration(device)
        self._variation = device.block_variation_percent / 100
        self.start = Exposure(
            0, 0, device.pe_cycles, device.retention_days * self._hours_a_day, device.reads_per_page
        )
        """That of a typical block before any request."""

    def exposure(
        self, key: int, block: int, page: int, erases: int, age_days: float, reads: float
    ) -> Exposure:
        cycles = (self.start.pe_cycles + erases) * self.weakness(block)
        return Exposure(key, noise_key(self.key, block, page), cycles, age_days * self._hours_a_day, reads)

    def weakness(self, block: int) -> float:
        if not self._variation:
            return 1.0
        quantile = ((noise_key(self.key, block) >> 12) + 0.5) / 2**52
        return math.exp(self._variation * NormalDist().inv_cdf(quantile))
