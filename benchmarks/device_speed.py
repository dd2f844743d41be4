"""The simulated device's speed and memory"""

import json
import tempfile
import time
from collections.abc import Callable
from typing import Any

import simpy
from processes import launch

from unerase.simulator.running.drives import Drive
from unerase.simulator.running.runner import prepare
from unerase.simulator.running.watch import Watch
from unerase.simulator.scenario.scenario import Scenario

MQSIM_GEOMETRY = {"device.channels": 8, "device.dies_per_channel": 8}
HEALTHY = {"ecc": "ldpc", "channel": "mlc", "device.pe_cycles": 1000, "device.retention_days": 1}
ROUNDS = 7
WHOLE_RUN = """
import json, resource, sys, unerase
results = unerase.run(unerase.Scenario.load("timing", json.loads(sys.argv[1])), sys.argv[2], workers=1)
peaks = [resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
print(results.rows[0]["requests"], sum(peaks) * 1024)
"""


def bare_cycles(count: int) -> None:
    env = simpy.Environment()
    resource = simpy.Resource(env)

    def user() -> Any:
        for _ in range(count):
            with resource.request() as request:
                yield request
                yield env.timeout(1)

    env.run(env.process(user()))


def seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def simulation(overrides: dict[str, Any]) -> Callable[[], object]:
    """All that a worker does for `timing`: building the device, and making, serving and noting requests."""
    job = prepare(Scenario.load("timing", overrides))
    return lambda: job.work(Drive(0, 0, "none"), Watch())


def cycles_a_read(overrides: dict[str, Any], reads: int) -> float:
    """The two take turns, and each is taken at its best, so that a busy machine favours neither."""
    work = simulation({"workload.read_percent": 100, "workload.requests": reads, **overrides})
    rounds = [(seconds(work) / reads, seconds(lambda: bare_cycles(20_000)) / 20_000) for _ in range(ROUNDS)]
    read, cycle = map(min, zip(*rounds, strict=True))
    return read / cycle


def whole_run(requests: int) -> tuple[float, float]:
    """Wall seconds, and the peak megabytes of the main process plus those of its worker."""
    overrides = json.dumps(
        {**MQSIM_GEOMETRY, "workload.requests": requests, "workload.requests_per_s": 20_000}
    )
    with tempfile.TemporaryDirectory() as folder:
        taken, _, output = launch(["-c", WHOLE_RUN, overrides, folder])
    served, peak = map(int, output.split())
    assert served == requests
    return taken, peak / 1e6


def measure(quick: bool) -> list[dict[str, Any]]:
    requests, reads = (50_000, 300) if quick else (1_000_000, 2000)
    taken, megabytes = whole_run(requests)
    start = seconds(simulation({**MQSIM_GEOMETRY, "workload.requests": 1}))
    figures = [
        ("512 GiB device: seconds to build it, full, and serve one request", start, "under 2"),
        (f"512 GiB device: MB for {requests:,} requests, main process plus worker", megabytes, "under 500"),
        ("512 GiB device: requests a second, from start-up to report", requests / taken, ""),
        (
            "Noiseless read, in bare SimPy request-timeout-release cycles",
            cycles_a_read({}, 25 * reads),
            "at most 5",
        ),
        (
            "Healthy 8 KiB read (MLC at 1,000 cycles, 16 LDPC sectors), in such cycles",
            cycles_a_read(HEALTHY, reads),
            "at most 100",
        ),
    ]
    return [
        {"What": what, "Measured": round(value, 2) if value < 100 else round(value), "Target": target}
        for what, value, target in figures
    ]
