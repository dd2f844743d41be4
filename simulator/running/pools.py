"""Many sandboxes at once: on this machine's cores, or on a Dask cluster's."""

import os
import queue
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import cloudpickle

from unerase.simulator.running.sandbox import Sandbox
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
    packed = cloudpickle.dumps(job)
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
        for sandbox in sandboxes:
            sandbox.close()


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
    run_id = uuid.uuid4().hex
    with client:
        with warnings.catch_warnings():
            # Scattered data would be lost with its worker; a task's result can be made again.
            warnings.filterwarnings("ignore", "Sending large graph")
            packed = client.submit(bytes, cloudpickle.dumps(job), key=f"job-{run_id}")
        executor = client.get_executor(pure=False)
        try:
            yield Pool(
                lambda task: executor.submit(_run_on_dask, run_id, packed, timeout_s, _Opaque(task)),
                lambda: max(1, sum(client.nthreads().values())),
            )
        finally:
            executor.shutdown(wait=False)
            client.run(_close_on_dask, run_id, on_error="ignore")


class _Opaque:
    """Dask looks inside tuples for work of its own."""

    def __init__(self, task: object) -> None:
        self.task = task


# A Dask worker calls plain functions, so its sandboxes have nowhere else to live.
_dask_sandboxes: dict[tuple[str, int], Sandbox] = {}


def _run_on_dask(run_id: str, packed: bytes, timeout_s: float, opaque: _Opaque) -> Any:
    return _dask_sandboxes.setdefault((run_id, threading.get_ident()), Sandbox(packed, timeout_s)).run(
        opaque.task
    )


def _close_on_dask(run_id: str) -> None:
    for key in [key for key in _dask_sandboxes if key[0] == run_id]:
        _dask_sandboxes.pop(key).close()
