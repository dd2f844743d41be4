"""The parent's end of a worker process. Plug-ins run there, so that a crash or a hang costs only them."""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import IO, Any

from unerase.simulator.running.watch import PluginFault

# Starting up and compiling are slow on a busy machine, and are no plug-in's fault.
_PATIENCE_S = 900
_PLUGINS = ("decoder ", "channel ", "code ")
# Each worker has one core.
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}


class _Died(PluginFault):
    pass


class Sandbox:
    """Runs `job.work(task, watch)` in a process of its own, which is started again if it is lost."""

    def __init__(
        self, packed_job: bytes, timeout_s: float, on_compile: Callable[[], None] = lambda: None
    ) -> None:
        self._packed_job, self._timeout_s, self._on_compile = packed_job, timeout_s, on_compile
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._hung: dict[str, PluginFault] = {}

    def run(self, task: object) -> Any:
        try:
            return self._attempt(task)
        except _Died:
            # The first death may have come from outside, as when memory runs short.
            return self._attempt(task)

    def has_hung(self, who: str) -> bool:
        return who in self._hung

    def close(self) -> None:
        """May be called from another thread, to stop the task in hand."""
        self._closed = True
        self._stop()

    def _attempt(self, task: object) -> Any:
        if self._closed:
            raise PluginFault("the worker", "it was stopped")
        process = self._process or self._start()
        self._send(process, pickle.dumps(task))
        who, patience = "the worker", float(_PATIENCE_S)
        while True:
            try:
                kind, content = self._messages.get(timeout=patience)
            except queue.Empty:
                self._stop()
                problem = f"it hangs: no answer in {patience:g} s. If it is only slow, raise `timeout_s`"
                raise self._hung.setdefault(who, PluginFault(who, problem)) from None
            if kind == "pulse" and content in self._hung:
                # A task that was queued before the hang was known must not cost another wait.
                self._stop()
                raise self._hung[content]
            if kind == "pulse":
                who, patience = content, self._timeout_s if content.startswith(_PLUGINS) else _PATIENCE_S
            elif kind == "compiling":
                patience = _PATIENCE_S
                self._on_compile()
            elif kind == "result":
                return content
            elif kind == "error":
                raise content
            else:
                # Its pipe closes a moment before it exits, and a kill in between would hide the status.
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(1)
                self._stop()
                raise _Died(who, f"it killed its process (exit status {process.returncode})")

    def _start(self) -> "subprocess.Popen[bytes]":
        command = [sys.executable, "-P", "-m", "unerase.simulator.running.worker"]
        # Its own session keeps Ctrl-C for the parent, which then saves the work and stops the workers.
        self._process = process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True,
            env=_ONE_THREAD | os.environ,
        )  # fmt: skip
        self._messages: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        threading.Thread(target=_relay, args=(process.stdout, self._messages), daemon=True).start()
        self._send(process, pickle.dumps(sys.path))
        self._send(process, self._packed_job)
        if self._closed:
            self._stop()
        return process

    def _send(self, process: "subprocess.Popen[bytes]", message: bytes) -> None:
        assert process.stdin is not None
        # A worker that is gone is noticed where its answer is awaited.
        with contextlib.suppress(OSError, ValueError):
            pickle.dump(message, process.stdin)
            process.stdin.flush()

    def _stop(self) -> None:
        process, self._process = self._process, None
        if process is not None and process.stdin is not None:
            process.kill()
            process.wait()
            with contextlib.suppress(OSError):
                process.stdin.close()


def _relay(answers: IO[bytes], messages: "queue.SimpleQueue[tuple[str, Any]]") -> None:
    with answers, contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            messages.put(pickle.load(answers))
    messages.put(("gone", None))
