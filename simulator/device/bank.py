"""A die together with its mapping."""

from dataclasses import dataclass
from typing import Protocol

from unerase.plugins import Exposure
from unerase.simulator.device.flash import Die, Process
from unerase.simulator.device.mapping import Mapping
from unerase.simulator.device.noise import noise_key
from unerase.simulator.device.pages import Block, Content, Reading, count_lost
from unerase.simulator.device.wear import US_PER_DAY, Wear


class Reader(Protocol):
    """The read path: it senses a page and decodes the `wanted` sectors, which are `size` bytes to move."""

    sectors_per_page: int
    noiseless: bool

    def read(
        self, die: Die, content: Content, wanted: range, size: int, exposure: Exposure
    ) -> Process[Reading]: ...


@dataclass
class Counters:
    """In pages, unless the name says otherwise."""

    host_writes: int = 0
    cleaning_moves: int = 0
    levelling_moves: int = 0
    refresh_moves: int = 0
    retirement_moves: int = 0
    programs: int = 0
    erased_blocks: int = 0
    sectors_lost_in_moves: int = 0


class Bank:
    """Bank n of N keeps the host's pages n, n + N, n + 2N and so on."""

    def __init__(self, number: int, die: Die, wear: Wear, reader: Reader, counters: Counters) -> None:
        self.number, self.die, self.wear, self.reader, self.counters = number, die, wear, reader, counters
        self.env, self.device, self._banks = die.env, die.device, die.device.dies
        self.mapping = Mapping(self.device, len(range(number, self.device.filled_pages, self._banks)))

    def read(self, block: Block, page: int, wanted: range, size: int) -> Process[Reading]:
        content = self.content(block, page)
        exposure = self.wear.start if self.reader.noiseless else self._exposure(block, page)
        block.reads += 1
        block.readers += 1
        reading = yield from self.reader.read(self.die, content, wanted, size, exposure)
        block.readers -= 1
        if reading.content is not content and count_lost(reading.content) > count_lost(content):
            block.failures += 1
        if block.drained and not block.readers:
            block.drained.succeed()
            block.drained = None
        return reading

    def append(self, owner: int, content: Content, key: int) -> Process[None]:
        """The page is mapped at once, and programmed by the process. A read of it queues behind that."""
        self.mapping.append(owner, content, key, self.env.now)
        self.counters.programs += 1
        return self.die.program()

    def drain(self, block: Block) -> Process[None]:
        """Wait for the reads in progress, which may want to sense the block again."""
        if block.readers:
            block.drained = self.env.event()
            yield block.drained

    def content(self, block: Block, page: int) -> Content:
        if block.programmed is None:
            host_page = (block.number * self.mapping.block_pages + page) * self._banks + self.number
            return host_page * self.reader.sectors_per_page
        return block.programmed.contents[page]

    def key(self, block: Block, page: int) -> int:
        """Luck follows the data, so rival decoders meet the same noise even once their layouts differ."""
        if block.programmed is None:
            return noise_key(self.wear.key, "start", self.number, block.number, page)
        return block.programmed.keys[page]

    def _exposure(self, block: Block, page: int) -> Exposure:
        written_us = block.opened_us if block.programmed is None else block.programmed.times_us[page]
        return self.wear.exposure(
            self.key(block, page),
            block.number * self._banks + self.number,
            page,
            block.erases,
            (self.env.now - written_us) / US_PER_DAY,
            block.reads / self.mapping.block_pages,
        )
