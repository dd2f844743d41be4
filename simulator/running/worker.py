"""A worker process: it is sent a job, then tasks, and answers each with a result.

It is started as a program, not by multiprocessing, so that scripts and notebooks need no `__main__`
guard and a Dask worker, which may not fork, can own one.
"""

import os
import pickle
import queue
import sys
import threading
import time
from typing import IO, Any

from numba.core import event

from unerase.simulator.running.watch import PluginFault, Watch
from unerase.text.errors import InputError

_PULSE_INTERVAL_S = 0.1


class _Reporter(Watch, event.Listener):
    def __init__(self, answers: IO[bytes]) -> None:
        self.answers, self.who, self.told_at, self.compiling = answers, "", 0.0, 0

    def send(self, *message: object) -> None:
        self.answers.write(pickle.dumps(message))
        self.answers.flush()

    def pulse(self, who: str) -> None:
        now = time.monotonic()
        if who != self.who or now - self.told_at > _PULSE_INTERVAL_S:
            self.who, self.told_at = who, now
            self.send("pulse", who)

    def on_start(self, started: Any) -> None:
        self.loads += 1
        if started.kind == "numba:compile":
            self.compiling += 1
            if self.compiling == 1:
                self.send("compiling", None)

    def on_end(self, ended: Any) -> None:
        if ended.kind == "numba:compile":
            self.compiling -= 1
            if not self.compiling:
                self.send("pulse", self.who)


def _listen(orders: IO[bytes], inbox: "queue.SimpleQueue[bytes]") -> None:
    """Ends the process when the parent goes, even in the middle of a task."""
    try:
        while True:
            inbox.put(pickle.load(orders))
    finally:
        os._exit(0)


def main() -> None:
    # The pipes move aside, so that a plug-in that prints or reads cannot garble them.
    orders, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    inbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(orders, inbox), daemon=True).start()
    reporter = _Reporter(answers)
    for kind in ("numba:compile", "numba:compiler_lock"):
        event.register(kind, reporter)

    sys.path[:] = pickle.loads(inbox.get())
    packed_job, job = inbox.get(), None
    while True:
        task = inbox.get()
        reporter.who = ""
        try:
            if job is None:
                with reporter.blaming("loading the job"):
                    job, packed_job = pickle.loads(packed_job), b""
            reporter.send("result", job.work(pickle.loads(task), reporter))
        except (PluginFault, InputError) as error:
            reporter.send("error", error)


if __name__ == "__main__":
    main()
