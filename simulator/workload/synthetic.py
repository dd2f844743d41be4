"""Sequential, uniform and Zipf mixes of requests."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from unerase.simulator.device.noise import noise_key, scattering_stride
from unerase.simulator.device.settings import Device
from unerase.simulator.workload.requests import CHUNK, REQUEST, Chunk, Operation
from unerase.simulator.workload.settings import Workload
from unerase.text.bits import Floats


def count_slots(workload: Workload, device: Device) -> int:
    """How many addresses a request can go to."""
    return int(device.capacity_bytes * workload.span_percent / 100) // (
        workload.request_bytes or device.page_bytes
    )


def generate(workload: Workload, device: Device, seed: int) -> Iterator[Chunk]:
    """Times, operations and addresses each have their own stream, so sweeping one leaves the others alone."""
    times, operations, addresses = (
        np.random.default_rng(noise_key(seed, "workload", part)) for part in range(3)
    )
    size, slots, now_us = workload.request_bytes or device.page_bytes, count_slots(workload, device), 0.0
    stride = scattering_stride(slots)
    for start in range(0, workload.most_requests, CHUNK):
        chunk = np.zeros(CHUNK, REQUEST)
        chunk["arrival_us"] = now_us + times.exponential(1e6 / workload.requests_per_s, CHUNK).cumsum()
        now_us = chunk["arrival_us"][-1]
        draws = 100 * operations.random(CHUNK)
        chunk["operation"] = np.select(
            [draws < workload.read_percent, draws >= 100 - workload.trim_percent],
            [Operation.READ, Operation.TRIM],
            Operation.WRITE,
        )
        if workload.pattern == "sequential":
            chosen = np.arange(start, start + CHUNK) % slots
        elif workload.pattern == "uniform":
            chosen = addresses.integers(slots, size=CHUNK)
        else:
            # Popular addresses are scattered over the span. Python's integers cannot overflow.
            chosen = (
                zipf_ranks(addresses, slots, workload.zipf_exponent, CHUNK).astype(object) * stride % slots
            )
        chunk["offset"], chunk["size"] = chosen * size, size
        yield chunk[: workload.most_requests - start]


def zipf_ranks(rng: np.random.Generator, ranks: int, exponent: float, count: int) -> NDArray[np.int64]:
    """Exact, from 0, with no table: Hörmann and Derflinger's rejection-inversion."""
    power = 1 - exponent

    def area(rank: Floats | float) -> Floats:
        return np.asarray(np.expm1(power * np.log(rank)) / power if power else np.log(rank))

    drawn = np.zeros(0, np.int64)
    while drawn.size < count:
        areas = rng.uniform(area(1.5) - 1, area(ranks + 0.5), count)
        rank = np.exp(np.log1p(power * areas) / power if power else areas).round().clip(1, ranks)
        drawn = np.append(drawn, rank[areas >= area(rank + 0.5) - rank**-exponent].astype(np.int64))
    return drawn[:count] - 1
