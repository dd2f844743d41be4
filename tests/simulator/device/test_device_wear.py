"""Wear reaching real bits: in sector trials, and through the controller."""

import numpy as np
import pandas as pd
import pytest

from unerase.channels import Tlc
from unerase.plugins import Channel, Exposure
from unerase.simulator.device.settings import Device
from unerase.simulator.device.wear import Wear, acceleration
from unerase.simulator.recovery.layering import Stage
from unerase.simulator.running.runner import prepare
from unerase.simulator.running.trials import Batch
from unerase.simulator.running.watch import Watch
from unerase.simulator.scenario.scenario import Scenario
from unerase.text.bits import to_llr

READS = {"read_percent": 100, "requests": 40}
QUICK_NGRAM = {"name": "ngram", "effort": 2}


class Spy(Channel):
    """Erases a page that is older than a limit, and keeps every exposure."""

    limit_hours: float = 1e9
    _seen: list = []  # noqa: RUF012

    def read(self, bits, exposure):
        self._seen.append(exposure)
        return to_llr(bits) * (exposure.retention_hours <= self.limit_hours)

    def responds_to(self):
        return frozenset({"pe_cycles", "retention_hours", "reads"})


def records(trials=100, **settings):
    work = prepare(Scenario(**{"decoders": ["none"], **settings})).trials(0, Watch())
    done = work.run(Batch(0, 0, trials, tuple(range(len(work.labels)))))
    return [outcomes.records for outcomes, _ in done.values()]


def test_a_year_at_25_degrees_is_97_hours_at_60():
    assert 8760 / acceleration(Device(temperature_c=60)) == pytest.approx(97.5, abs=0.05)
    assert acceleration(Device(temperature_c=60, reference_temperature_c=60)) == 1


def test_blocks_vary_log_normally_and_each_keeps_its_weakness():
    wear = Wear(Device(pe_cycles=990, block_variation_percent=20), key=1)
    logs = np.log([wear.exposure(0, block, 0, 10, 0, 0).pe_cycles / 1000 for block in range(5000)])
    assert logs.mean() == pytest.approx(0, abs=0.012) and logs.std() == pytest.approx(0.2, rel=0.04)
    assert wear.exposure(1, 7, 3, 10, 0, 0).pe_cycles == pytest.approx(1000 * np.exp(logs[7]))


def test_trials_meet_cycles_heat_and_read_disturb():
    device = {
        "pe_cycles": 3000,
        "retention_days": 30 * 97.5 / 8760,
        "temperature_c": 60,
        "reads_per_page": 1000,
    }
    (found,) = records(300, ecc="none", channel="tlc", device=device)
    rate = Tlc().error_rate(Exposure(0, 0, 3000, 30 * 24, 1000))
    assert found["flipped_share"].mean() == pytest.approx(rate, rel=0.03)


def test_a_trials_latency_is_its_reads_plus_the_modelled_decoding():
    none, ngram = records(
        30,
        decoders=["none", QUICK_NGRAM],
        channel={"name": "mlc", "reads_per_boundary": 3},
        device={"pe_cycles": 11_500, "retention_days": 365, "block_variation_percent": 30},
        decoding={"code_us": 1, "failed_code_us": 10, "search_us": 1000, "turn_us": 0, "scale": {"ngram": 2}},
    )
    step_us = 75 + 550 * 0.003
    expected = {
        Stage.CODE: 0.29 + step_us + 1,
        Stage.REREAD: 0.58 + 4 * step_us + 11,
        Stage.NONE: 0.58 + 4 * step_us + 20,
    }
    assert set(none["stage"]) == set(expected)
    assert list(none["latency_us"]) == pytest.approx([expected[stage] for stage in none["stage"]])
    extra_us = (ngram["latency_us"] - none["latency_us"]).round()
    assert set(extra_us[none["stage"] != Stage.NONE]) == {0}
    assert set(extra_us[none["stage"] == Stage.NONE]) <= {2000, 8000}


def test_ngram_outlasts_the_code_alone_twice_over_and_the_report_says_it_extrapolates():
    def point(cycles, decoder, trials):
        scenario = Scenario.load("lifetime", {"device.pe_cycles": cycles, "decoders": [decoder]})
        setup = scenario.points[0].setup
        assert "beyond the 'mlc' model's fitted range" in " ".join(setup.channel.caveats(setup.wear().start))
        return (
            prepare(scenario).trials(0, Watch()).run(Batch(0, 0, trials, (0,)))[0][0].records["wrong"].sum()
        )

    # Each is on its side of 1% with 95% confidence.
    assert point(13_000, "none", 100) >= 5
    assert point(26_000, "ngram", 370) == 0


def test_blocks_age_with_erases_time_and_reads(timing):
    spy = Spy()
    device = {"pe_cycles": 500, "retention_days": 10, "reads_per_page": 7, "page_bytes": 512}
    (row,) = timing(small=True, channel=spy, device=device, workload={"requests": 4000, "requests_per_s": 1})
    first, seen = spy._seen[0], pd.DataFrame(spy._seen)
    assert (first.pe_cycles, first.reads) == (500, 7) and first.retention_hours == pytest.approx(240, abs=0.1)
    erased = seen[seen.pe_cycles > 500]
    assert row["erases_max"] - 1 <= seen.pe_cycles.max() - 500 <= row["erases_max"]
    assert 0 < erased.retention_hours.max() < 1.2 and erased.reads.min() == 0 and 1 < erased.reads.max() < 7
    # A page's luck lasts as long as its data, and a place's for ever.
    assert (seen.groupby("key").place_key.nunique() == 1).all()
    assert seen.place_key.nunique() <= 512 < seen.key.nunique() < len(seen)


def test_reading_a_page_again_draws_no_fresh_luck(timing, tmp_path):
    timing(
        tmp_path, small=True, channel={"name": "flip", "flip_percent": 0.02}, device={"page_bytes": 512},
        workload={"read_percent": 100, "requests": 300, "span_percent": 8},
    )  # fmt: skip
    endings = pd.read_csv(tmp_path / "requests.csv").groupby("offset_bytes")["status"]
    assert (endings.nunique() == 1).all() and endings.first().nunique() > 1


def test_timely_refresh_saves_data_and_a_page_lost_in_a_move_stays_lost(timing, tmp_path):
    device = {"refresh_days": [5, 20], "page_bytes": 512}
    slow = {"read_percent": 100, "requests": 100, "requests_per_s": 2e-5}
    timely, late = timing(tmp_path, small=True, channel=Spy(limit_hours=240), device=device, workload=slow)
    assert timely["failures"] == timely["sectors_lost_in_moves"] == 0
    assert late["sectors_lost_in_moves"] == 384 and late["silent"] == 0
    requests = pd.read_csv(tmp_path / "requests.csv").query("refresh_days == 20")
    # The copies made on day 20 are young, but what they copied was gone.
    assert list(requests["status"] == "failed") == list(requests["arrival_us"] > 240 * 3.6e9)
    assert late["uncorrectable"] == late["failures"] == (requests["status"] == "failed").sum()
    assert (
        late["uncorrectable_low"]
        < late["uncorrectable_rate"]
        == late["share_none"]
        < late["uncorrectable_high"]
    )


def test_read_disturb_triggers_a_rewrite(timing):
    spy, hammer = Spy(), {"read_percent": 100, "requests": 600, "span_percent": 1}
    (row,) = timing(
        small=True, channel=spy, device={"refresh_reads_per_page": 5, "page_bytes": 512}, workload=hammer
    )
    assert 5 <= max(exposure.reads for exposure in spy._seen) < 7 and row["erased_blocks"] >= 5


def test_blocks_that_fail_reads_are_retired(timing):
    device = {"retire_after_failures": 1, "retention_days": 1, "page_bytes": 512}
    (row,) = timing(
        small=True,
        channel=Spy(limit_hours=1),
        device=device,
        workload=READS | {"span_percent": 4, "requests": 200},
    )
    assert (row["retired_blocks"], row["retirement_moves"], row["erased_blocks"]) == (1, 16, 0)


def test_rivals_meet_the_same_requests_and_noise_and_engines_queue(timing, tmp_path):
    results = timing(
        tmp_path, small=True, decoders=["none", QUICK_NGRAM], ecc="ldpc", workload=READS,
        channel={"name": "erasure", "peb": 6.3}, decoding={"engines": [1, 8], "search_us": 5000},
        device={"page_bytes": 2048},
    )  # fmt: skip
    none, queued, _, parallel = results
    assert 0 < none["failures"] == 40 - queued["by_code"] < 40 and queued["failures"] == 0
    assert none["raw_erased_percent"] == queued["raw_erased_percent"]
    assert none["latency_p99_us"] < 5000 < parallel["latency_p99_us"] < queued["latency_p99_us"] / 2
    assert sum(value for key, value in queued.items() if key.startswith("share_")) == pytest.approx(1)
    assert results.pairs[0]["only_second"] == none["failures"]
    requests = pd.read_csv(tmp_path / "requests.csv")
    assert (requests.groupby("request")[["offset_bytes", "arrival_us"]].nunique() == 1).all(axis=None)
    assert len(requests.groupby(["engines", "decoder"])) == 4


def test_a_workloads_bit_error_rate_counts_whole_pages(timing):
    (row,) = timing(
        small=True, channel={"name": "erasure", "peb": 10}, device={"page_bytes": 32768}, workload=READS
    )
    assert row["raw_erased_percent"] == pytest.approx(10, rel=0.02)
    assert row["bit_error_rate"] == pytest.approx(0.1, rel=0.02)
