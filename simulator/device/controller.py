"""What the host sees: reads, writes and trims of its pages."""

import simpy

from unerase.simulator.device.bank import Bank, Counters, Reader
from unerase.simulator.device.caretaker import Caretaker
from unerase.simulator.device.flash import Process, build_dies
from unerase.simulator.device.noise import noise_key
from unerase.simulator.device.pages import Content, Reading, sectors_of
from unerase.simulator.device.settings import Device
from unerase.simulator.device.wear import Wear


class Controller:
    """Operations on one page take effect in the order in which they start. There is no cache."""

    def __init__(self, env: simpy.Environment, device: Device, wear: Wear, reader: Reader) -> None:
        self.env, self.device, self.wear, self.counters = env, device, wear, Counters()
        self.whole_page = range(reader.sectors_per_page)
        self.banks = [
            Bank(number, die, wear, reader, self.counters)
            for number, die in enumerate(build_dies(env, device))
        ]
        self._caretakers = [Caretaker(bank) for bank in self.banks]
        self._changing: dict[int, simpy.Event] = {}

    def read(self, host_page: int, wanted: range, size: int) -> Process[Reading | None]:
        """None, at once, if the page holds nothing."""
        if change := self._changing.get(host_page):
            yield change
        owner, number = divmod(host_page, len(self.banks))
        bank = self.banks[number]
        if (found := bank.mapping.locate(owner)) is None:
            return None
        reading = yield from bank.read(found[0], found[1], wanted, size)
        self._caretakers[number].inspect(found[0])
        return reading

    def write(self, host_page: int, wanted: range, first_sector: int) -> Process[None]:
        """Sector i of the page becomes sector `first_sector` + i of the text, for each i that is `wanted`."""
        owner, number = divmod(host_page, len(self.banks))
        bank, content = self.banks[number], first_sector
        change = yield from self._turn_to_change(host_page)
        merged = (
            content if wanted == self.whole_page else (yield from self._merged(bank, owner, wanted, content))
        )
        yield from self._caretakers[number].room_for_a_page()
        programming = bank.append(owner, merged, noise_key(self.wear.key, host_page, first_sector))
        self.counters.host_writes += 1
        change.succeed()
        yield from programming
        self._forget(host_page, change)

    def trim(self, host_page: int) -> Process[None]:
        owner, number = divmod(host_page, len(self.banks))
        change = yield from self._turn_to_change(host_page)
        self.banks[number].mapping.trim(owner)
        yield change.succeed()
        self._forget(host_page, change)

    def _merged(self, bank: Bank, owner: int, wanted: range, first_sector: int) -> Process[Content]:
        """A write of part of a page reads the rest first. Where there is no rest, new text pads it."""
        if (found := bank.mapping.locate(owner)) is None:
            return first_sector
        old, _ = yield from bank.read(*found, self.whole_page, self.device.page_bytes)
        self._caretakers[bank.number].inspect(found[0])
        kept = sectors_of(old, len(self.whole_page))
        return tuple(first_sector + at if at in wanted else kept[at] for at in self.whole_page)

    def _turn_to_change(self, host_page: int) -> Process[simpy.Event]:
        """Later operations on the page wait for the event that this returns."""
        earlier = self._changing.get(host_page)
        self._changing[host_page] = change = self.env.event()
        if earlier:
            yield earlier
        return change

    def _forget(self, host_page: int, change: simpy.Event) -> None:
        if self._changing.get(host_page) is change:
            del self._changing[host_page]
