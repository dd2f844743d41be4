"""Handing whole devices to a pool, and keeping what comes back."""

from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import numpy as np

from unerase.simulator.running.drives import Drive, Facts
from unerase.simulator.running.pools import Pool
from unerase.simulator.running.series import Series
from unerase.simulator.running.store import RECORD, Outcomes, Store
from unerase.simulator.running.watch import PluginFault
from unerase.simulator.workload.requests import SERVED, Chunk, Operation, unpack


def run_drives(
    series: list[list[Series]],
    store: Store,
    faults: dict[str, PluginFault],
    pool: Pool,
    on_progress: Callable[[], None],
) -> None:
    """A device's state is not saved, so one that was interrupted starts again."""
    waiting = (
        one
        for rivals in series
        for one in rivals
        if not one.stopped and f"decoder {one.label!r}" not in faults
    )
    running: dict[Future[Any], Series] = {}
    while True:
        room = pool.size()
        while len(running) < room and (one := next(waiting, None)):
            running[pool.submit(Drive(one.point, one.decoder, one.label))] = one
        if not running:
            return
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            try:
                _save(running.pop(future), store, *future.result())
            except PluginFault as fault:
                faults.setdefault(fault.culprit, fault)
                if not fault.culprit.startswith("decoder "):
                    return
        on_progress()


def saved_facts(store: Store, series: Series) -> Facts | None:
    saved = store.extra(series.key, "drive")
    return None if saved is None else Facts(**saved["facts"])


def saved_requests(store: Store, series: Series) -> Iterator[Chunk]:
    saved = store.extra(series.key, "drive")
    for number in range(saved["chunks"] if saved else 0):
        yield unpack(store.extra(series.key, f"requests {number}"), SERVED)


def catch_up_drive(series: Series, store: Store) -> None:
    if saved := store.extra(series.key, "drive"):
        series.trials, series.failures, series.stopped = (
            saved["trials"],
            saved["failures"],
            saved["facts"]["stopped"],
        )


def measured(chunk: Chunk, facts: Facts, operation: Operation) -> Chunk:
    """The requests of one kind that came after the warm-up."""
    chosen: Chunk = chunk[(chunk["operation"] == operation) & (chunk["request"] >= facts.warmup_requests)]
    return chosen


def _save(series: Series, store: Store, chunks: list[bytes], facts: Facts) -> None:
    """Each read is also saved as a trial, so that it is counted and compared like one."""
    trials = failures = 0
    for number, packed in enumerate(chunks):
        store.put_extra(series.key, f"requests {number}", packed)
        if (reads := measured(unpack(packed, SERVED), facts, Operation.READ)).size:
            store.add(series.key, trials, Outcomes(_as_trials(reads), 0.0))
            trials, failures = trials + reads.size, failures + int(reads["wrong"].sum())
    # This goes last, because it says that the rest is there.
    saved = {"chunks": len(chunks), "trials": trials, "failures": failures, "facts": facts._asdict()}
    store.put_extra(series.key, "drive", saved)
    catch_up_drive(series, store)


def _as_trials(reads: Chunk) -> Chunk:
    records = np.zeros(reads.size, RECORD)
    for name in ("status", "stage", "wrong", "text_bits", "bad_text_bits", "latency_us"):
        records[name] = reads[name]
    for name in ("erased", "flipped"):
        records[f"{name}_share"] = reads[f"{name}_bits"] / np.maximum(reads["sensed_bits"], 1)
    return records
