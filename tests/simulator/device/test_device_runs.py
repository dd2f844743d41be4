"""How runs with a workload end, resume and refuse."""

import subprocess
import sys

import pandas as pd
import pytest

from unerase.plugins import Decoder
from unerase.simulator.running import runner
from unerase.simulator.scenario.scenario import Scenario, bundled_scenarios
from unerase.text.errors import InputError

GOOD_LINES = "".join(f"{1_000_000 * at} 0 {16 * (at % 300)} 16 1\n" for at in range(2500))
WRITES = {"read_percent": 30, "requests": 50_000}


def command(folder, *assignments):
    sets = [part for assignment in assignments for part in ("--set", assignment)]
    arguments = [sys.executable, "-m", "unerase", "run", "timing", "--out", "out", "--workers", "1", *sets]
    done = subprocess.run(arguments, cwd=folder, capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr
    return done.returncode, " ".join((done.stdout + done.stderr).split())


def test_a_malformed_line_deep_in_a_trace_exits_2_and_keeps_the_results(tmp_path):
    (tmp_path / "a.trace").write_text(GOOD_LINES + "oops\n" + GOOD_LINES)
    status, said = command(tmp_path, "workload.trace=a.trace")
    assert status == 2 and "a.trace, line 2501" in said
    assert len(pd.read_csv(tmp_path / "out/requests.csv")) == 2500
    assert list(pd.read_csv(tmp_path / "out/results.csv")["trials"]) == [2500]
    assert "line 2501" in (tmp_path / "out/report.html").read_text()


def test_a_device_that_fills_exits_1_and_keeps_the_results(tmp_path):
    geometry = [
        "device.blocks_per_die=16",
        "device.pages_per_block=8",
        "device.spare_percent=0",
        "device.fill_percent=0",
    ]
    status, said = command(tmp_path, *geometry, "workload.read_percent=0", "workload.pattern=sequential")
    assert status == 1 and "The device is full after" in said
    assert 118 <= len(pd.read_csv(tmp_path / "out/requests.csv")) <= 15 * 8


def test_a_device_wears_out_near_its_endurance_and_other_points_carry_on(timing):
    results = timing(
        small=True, device={"retire_at_cycles": [20, 10**6]}, workload=WRITES | {"requests": 8000}
    )
    worn, sound = results
    assert (worn["stopped"], sound["stopped"]) == ("worn out", "requests")
    assert worn["erases_max"] == 19 and worn["erases_mean"] > 15 and worn["retired_blocks"] > 0
    assert 0 < worn["trials"] < worn["requests"] < sound["requests"] == 8000
    (problem,) = results.problems
    assert "worn out" in problem and "retire_at_cycles = 20" in problem


def test_an_address_past_the_end_stops_there_unless_it_wraps(timing, tmp_path):
    (trace := tmp_path / "a.trace").write_text(
        GOOD_LINES + f"{10**10} 0 {16 * 383} 32 1\n{10**11} 0 {10**9} 16 0\n"
    )
    for _ in ("fresh", "resumed"):
        with pytest.raises(runner.BadTrace, match=r"line 2501.*past the end") as raised:
            timing(tmp_path, small=True, workload={"trace": trace})
        assert raised.value.results.rows[0]["requests"] == 2500
    assert timing(small=True, workload={"trace": trace, "wrap": True}).rows[0]["requests"] == 2502


def test_a_rerun_resumes_unless_the_traces_content_changed(timing, tasks, tmp_path):
    (trace := tmp_path / "a.trace").write_text(GOOD_LINES)
    first = timing(tmp_path, workload={"trace": trace})
    written = (tmp_path / "requests.csv").read_bytes()
    (tmp_path / "requests.csv").unlink()
    assert timing(tmp_path, workload={"trace": trace}).rows == first.rows and len(tasks) == 1
    assert (tmp_path / "requests.csv").read_bytes() == written
    trace.write_text(GOOD_LINES.replace(" 16 1\n", " 8 1\n"))
    assert (
        timing(tmp_path, workload={"trace": trace}).rows[0]["latency_p50_us"]
        < first.rows[0]["latency_p50_us"]
    )


def test_a_worker_needs_no_file(tmp_path):
    (trace := tmp_path / "a.trace").write_text(GOOD_LINES)
    job = runner.prepare(Scenario.load("timing", {"workload.trace": trace}))
    trace.unlink()
    assert sum(chunk.size for chunk in job.trace.replay(job.setups[0].workload, job.setups[0].device)) == 2500


def test_a_run_without_a_workload_leaves_no_stale_requests(timing, tmp_path):
    timing(tmp_path, workload={"requests": 5})
    assert (tmp_path / "requests.csv").exists()
    runner.run(Scenario(decoders=["none"], stop={"trials": 1}), tmp_path)
    assert not (tmp_path / "requests.csv").exists()


def test_a_broken_decoder_is_named_and_the_others_keep_their_rows():
    class Broken(Decoder):
        def decode(self, read):
            raise RuntimeError("no luck")

    results = runner.run(Scenario(decoders=[Broken(), "none"], workload={"requests": 5}), workers=1)
    assert [row["decoder"] for row in results] == ["none"]
    assert "decoder 'broken'" in results.problems[0] and "no luck" in results.problems[0]


@pytest.mark.parametrize("name", ["lifetime", "timing", "refresh", "busy", "pcm"])
def test_bundled_scenarios_are_valid_and_commented(name):
    assert Scenario.load(name).points and bundled_scenarios()[name].read_text().startswith("# ")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"device": {"blocks_per_die": 2}, "workload": {}}, "at least 3"),
        ({"device": {"channels": 0}, "workload": {}}, "device.channels"),
        ({"device": {"channels": 1024, "dies_per_channel": 1024}, "workload": {}}, "limits are"),
        ({"device": {"page_bytes": 1000}, "workload": {}}, "multiple of 512"),
        ({"device": {"spare_percent": 99.9999}, "workload": {}}, "no pages"),
        ({"device": {"retire_at_cycles": 5, "pe_cycles": 5}, "workload": {}}, "start retired"),
        ({"workload": {"request_bytes": 2**30}}, "does not fit"),
        ({"workload": {"read_percent": 80, "trim_percent": 30}}, "more than 100"),
        ({"workload": {"requests": 5, "warmup_requests": 5}}, "nothing to measure"),
        ({"workload": {"requests_per_s": 1e-9}, "device": {"refresh_days": 0.1}}, "refresh would rewrite"),
        ({"workload": {}, "channel": {"name": "thesis-erasure", "peb": 5}}, "spares delimiters"),
        ({"workload": {"trace": "a", "read_percent": 5}}, "`read_percent` has no effect"),
        ({"workload": {"zipf_exponent": 2}}, "`zipf_exponent` has no effect"),
        ({"workload": {"wrap": True}}, "`wrap` has no effect"),
        ({"workload": {"closed_loop": True, "requests_per_s": 5}}, "`requests_per_s` has no effect"),
        ({"workload": {}, "stop": {"trials": 5}}, "stop.trials has no effect"),
        ({"device": {"refresh_days": 5}}, "refresh_days has no effect"),
        ({"decoding": {"engines": 5}}, "engines has no effect"),
        ({"device": {"pe_cycles": [1, 2]}}, "pe_cycles has no effect"),
        ({"device": {"block_variation_percent": 5}}, "block_variation_percent has no effect"),
        ({"channel": "pcm", "device": {"retention_days": 5}}, "retention_days has no effect"),
        ({"channel": "mlc", "device": {"reads_per_page": 5}}, "reads_per_page has no effect"),
        ({"channel": "mlc", "device": {"temperature_c": 60}}, "temperature_c has no effect"),
        (
            {"channel": "mlc", "device": {"retention_days": 1, "activation_ev": 1}},
            "activation_ev has no effect",
        ),
        ({"channel": "noiseless", "decoding": {"turn_us": 5}}, "turn_us has no effect"),
        ({"decoding": {"scale": {"ngran": 2}}}, "Did you mean 'ngram'"),
    ],
)
def test_impossible_and_idle_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Scenario(**settings)
