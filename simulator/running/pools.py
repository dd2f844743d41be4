"""Many sandboxes at once: on this machine's cores, or on a Dask cluster's."""

import logging
import os
import pickle
import queue
import threading
import warnings
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import cloudpickle

from unerase.simulator.running.identity import own_source, unsendable
from unerase.simulator.running.sandbox import Sandbox
from unerase.simulator.running.watch import PluginFault
from unerase.text.errors import InputError

MOST_WORKERS = 1024
_CONNECT_TIMEOUT_S = 10


class Pool(NamedTuple):
    submit: Callable[[object], "Future[Any]"]
    size: Callable[[], int]


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_pool(
    job: object, workers: int | None, timeout_s: float, on_compile: Callable[[], None]
) -> Iterator[Pool]:
    """A worker starts only when there is a task for it."""
    size = all_cores() if workers is None else workers
    if not 1 <= size <= MOST_WORKERS:
        raise InputError(f"the number of workers must be from 1 to {MOST_WORKERS}, not {size}.")
    packed = pack(job)
    sandboxes = [Sandbox(packed, timeout_s, on_compile) for _ in range(size)]
    idle: queue.LifoQueue[Sandbox] = queue.LifoQueue()
    for sandbox in sandboxes:
        idle.put(sandbox)

    def run(task: object) -> Any:
        sandbox = idle.get()
        try:
            return sandbox.run(task)
        finally:
            idle.put(sandbox)

    threads = ThreadPoolExecutor(size)
    try:
        yield Pool(lambda task: threads.submit(run, task), lambda: size)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        _close(sandboxes)


@contextmanager
def dask_pool(job: object, scheduler: str, timeout_s: float) -> Iterator[Pool]:
    """Each thread of each Dask worker owns a sandbox. Dask repeats the tasks of a worker that is lost."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError('a scheduler needs Dask. Install it with: pip install "dask[distributed]"') from None
    try:
        client = Client(scheduler, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {scheduler}: {error}. Check the address."
        ) from None
    with client:
        if not client.nthreads():
            logging.getLogger("unerase").warning("The cluster has no workers yet. Waiting for some.")
        with warnings.catch_warnings():
            # Scattered data would be lost with its worker; a task's result can be made again.
            warnings.filterwarnings("ignore", "Sending large graph")
            crew = client.submit(_Crew, pack(job), timeout_s, own_source(), pure=False)

        threads: dict[str, int] = {}
        placed: list[tuple[str | None, Future[Any]]] = []

        def submit(task: object) -> "Future[Any]":
            answer: Future[Any] = Future()
            # Left to itself, Dask keeps tasks on the worker that already holds the crew.
            placed[:] = [(worker, earlier) for worker, earlier in placed if not earlier.done()]
            load = Counter(worker for worker, _ in placed)
            idlest = min(threads, key=lambda worker: load[worker] / threads[worker], default=None)
            placed.append((idlest, answer))
            try:
                remote = client.submit(
                    _Crew.run,
                    crew,
                    _Opaque(task),
                    pure=False,
                    workers=idlest,
                    allow_other_workers=bool(idlest),
                )
                remote.add_done_callback(lambda done: _settle(answer, done))
            except Exception as error:
                answer.set_exception(_cluster_fault(error))
            return answer

        def size() -> int:
            nonlocal threads
            # A scheduler that is gone is reported by the tasks in hand.
            with suppress(Exception):
                threads = client.nthreads()
            return max(1, sum(threads.values()))

        yield Pool(submit, size)


def pack(job: object) -> bytes:
    """The job for a `Sandbox`. Classes from a script or a notebook travel whole."""
    try:
        return bytes(cloudpickle.dumps(job))
    except (TypeError, pickle.PicklingError) as error:
        raise unsendable("a plug-in", error) from None


def _settle(answer: "Future[Any]", done: Any) -> None:
    try:
        answer.set_result(done.result())
    except (PluginFault, InputError) as error:
        answer.set_exception(error)
    except Exception as error:
        answer.set_exception(_cluster_fault(error))


def _cluster_fault(error: Exception) -> PluginFault:
    cause = str(error).strip().split("\n")[0]
    return PluginFault("the cluster", f"{type(error).__name__}: {cause} Run again to resume.")


class _Opaque:
    """Dask looks inside tuples for work of its own."""

    def __init__(self, task: object) -> None:
        self.task = task


class _Crew:
    """The sandboxes of one Dask worker. They end when Dask forgets this, even if the client was killed."""

    def __init__(self, packed_job: bytes, timeout_s: float, source: str) -> None:
        self._recipe = packed_job, timeout_s, source
        self._sandboxes: dict[int, Sandbox] = {}
        weakref.finalize(self, _close, self._sandboxes.values())

    def run(self, opaque: _Opaque) -> Any:
        packed_job, timeout_s, source = self._recipe
        if source != own_source():
            raise InputError("a Dask worker has another version of unerase. Install the same one everywhere.")
        return self._sandboxes.setdefault(threading.get_ident(), Sandbox(packed_job, timeout_s)).run(
            opaque.task
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _Crew, self._recipe


def _close(sandboxes: Iterable[Sandbox]) -> None:
    for sandbox in sandboxes:
        sandbox.close()
