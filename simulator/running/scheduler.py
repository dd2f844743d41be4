"""Handing batches of trials to a pool until every series has stopped."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from unerase.simulator.running.pools import Pool
from unerase.simulator.running.series import Series
from unerase.simulator.running.store import LARGEST_BATCH, Store
from unerase.simulator.running.trials import Batch
from unerase.simulator.running.watch import PluginFault

_FIRST_BATCH = 2
_BATCH_SECONDS = 0.4


class Scheduler:
    """Points take turns, so that an interrupted run has something to show for each."""

    def __init__(self, series: list[list[Series]], store: Store, faults: dict[str, PluginFault]) -> None:
        self.series, self.store, self.faults = series, store, faults
        self._turns = deque(range(len(series)))
        self._batch_size = [_FIRST_BATCH] * len(series)
        self._running: dict[Future[Any], Batch] = {}

    def run(self, pool: Pool, on_progress: Callable[[], None]) -> None:
        while True:
            # One spare batch keeps workers busy while results are being saved.
            room = pool.size() + 1
            while len(self._running) < room and (batch := self._next_batch()):
                self._running[pool.submit(batch)] = batch
            if not any(self._wanted(batch) for batch in self._running.values()) and not self._turns:
                return
            for future in wait(self._running, timeout=1, return_when=FIRST_COMPLETED).done:
                batch = self._running.pop(future)
                try:
                    self._save(batch, future.result())
                except PluginFault as fault:
                    self.faults.setdefault(fault.culprit, fault)
                    if not fault.culprit.startswith("decoder "):
                        self._discard_unfinished()
                        return
                    if decoders := self._wanted(batch):
                        again = batch._replace(decoders=decoders)
                        self._running[pool.submit(again)] = again
            on_progress()

    def is_broken(self, series: Series) -> bool:
        return f"decoder {series.label!r}" in self.faults

    def _discard_unfinished(self) -> None:
        """The trials that a broken channel or code happened to survive are no fair sample."""
        for rivals in self.series:
            for series in rivals:
                if not series.stopped:
                    series.trials = series.failures = 0

    def _wanted(self, batch: Batch) -> tuple[int, ...]:
        rivals = self.series[batch.point]
        return tuple(
            index for index in batch.decoders if not (rivals[index].stopped or self.is_broken(rivals[index]))
        )

    def _next_batch(self) -> Batch | None:
        while self._turns:
            point = self._turns.popleft()
            active = [
                series
                for series in self.series[point]
                if not series.stopped and series.issued < series.most_trials and not self.is_broken(series)
            ]
            if not active:
                continue
            self._turns.append(point)
            # Decoders that are level share a batch, and so its reads. Those behind catch up first.
            start = min(series.issued for series in active)
            ahead = [series.issued for series in active if series.issued > start]
            end = min(start + self._batch_size[point], active[0].most_trials, *ahead)
            level = [series for series in active if series.issued == start]
            for series in level:
                series.issued = end
            return Batch(point, start, end - start, tuple(series.decoder for series in level))
        return None

    def _save(self, batch: Batch, results: dict[int, Any]) -> None:
        for index, (outcomes, excerpt) in results.items():
            series = self.series[batch.point][index]
            if excerpt is not None:
                self.store.put_extra(series.key, "excerpt", excerpt._asdict())
            self.store.add(series.key, batch.start, outcomes)
            series.catch_up(self.store)
        seconds = sum(outcomes.seconds for outcomes, _ in results.values())
        fitting = batch.size * _BATCH_SECONDS / max(seconds, 1e-6)
        self._batch_size[batch.point] = max(1, int(min(fitting, 4 * batch.size, LARGEST_BATCH)))
