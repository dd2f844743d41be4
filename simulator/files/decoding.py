"""From an image back to a file, as a stream and on every core."""

import itertools
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack

import numpy as np

from unerase.plugins import Decoder
from unerase.simulator.files.image import ImageReader
from unerase.simulator.files.repairing import Repaired, Repairer, Task
from unerase.simulator.recovery.layering import Status
from unerase.simulator.running.pools import Pool, local_pool
from unerase.simulator.running.progress import Progress
from unerase.simulator.running.watch import Watch
from unerase.text.bits import ERASED
from unerase.text.errors import InputError
from unerase.text.model.model import Model

# Memory holds one window of sectors, whatever the file's size.
_WINDOW = 1024
_MOST_PASSES = 6
_MOST_FAMILIAR_BYTES = 250_000
_WORKER_START_S = 0.7
_TIMEOUT_S = 300
_TASKS_A_WORKER = 16


def repair_sectors(
    reader: ImageReader,
    decoder: Decoder,
    model: Model,
    flip_rate: float | None,
    workers: int | None,
    bar: Progress,
) -> Iterator[Repaired]:
    """Each sector in order. The result does not depend on the number of workers."""
    decoder = decoder.without_boundaries()
    if decoder.wants_boundaries():
        raise InputError(
            f"the decoder {decoder.name!r} needs word boundaries, which a real image does not have. "
            "Use `ngram` here, and compare it with the others in a scenario."
        )
    if flip_rate is not None and not 0 <= flip_rate < 0.5:
        raise InputError(
            f"the flip rate is a probability from 0 to under 0.5, not {flip_rate}. For 3%, give 0.03."
        )
    if workers is not None and workers < 1:
        raise InputError(f"the number of workers must be at least 1, not {workers}.")
    header = reader.header
    repairer = Repairer(header.code, decoder, model.using(header.huffman), flip_rate)
    lost = np.full(header.code.stored_bits, ERASED, np.uint8)
    reads = (lost if line.bits is None else line.bits for line in reader)
    with ExitStack() as stack:
        crew = _Crew(repairer, workers, stack, bar)
        familiar: list[bytes] = []
        done = 0

        def one_more() -> None:
            nonlocal done
            done += 1
            bar.update(done / max(header.sectors, 1))

        while window := [repairer.by_code(read) for read in itertools.islice(reads, _WINDOW)]:
            finished = done + len(window)
            done += sum(sector.status == Status.VERIFIED for sector in window)
            familiar = _repair_window(window, familiar, crew, one_more)
            done = finished
            bar.update(done / max(header.sectors, 1))
            yield from window


def _repair_window(
    window: list[Repaired], earlier: list[bytes], crew: "_Crew", on_verified: Callable[[], None]
) -> list[bytes]:
    """Mend the window in place. Each pass after the first knows the file's verified text, and the passes
    go on while they find more. Returns the text to learn from in the next window."""
    familiar: list[bytes] = []
    known = -1
    for number in range(_MOST_PASSES):
        failing = [index for index, sector in enumerate(window) if sector.status != Status.VERIFIED]
        verified = [sector.text for sector in window if sector.status == Status.VERIFIED]
        familiar = _spread(verified, _MOST_FAMILIAR_BYTES)
        familiar += _spread(earlier, _MOST_FAMILIAR_BYTES - sum(map(len, familiar)))
        if not failing or (number and (not familiar or len(verified) <= known * 1.02)):
            break
        known = len(verified) if number else -1
        lesson = tuple(familiar) if number else ()
        for index, sector in zip(
            failing, crew.repair([window[index] for index in failing], lesson), strict=True
        ):
            window[index] = sector
            if sector.status == Status.VERIFIED:
                on_verified()
    return familiar


def _spread(passages: list[bytes], most_bytes: int) -> list[bytes]:
    """An even sample."""
    return passages[:: 1 + sum(map(len, passages)) // most_bytes] if most_bytes > 0 else []


class _Crew:
    """Works in this process until the job has proved long enough to be worth starting workers."""

    def __init__(self, repairer: Repairer, workers: int | None, stack: ExitStack, bar: Progress) -> None:
        self._repairer, self._workers, self._stack, self._bar = repairer, workers, stack, bar
        self._seconds = 0.0
        self._pool: Pool | None = None

    def repair(self, sectors: list[Repaired], familiar: tuple[bytes, ...]) -> Iterator[Repaired]:
        at = 0
        while at < len(sectors) and (
            self._workers == 1 or self._seconds < _WORKER_START_S or len(sectors) - at < 3
        ):
            began = time.perf_counter()
            yield from self._repairer.work(Task([sectors[at]], familiar), Watch())
            self._seconds += time.perf_counter() - began
            at += 1
        if at == len(sectors):
            return
        if self._pool is None:
            fresh = Repairer(
                self._repairer.code, self._repairer.decoder, self._repairer.model, self._repairer.flip_rate
            )
            self._pool = self._stack.enter_context(
                local_pool(fresh, self._workers, _TIMEOUT_S, self._bar.compiling)
            )
        size = 1 + (len(sectors) - at) // (self._pool.size() * _TASKS_A_WORKER)
        futures = [
            self._pool.submit(Task(sectors[start : start + size], familiar))
            for start in range(at, len(sectors), size)
        ]
        for future in futures:
            yield from future.result()
