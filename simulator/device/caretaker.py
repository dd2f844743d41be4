"""A bank's background work: garbage collection, wear levelling, refresh and the retirement of bad blocks."""

import math
from itertools import chain
from operator import attrgetter

import simpy

from unerase.simulator.device.bank import Bank
from unerase.simulator.device.flash import Process
from unerase.simulator.device.noise import noise_key
from unerase.simulator.device.pages import Block, count_lost
from unerase.simulator.device.wear import US_PER_DAY


class OutOfRoom(Exception):
    """The device can take no more writes. Its arguments are a word for why, and a message."""


class Caretaker:
    """It empties one block at a time, page by page, so that the host's requests slip in between."""

    def __init__(self, bank: Bank) -> None:
        self.bank, self.mapping, self.device, self.env = bank, bank.mapping, bank.device, bank.env
        self._reserve = self.device.reserve * self.mapping.block_pages
        self._low = self._reserve + self.mapping.block_pages
        self._most_failures = self.device.retire_after_failures or math.inf
        self._most_reads = (self.device.refresh_reads_per_page or math.inf) * self.mapping.block_pages
        self._due: dict[Block, str] = {}  # blocks to empty when there is room, each with its counter
        self._bell: simpy.Event | None = None
        self._room: simpy.Event | None = None
        self.env.process(self._work())
        if self.device.refresh_days is not None:
            self.env.process(self._patrol(self.device.refresh_days * US_PER_DAY))

    def room_for_a_page(self) -> Process[None]:
        while self.mapping.free_pages <= self._reserve:
            self._room = self._room or self.env.event()
            self._wake()
            yield self._room
        if self.mapping.free_pages <= self._low:
            self._wake()

    def inspect(self, block: Block) -> None:
        """The host has read from this block."""
        if block.failures >= self._most_failures:
            self._schedule(block, "retirement_moves")
        elif block.reads >= self._most_reads:
            self._schedule(block, "refresh_moves")

    def _wake(self) -> None:
        if self._bell:
            self._bell.succeed()
            self._bell = None

    def _schedule(self, block: Block, counter: str) -> None:
        self._due.setdefault(block, counter)
        self._wake()

    def _work(self) -> Process[None]:
        while True:
            if self.mapping.free_pages < self._low and (victim := self._victim()):
                yield from self._empty(victim, "cleaning_moves")
                self._level(victim)
                # Under a flood of writes there is always garbage, and the other work must not starve.
                if self._due and self.mapping.free_pages > self._reserve:
                    yield from self._empty(*next(iter(self._due.items())))
            elif self._room:
                raise self._out_of_room()
            elif self._due:
                yield from self._empty(*next(iter(self._due.items())))
            else:
                self._bell = self.env.event()
                yield self._bell

    def _patrol(self, period_us: float) -> Process[None]:
        while True:
            next_us = self.env.now + period_us
            for block in chain(self.mapping.closed, filter(None, [self.mapping.open])):
                if block.opened_us + period_us > self.env.now:
                    next_us = block.opened_us + period_us
                    break
                self._schedule(block, "refresh_moves")
            yield self.env.timeout(next_us - self.env.now)

    def _victim(self) -> Block | None:
        """None if emptying no block would gain a page, or its pages would have nowhere to go."""
        emptiest = min(self.mapping.closed, key=attrgetter("valid"), default=None)
        if emptiest is None or emptiest.valid >= min(self.mapping.block_pages, self.mapping.free_pages + 1):
            return None
        oldest = next(iter(self.mapping.closed))
        return (
            oldest if self.device.cleaning == "fifo" and oldest.valid <= self.mapping.free_pages else emptiest
        )

    def _level(self, erased: Block) -> None:
        """Data that never changes would keep its blocks young for ever."""
        if erased.erases >= self.device.wear_gap_cycles and self.mapping.closed:
            youngest = min(self.mapping.closed, key=attrgetter("erases"))
            if erased.erases - youngest.erases >= self.device.wear_gap_cycles:
                self._schedule(youngest, "levelling_moves")

    def _empty(self, block: Block, counter: str) -> Process[None]:
        if block is self.mapping.open:
            self.mapping.close()
        for page, owner in enumerate(self.mapping.owners(block)):
            if self.mapping.locate(owner) == (block, page):
                yield from self._move(owner, block, page, counter)
        last_cycle = self.device.pe_cycles + block.erases + 1 >= (self.device.retire_at_cycles or math.inf)
        yield from self.bank.drain(block)
        if last_cycle or block.failures >= self._most_failures:
            self.mapping.retire(block)
        else:
            yield from self.bank.die.erase()
            self.mapping.free(block)
            self.bank.counters.erased_blocks += 1
        self._due.pop(block, None)
        if self._room and self.mapping.free_pages > self._reserve:
            self._room.succeed()
            self._room = None

    def _move(self, owner: int, block: Block, page: int, counter: str) -> Process[None]:
        bank, count = self.bank, self.bank.reader.sectors_per_page
        content, _ = yield from bank.read(block, page, range(count), self.device.page_bytes)
        # The host may have written or trimmed the page meanwhile.
        if self.mapping.locate(owner) != (block, page):
            return
        if not self.mapping.free_pages:
            raise self._out_of_room()
        bank.counters.sectors_lost_in_moves += count_lost(content) - count_lost(bank.content(block, page))
        vars(bank.counters)[counter] += 1
        yield from bank.append(owner, content, noise_key(bank.key(block, page)))

    def _out_of_room(self) -> OutOfRoom:
        if retired := len(self.mapping.retired):
            return OutOfRoom(
                "worn out",
                f"die {self.bank.number} has retired {retired:,} of its {self.device.blocks_per_die:,} "
                "blocks and has no room left. To go further, raise `device.spare_percent` or retire blocks "
                "later.",
            )
        return OutOfRoom(
            "full",
            f"die {self.bank.number} has no stale pages to collect and no free ones beyond its reserve. "
            "Raise `device.spare_percent` or `device.blocks_per_die`.",
        )
