"""What a run with a workload adds to the results."""

from itertools import zip_longest

import numpy as np

from unerase.simulator.recovery.layering import Stage, Status
from unerase.simulator.results.results import Results, Row
from unerase.simulator.results.statistics import exact_interval
from unerase.simulator.running.drive_runs import measured, saved_facts, saved_requests
from unerase.simulator.running.drives import BAD_INPUT, Facts
from unerase.simulator.running.series import Series
from unerase.simulator.running.store import Store
from unerase.simulator.scenario.sweep import Point
from unerase.simulator.workload.requests import Operation, is_empty
from unerase.text.bits import Floats

_PERCENTILES = {"p50": 0.5, "p99": 0.99, "p999": 0.999}
_CURVE_POINTS = 120
_REPEATED_READS = (
    "In a workload a trial is a read request, which fails if any of its sectors does. A page that is read "
    "twice meets the same damage twice, so intervals and paired tests are too narrow if pages are often "
    "read again."
)


def add_drive(results: Results, row: Row, point: Point, series: Series, store: Store) -> list[str]:
    """Complete the row, add the device's curves and any problem to `results`, and return notes."""
    facts = saved_facts(store, series)
    assert facts is not None
    requests = empty = uncorrectable = 0
    read_parts, write_parts = [np.zeros(0)], [np.zeros(0)]
    for chunk in saved_requests(store, series):
        reads = measured(chunk, facts, Operation.READ)
        requests += chunk.size
        empty += int(is_empty(reads).sum())
        uncorrectable += int((reads["status"] != Status.VERIFIED).sum())
        read_parts.append(reads["latency_us"].copy())
        write_parts.append(measured(chunk, facts, Operation.WRITE)["latency_us"].copy())
    read_us, write_us = np.concatenate(read_parts), np.concatenate(write_parts)
    row["by_code"] -= empty
    row["seconds"] = round(facts.seconds, 6)
    row["requests"], row["simulated_s"] = requests, round(facts.simulated_s, 6)
    row |= _outcomes(row, empty, uncorrectable)
    for prefix, latencies in (("latency", read_us), ("write_latency", write_us)):
        quantiles = _quantiles(latencies, np.array(list(_PERCENTILES.values())))
        row |= {f"{prefix}_{name}_us": value for name, value in zip_longest(_PERCENTILES, quantiles)}
    row |= _wear(facts)
    # Evenly spread over the body, and ever closer together towards the slowest read.
    shares = np.union1d(np.arange(1, 21) / 20, 1 - np.geomspace(1, 1 / max(read_us.size, 1), _CURVE_POINTS))
    curve = [list(pair) for pair in zip(shares.tolist(), _quantiles(read_us, shares), strict=False)]
    results.devices.append(
        {
            "point": point.values,
            "decoder": series.label,
            "read_latency": curve,
            "erase_counts": facts.erase_counts,
        }
    )
    if facts.problem and (problem := _problem(facts, point, series, requests)) not in results.problems:
        results.problems.append(problem)
    return facts.caveats + ([] if point.setup.channel.noiseless else [_REPEATED_READS])


def _outcomes(row: Row, empty: int, uncorrectable: int) -> Row:
    reads = row["trials"]
    ends = {"empty": empty} | {
        stage.name.lower(): row.get(f"by_{stage.name.lower()}", uncorrectable) for stage in Stage
    }
    low, high = map(float, exact_interval(uncorrectable, reads))
    rates = {
        "uncorrectable_rate": uncorrectable / max(reads, 1),
        "uncorrectable_low": low,
        "uncorrectable_high": high,
    }
    rates |= {f"share_{end}": count / max(reads, 1) for end, count in ends.items()}
    return {"uncorrectable": uncorrectable, **(rates if reads else dict.fromkeys(rates))}


def _quantiles(latencies: Floats, shares: Floats) -> list[float]:
    """Each is a latency that some request really had."""
    if not latencies.size:
        return []
    return [round(float(value), 3) for value in np.quantile(latencies, shares, method="inverted_cdf")]


def _wear(facts: Facts) -> Row:
    erases, blocks = np.array(facts.erase_counts).T
    mean, writes = float(np.average(erases, weights=blocks)), facts.counters["host_writes"]
    return {
        "write_amplification": round(facts.counters["programs"] / writes, 4) if writes else None,
        "erases_min": int(erases[0]),
        "erases_mean": round(mean, 3),
        "erases_max": int(erases[-1]),
        "erases_deviation": round(float(np.average((erases - mean) ** 2, weights=blocks) ** 0.5), 3),
        "retired_blocks": facts.retired_blocks,
        **facts.counters,
    }


def _problem(facts: Facts, point: Point, series: Series, requests: int) -> str:
    if facts.stopped == BAD_INPUT:
        return facts.problem
    where = ", ".join(
        [f"decoder {series.label!r}", *(f"{key} = {value:g}" for key, value in point.values.items())]
    )
    return f"The device is {facts.stopped} after {requests:,} requests ({where}): {facts.problem}"
