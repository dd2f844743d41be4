"""Page mapping in one die: where each of the host's pages is, and which blocks are free."""

import heapq
from array import array
from collections import Counter

from unerase.simulator.device.pages import Block, Content, Programmed
from unerase.simulator.device.settings import Device
from unerase.simulator.device.wear import US_PER_DAY

# What the table can say of a page. Anything higher is its place, plus _MOVED.
_UNTOUCHED, _TRIMMED, _MOVED = 0, 1, 2
# A dictionary's entry takes about this many times the memory of an array's.
_SPARSENESS = 25


class Mapping:
    """A log: pages are appended to the open block, and a page's older copy becomes stale.

    An `owner` is one of the host's pages, numbered within the die. The first `filled` of them start in the
    places with their own numbers, so that a full device of any size costs almost nothing to set up.
    """

    def __init__(self, device: Device, filled: int) -> None:
        self.block_pages, self.filled = device.pages_per_block, filled
        self._owners = device.host_pages // device.dies
        self._table: Counter[int] | array[int] = Counter()
        self.blocks = [Block(number) for number in range(device.blocks_per_die)]
        used = -(-filled // self.block_pages)
        opened_us, reads = -device.retention_days * US_PER_DAY, device.reads_per_page * self.block_pages
        for block in self.blocks[:used]:
            block.valid, block.opened_us, block.reads = self.block_pages, opened_us, reads
        if used:
            self.blocks[used - 1].valid -= used * self.block_pages - filled
        self.closed = dict.fromkeys(self.blocks[:used])
        """The blocks that take no more pages, oldest first."""
        self.open: Block | None = None
        self._free = [(0, block.number) for block in self.blocks[used:]]
        self.free_pages = len(self._free) * self.block_pages
        self.retired: list[Block] = []

    def locate(self, owner: int) -> tuple[Block, int] | None:
        entry = self._table[owner]
        if entry == _TRIMMED or (entry == _UNTOUCHED and owner >= self.filled):
            return None
        place = entry - _MOVED if entry else owner
        return self.blocks[place // self.block_pages], place % self.block_pages

    def owners(self, block: Block) -> "range | array[int]":
        """Of its pages in order, stale ones too."""
        first = block.number * self.block_pages
        if block.programmed is None:
            return range(first, min(first + self.block_pages, self.filled))
        return block.programmed.owners

    def append(self, owner: int, content: Content, key: int, now_us: float) -> None:
        self.trim(owner)
        if self.open is None:
            # The least worn block goes first.
            self.open = self.blocks[heapq.heappop(self._free)[1]]
            self.open.programmed, self.open.opened_us = Programmed(), now_us
        block, pages = self.open, self.open.programmed
        assert pages is not None
        self._table[owner] = _MOVED + block.number * self.block_pages + len(pages.owners)
        pages.owners.append(owner)
        pages.contents.append(content)
        pages.keys.append(key)
        pages.times_us.append(now_us)
        block.valid += 1
        self.free_pages -= 1
        if len(pages.owners) == self.block_pages:
            self.close()

    def trim(self, owner: int) -> None:
        if found := self.locate(owner):
            found[0].valid -= 1
            self._table[owner] = _TRIMMED
        if isinstance(self._table, Counter) and len(self._table) * _SPARSENESS > self._owners:
            sparse, self._table = self._table, array("I", [_UNTOUCHED]) * self._owners
            for touched, entry in sparse.items():
                self._table[touched] = entry

    def close(self) -> None:
        """Pages that the open block has left are wasted."""
        assert self.open is not None
        self.free_pages -= self.block_pages - len(self.owners(self.open))
        self.closed[self.open] = None
        self.open = None

    def free(self, block: Block) -> None:
        """It has been erased."""
        del self.closed[block]
        block.erases += 1
        block.reads, block.programmed = 0, Programmed()
        heapq.heappush(self._free, (block.erases, block.number))
        self.free_pages += self.block_pages

    def retire(self, block: Block) -> None:
        del self.closed[block]
        self.retired.append(block)
