from concurrent.futures import Future
from contextlib import contextmanager

import pytest

from unerase.simulator.running import runner
from unerase.simulator.running.pools import Pool
from unerase.simulator.running.watch import Watch
from unerase.simulator.scenario.scenario import Scenario

SMALL = {"blocks_per_die": 32, "pages_per_block": 16, "spare_percent": 25}


@pytest.fixture
def tasks():
    """Those that `timing` has handed to its pool."""
    return []


@pytest.fixture
def timing(monkeypatch, tasks):
    """Runs `timing` with other keys, in this process and without the report, both of which take seconds."""

    @contextmanager
    def pool(job, *_):
        def submit(task):
            tasks.append(task)
            answer = Future()
            answer.set_result(job.work(task, Watch()))
            return answer

        yield Pool(submit, lambda: 1)

    monkeypatch.setattr(runner, "local_pool", pool)
    monkeypatch.setattr(runner, "write_report", lambda *_: None)

    def run(out=None, *, small=False, device=(), workload=(), **top):
        keys = {f"device.{key}": value for key, value in ((SMALL if small else {}) | dict(device)).items()}
        keys |= {f"workload.{key}": value for key, value in dict(workload).items()}
        return runner.run(Scenario.load("timing", keys | top), out)

    return run
