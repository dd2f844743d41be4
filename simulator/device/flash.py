"""Dies and the buses that they share. Simulated time is in microseconds."""

from collections.abc import Generator
from typing import Any, TypeAlias, TypeVar

import simpy

from unerase.simulator.device.lock import Lock
from unerase.simulator.device.settings import Device

Result = TypeVar("Result")
Process: TypeAlias = Generator[simpy.Event, Any, Result]


class Die:
    """It does one operation at a time, and needs its bus for the command and for the data."""

    def __init__(self, env: simpy.Environment, device: Device, bus: Lock) -> None:
        self.env, self.device = env, device
        self._cells, self._bus = Lock(env), bus
        self._us_per_byte = device.bus_ns_per_byte / 1000

    def sense(self, size: int, steps: int = 1) -> Process[None]:
        """Each sensing step yields `size` bytes to move."""
        device, timeout, bus = self.device, self.env.timeout, self._bus
        if turn := self._cells.take():
            yield turn
        if turn := bus.take():
            yield turn
        yield timeout(device.command_us)
        bus.release()
        yield timeout(steps * device.read_us)
        if turn := bus.take():
            yield turn
        yield timeout(steps * size * self._us_per_byte)
        bus.release()
        self._cells.release()

    def program(self) -> Process[None]:
        return self._change(self.device.page_bytes, self.device.program_us)

    def erase(self) -> Process[None]:
        return self._change(0, self.device.erase_us)

    def _change(self, size: int, busy_us: float) -> Process[None]:
        for lock in (self._cells, self._bus):
            if turn := lock.take():
                yield turn
        yield self.env.timeout(self.device.command_us + size * self._us_per_byte)
        self._bus.release()
        yield self.env.timeout(busy_us)
        self._cells.release()


def build_dies(env: simpy.Environment, device: Device) -> list[Die]:
    """Neighbours are on different buses."""
    buses = [Lock(env) for _ in range(device.channels)]
    return [Die(env, device, buses[number % device.channels]) for number in range(device.dies)]
