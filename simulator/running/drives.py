"""One whole device, with one decoder, serving a workload from start to finish."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import NamedTuple

import simpy

from unerase.simulator.device.caretaker import OutOfRoom
from unerase.simulator.device.controller import Controller
from unerase.simulator.running.page_reader import DEVICE, PageReader
from unerase.simulator.running.stock import Stock
from unerase.simulator.running.watch import Watch
from unerase.simulator.scenario.setup import Setup
from unerase.simulator.workload.host import Host
from unerase.simulator.workload.requests import Chunk
from unerase.simulator.workload.synthetic import generate
from unerase.simulator.workload.trace import Trace

FINISHED, BAD_INPUT = "requests", "bad input"


class Drive(NamedTuple):
    point: int
    decoder: int
    label: str


class Facts(NamedTuple):
    """What the requests do not show."""

    stopped: str
    problem: str
    warmup_requests: int
    seconds: float
    simulated_s: float
    counters: dict[str, int]
    erase_counts: list[list[int]]
    retired_blocks: int
    caveats: list[str]


def drive(
    task: Drive, setup: Setup, stock: Stock, trace: Trace | None, watch: Watch
) -> tuple[list[bytes], Facts]:
    """The served requests in packed chunks, even if the device or the trace gave out early."""
    workload, device = setup.workload, setup.device
    assert workload is not None
    env, wear = simpy.Environment(), setup.wear()
    reader = PageReader(env, setup, task.decoder, task.label, stock, watch)
    controller = Controller(env, device, wear, reader)
    host = Host(controller, workload)
    requests = generate(workload, device, setup.seed) if trace is None else trace.replay(workload, device)
    try:
        env.run(env.process(host.issue(_pulsing(requests, watch))))
        stopped, problem = BAD_INPUT if host.fault else FINISHED, host.fault
    except OutOfRoom as error:
        stopped, problem = error.args
    mappings = [bank.mapping for bank in controller.banks]
    erases = Counter(block.erases for mapping in mappings for block in mapping.blocks)
    return host.served(), Facts(
        stopped=stopped,
        problem=problem,
        warmup_requests=workload.warmup_requests,
        seconds=reader.seconds,
        simulated_s=env.now / 1e6,
        counters=asdict(controller.counters),
        erase_counts=sorted(map(list, erases.items())),
        retired_blocks=sum(len(mapping.retired) for mapping in mappings),
        caveats=setup.channel.caveats(wear.start) + setup.channel.caveats(reader.harshest),
    )


def _pulsing(chunks: Iterator[Chunk], watch: Watch) -> Iterator[Chunk]:
    """A long stretch of writes reads nothing, but is no hang."""
    for chunk in chunks:
        watch.pulse(DEVICE)
        yield chunk
