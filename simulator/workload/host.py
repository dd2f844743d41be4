"""The host: it issues requests when they are due, and notes what became of them."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from unerase.simulator.device.bank import Counters
from unerase.simulator.device.controller import Controller
from unerase.simulator.device.flash import Process
from unerase.simulator.device.lock import Lock
from unerase.simulator.device.pages import Outcome, Reading
from unerase.simulator.workload.requests import CHUNK, SERVED, Chunk, Operation, pack
from unerase.simulator.workload.settings import Workload
from unerase.text.errors import InputError

# The pages of a large request are served this many at a time, which bounds memory.
_WINDOW = 256
_NOTHING_READ = Outcome()
_READ, _WRITE = int(Operation.READ), int(Operation.WRITE)


class Host:
    def __init__(self, controller: Controller, workload: Workload) -> None:
        self.controller, self.workload, self.env = controller, workload, controller.env
        self.fault = ""
        """Why the requests ran out early, if they did."""
        self._page_bytes, self._host_pages = controller.device.page_bytes, controller.device.host_pages
        self._sectors = len(controller.whole_page)
        self._places = Lock(self.env, workload.queue_depth)
        self._early: dict[int, tuple[Any, ...]] = {}  # served before a request that came earlier
        self._rows: list[tuple[Any, ...]] = []
        self._packed: list[bytes] = []
        self._next = 0

    def issue(self, chunks: Iterable[Chunk]) -> Process[None]:
        """Ends when every request has been served."""
        env, closed_loop, warmup = self.env, self.workload.closed_loop, self.workload.warmup_requests
        for number, (arrival_us, operation, offset, size, _) in enumerate(self._until_fault(chunks)):
            if not closed_loop and (wait_us := arrival_us - env.now) > 0:
                yield env.timeout(wait_us)
            if turn := self._places.take():
                yield turn
            if warmup and number == warmup:
                vars(self.controller.counters).update(vars(Counters()))
            env.process(self._serve(number, env.now if closed_loop else arrival_us, operation, offset, size))
        for _ in range(self.workload.queue_depth):
            if turn := self._places.take():
                yield turn

    def served(self) -> list[bytes]:
        """Packed chunks of SERVED, in order of arrival, of all the requests that have been served."""
        rows = self._rows + sorted(self._early.values())
        return self._packed + [
            pack(np.array(rows[at : at + CHUNK], SERVED)) for at in range(0, len(rows), CHUNK)
        ]

    def _until_fault(self, chunks: Iterable[Chunk]) -> Iterator[tuple[float, int, int, int, int]]:
        try:
            for chunk in chunks:
                yield from chunk.tolist()
        except InputError as error:
            self.fault = str(error)

    def _serve(self, number: int, arrival_us: float, operation: int, offset: int, size: int) -> Process[None]:
        first, start = divmod(offset, self._page_bytes)
        if start + size <= self._page_bytes:
            reading = yield from self._on_page(number, operation, first, start, start + size)
            outcome = reading.outcome if reading else _NOTHING_READ
        else:
            outcome = yield from self._on_pages(number, operation, offset, offset + size)
        self._places.release()
        self._early[number] = (
            number,
            arrival_us,
            operation,
            offset,
            size,
            self.env.now - arrival_us,
            *outcome,
        )
        while row := self._early.pop(self._next, None):
            self._rows.append(row)
            self._next += 1
            if len(self._rows) == CHUNK:
                self._packed.append(pack(np.array(self._rows, SERVED)))
                self._rows = []

    def _on_pages(self, number: int, operation: int, start: int, end: int) -> Process[Outcome]:
        size, outcome = self._page_bytes, _NOTHING_READ
        parts = (
            self._on_page(
                number, operation, at // size % self._host_pages, max(start - at, 0), min(end - at, size)
            )
            for at in range(start - start % size, end, size)
        )
        while window := [self.env.process(part) for part in itertools.islice(parts, _WINDOW)]:
            readings = yield self.env.all_of(window)
            outcome = Outcome.together(
                [outcome, *(reading.outcome for reading in readings.values() if reading)]
            )
        return outcome

    def _on_page(
        self, number: int, operation: int, page: int, start: int, end: int
    ) -> Process[Reading | None]:
        """`start` and `end` are bytes within the page."""
        wanted = range(start * self._sectors // self._page_bytes, -(-end * self._sectors // self._page_bytes))
        if operation == _READ:
            return self.controller.read(page, wanted, end - start)
        if operation == _WRITE:
            return self.controller.write(page, wanted, (page + number + 1) * self._sectors)
        return self.controller.trim(page) if end - start == self._page_bytes else _leave_alone()


def _leave_alone() -> Process[None]:
    """A trim of part of a page does nothing."""
    yield from ()
