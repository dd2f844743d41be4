"""Latency against MQSim and queueing theory, and write amplification against its analytic values."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq

READ_US = 0.29 + 75 + 8192 * 0.003
WRITES = {"read_percent": 0, "closed_loop": True, "queue_depth": 1}


def idle():
    return [(1_000_000 * (i + 1), i) for i in range(1000)]


def burst():
    return [(10_000_000 * (i // 8 + 1) + 1000 * (i % 8), i) for i in range(1000)]


def scattered():
    state, time, requests = 1, 1_000_000, []
    for _ in range(200_000):
        state = (1103515245 * state + 12345) % 2**31
        time += 1000 + (state >> 8) % 250_000
        state = (1103515245 * state + 12345) % 2**31
        requests.append((time, (state >> 8) % 8192))
    return requests


@pytest.mark.parametrize(
    ("channels", "dies", "requests", "mqsim_us"),
    [(1, 1, idle, 99), (1, 1, burst, 445), (1, 1, scattered, 169), (4, 1, burst, 147), (1, 4, burst, 220)],
)
def test_mean_latency_is_mqsims(timing, tmp_path, channels, dies, requests, mqsim_us):
    lines = [f"{time} 0 {16 * page} 16 1\n" for time, page in requests()]
    (trace := tmp_path / "reads.trace").write_text("".join(lines))
    timing(tmp_path, device={"channels": channels, "dies_per_channel": dies}, workload={"trace": trace})
    latencies = pd.read_csv(tmp_path / "requests.csv")["latency_us"]
    assert len(latencies) == len(lines)
    # MQSim truncates to whole microseconds.
    assert int(latencies.mean()) == mqsim_us


def test_one_die_under_poisson_reads_is_an_md1_queue(timing):
    (row,) = timing(workload={"read_percent": 100, "requests": 40_000, "requests_per_s": 5000})
    load = 5000e-6 * READ_US
    assert row["mean_latency_us"] == pytest.approx(READ_US * (1 + load / (2 * (1 - load))), rel=0.02)


def test_percentiles_are_those_of_the_reads_in_requests_csv(timing, tmp_path):
    results = timing(tmp_path, workload={"requests": 3000, "warmup_requests": 1000})
    requests = pd.read_csv(tmp_path / "requests.csv")
    reads = np.sort(requests.query("operation == 'read' and request >= 1000")["latency_us"])
    assert list(requests["request"]) == list(range(3000)) and results.rows[0]["trials"] == reads.size
    for name, share in [("p50", 0.5), ("p99", 0.99), ("p999", 0.999)]:
        assert results.rows[0][f"latency_{name}_us"] == reads[int(np.ceil(share * reads.size)) - 1]
    assert results.devices[0]["read_latency"][-1] == [1, reads[-1]]


def test_each_kind_of_request_takes_its_own_time(timing, tmp_path):
    actions = [
        "write 0 8192",
        "read 0 4096",
        "read 0 16384",
        "write 512 512",
        "trim 0 12288",
        "read 0 512",
        "read 8192 8192",
    ]
    lines = [f"{10_000 * at} disk {action}" for at, action in enumerate(actions)]
    (trace := tmp_path / "fio.log").write_text("\n".join(["fio version 3 iolog", *lines]))
    (row,) = timing(tmp_path, workload={"trace": trace})
    requests, write_us = pd.read_csv(tmp_path / "requests.csv"), READ_US - 75 + 750
    expected = [write_us, READ_US - 12.288, 2 * READ_US, READ_US + write_us, 0, 0, READ_US]
    assert list(requests["latency_us"]) == pytest.approx(expected)
    assert requests["status"][5] == "empty" and (row["share_empty"], row["share_code"]) == (0.25, 0.75)


def test_waiting_for_a_place_in_the_queue_counts_as_latency(timing):
    flood = {"read_percent": 100, "requests": 100, "queue_depth": 4}
    (timed,) = timing(workload=flood | {"requests_per_s": 1e12})
    (closed,) = timing(workload=flood | {"closed_loop": True})
    assert timed["latency_p999_us"] == pytest.approx(100 * READ_US)
    assert closed["latency_p999_us"] == pytest.approx(4 * READ_US)


def oldest_first(ratio):
    """Write amplification when the oldest block is cleaned, for this ratio of physical to logical pages."""
    return 1 / (1 - brentq(lambda valid: valid - np.exp(-ratio * (1 - valid)), 0, 1 - 1e-6))


@pytest.mark.parametrize(("cleaning", "spare"), [("fifo", 25), ("greedy", 25), ("greedy", 12.5)])
def test_write_amplification_under_uniform_writes_is_the_analytic_value(timing, cleaning, spare):
    blocks, pages = 512, 16
    device = {
        "blocks_per_die": blocks,
        "pages_per_block": pages,
        "spare_percent": spare,
        "cleaning": cleaning,
    }
    (row,) = timing(device=device, workload=WRITES | {"requests": 36_000, "warmup_requests": 16_000})
    # About two blocks are free at any time, and so take no part.
    ratio = (blocks - 2) / (blocks * (1 - spare / 100))
    # Desnoyers's correction: greedy cleaning gains half a page a block.
    gain = 1 + 1 / (2 * pages) if cleaning == "greedy" else 1
    assert row["write_amplification"] == pytest.approx(oldest_first(ratio * gain) / gain, rel=0.05)


def test_sequential_writes_are_not_amplified_and_give_no_read_rates(timing):
    (row,) = timing(small=True, workload=WRITES | {"pattern": "sequential", "requests": 3000})
    assert row["write_amplification"] == 1 and row["erased_blocks"] > 150
    assert (row["trials"], row["failure_rate"], row["uncorrectable_high"], row["latency_p50_us"]) == (
        0,
        None,
        None,
        None,
    )


@pytest.mark.parametrize("depth", [1, 64])
def test_wear_levelling_moves_cold_data_even_under_a_flood(timing, depth):
    hot = WRITES | {"span_percent": 10, "requests": 12_000, "queue_depth": depth}
    results = timing(small=True, device={"wear_gap_cycles": [5, 10**6]}, workload=hot)
    levelled, left = results
    assert left["erases_min"] == 0 == left["levelling_moves"] and left["erases_max"] > 50
    assert levelled["erases_max"] - levelled["erases_min"] <= 10 and levelled["levelling_moves"] > 0
    erases, blocks = np.array(results.devices[0]["erase_counts"]).T
    assert blocks.sum() == 32 and erases @ blocks == levelled["erased_blocks"]


def test_refresh_rewrites_all_data_once_a_period(timing):
    idle_year = {"read_percent": 100, "requests": 50, "requests_per_s": 2e-6}
    (row,) = timing(small=True, device={"refresh_days": 10}, workload=idle_year)
    assert row["refresh_moves"] == pytest.approx(384 * row["simulated_s"] / 864_000, abs=384)
    assert row["refresh_moves"] > 5000
