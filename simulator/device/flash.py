"""Channels, dies, blocks and pages, as SimPy resources."""

from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

import simpy

from unerase.plugins import Exposure
from unerase.simulator.device.settings import Device

Result = TypeVar("Result")
Process: TypeAlias = Generator[simpy.Event, Any, Result]


class Flash:
    """Time is in microseconds."""

    def __init__(self, env: simpy.Environment, device: Device) -> None:
        self.env, self.device = env, device
        self.buses = [simpy.Resource(env) for _ in range(device.channels)]
        self.dies = [simpy.Resource(env) for _ in range(device.channels * device.dies_per_channel)]
        self.pages = len(self.dies) * device.blocks_per_die * device.pages_per_block

    def program(self, page: int, size: int) -> Process[None]:
        with self.dies[page % len(self.dies)].request() as die:
            yield die
            yield from self._transfer(page, size)
            yield self.env.timeout(self.device.program_us)

    def sense(self, page: int, size: int, steps: int) -> Process[None]:
        with self.dies[page % len(self.dies)].request() as die:
            yield die
            yield self.env.timeout(steps * self.device.read_us)
            yield from self._transfer(page, size)

    def exposure(self, page: int, key: int, level: int) -> Exposure:
        return Exposure(key, key, self.device.pe_cycles, level=level)

    def _transfer(self, page: int, size: int) -> Process[None]:
        with self.buses[page % len(self.buses)].request() as bus:
            yield bus
            yield self.env.timeout(self.device.command_us + size * self.device.bus_ns_per_byte / 1000)
