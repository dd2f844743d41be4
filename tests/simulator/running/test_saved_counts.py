import sqlite3
import subprocess
import sys
from concurrent.futures import Future
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

import unerase
from unerase.simulator.running.identity import series_keys
from unerase.simulator.running.pools import Pool
from unerase.simulator.running.scheduler import Scheduler
from unerase.simulator.running.series import Series
from unerase.simulator.running.store import FILE_NAME, RECORD, Outcomes, Store
from unerase.simulator.scenario.setup import Stop

BASE = {"decoders": ["ngram"], "ecc": "stub", "channel": {"name": "erasure", "peb": 5}}
SCRIPT = """
import sys, unerase
from unerase.simulator.running.identity import series_keys
LEVEL = float(sys.argv[1])
def helper(llr):
    return llr < LEVEL
class Mine(unerase.Decoder):
    def decode(self, read):
        super().wants_boundaries()
        return helper(read.llr)
print(series_keys(unerase.Scenario(decoders=[Mine]).points[0].setup, ""))
"""


def key(digest="", **changes):
    return series_keys(unerase.Scenario(**BASE | changes).points[0].setup, digest)[0]


def outcomes(wrong):
    records = np.zeros(len(wrong), RECORD)
    records["wrong"] = wrong
    return Outcomes(records, 0.02 * len(wrong))


def run_series(store, wrong, stop, workers):
    """Runs one series on a pool that looks up its outcomes. Returns it, and the trials asked for."""
    series, asked = Series(0, 0, "d", "key", stop, stop.trials), []

    def submit(batch):
        future, span = Future(), slice(batch.start, batch.start + batch.size)
        asked.extend(range(span.start, span.stop))
        future.set_result({0: (outcomes(wrong[span]), None)})
        return future

    series.catch_up(store)
    Scheduler([[series]], store, {}).run(Pool(submit, lambda: workers), lambda: None)
    return series, asked


def stop_one_by_one(wrong, stop):
    for trials in range(1, stop.trials + 1):
        failures = int(wrong[:trials].sum())
        if stop.failures and failures >= stop.failures:
            return trials, failures, "failures"
        if stop.interval_percent and trials % 25 == 0:
            low, high = binomtest(failures, trials).proportion_ci()
            if 100 * (high - low) <= stop.interval_percent:
                return trials, failures, "interval"
    return trials, failures, "trials"


@given(
    rate=st.floats(0, 1),
    stop=st.builds(
        Stop,
        trials=st.integers(1, 300),
        failures=st.none() | st.integers(1, 100),
        interval_percent=st.none() | st.floats(5, 40),
    ),
    workers=st.integers(1, 9),
    saved=st.lists(st.tuples(st.integers(0, 299), st.integers(1, 60)), max_size=8),
)
def test_a_series_stops_where_it_would_one_trial_at_a_time(rate, stop, workers, saved):
    wrong = np.random.default_rng(1).random(400) < rate
    with closing(Store(None)) as store:
        # What killed runs may have left: batches with gaps and overlaps.
        for start, size in saved:
            store.add("key", start, outcomes(wrong[start : start + size]))
        series, _ = run_series(store, wrong, stop, workers)
    assert (series.trials, series.failures, series.stopped) == stop_one_by_one(wrong, stop)


def test_a_longer_run_does_only_the_new_trials_and_a_shorter_one_none(tmp_path):
    wrong = np.arange(100) % 3 == 0
    for trials, new in ((40, range(40)), (100, range(40, 100)), (10, [])):
        with closing(Store(tmp_path)) as store:
            series, asked = run_series(store, wrong, Stop(trials=trials), 2)
        assert (asked, series.trials, series.failures) == (list(new), trials, wrong[:trials].sum())


def test_whatever_affects_counts_changes_the_key():
    keys = [
        key(),
        key("another text or model"),
        key(seed=2),
        key(boundaries=True),
        key(decoders=[{"name": "ngram", "effort": 2}]),
        key(ecc={"name": "stub", "distance": 41}),
        key(channel={"name": "erasure", "peb": 6}),
        key(channel={"name": "exact-erasure", "peb": 5}),
    ]
    assert len(set(keys)) == len(keys)


def test_nothing_else_changes_the_key():
    assert key() == key(stop={"trials": 9}, notes=["x"], decoders=["NGRAM", "none"], threshold_percent=3)
    assert key() == key(channel={"name": "erasure", "peb": 5.0})


def test_editing_a_plugin_file_changes_the_key_and_moving_it_does_not(tmp_path):
    def key_of(name, level):
        (tmp_path / "s.toml").write_text('decoders = ["mine"]')
        (tmp_path / name).write_text(
            f"import unerase\nclass Mine(unerase.Decoder):\n"
            f" def decode(self, read): return read.llr < {level}\n"
            "@unerase.hookimpl\ndef unerase_decoders(): return [Mine]"
        )
        scenario = unerase.Scenario.load(tmp_path / "s.toml", plugins=[tmp_path / name])
        return series_keys(scenario.points[0].setup, "")

    assert key_of("a.py", 0) == key_of("b.py", 0) != key_of("a.py", 1)


def test_a_class_in_a_script_keeps_its_key_until_something_it_uses_changes():
    first, again, changed = (
        subprocess.run(
            [sys.executable, "-c", padding + SCRIPT, level], capture_output=True, check=True
        ).stdout
        for padding, level in (("", "0"), ("\n\n", "0"), ("", "1"))
    )
    assert first == again != changed


def test_a_changed_scenario_keeps_the_earlier_counts(tmp_path):
    def run(seed):
        scenario = unerase.Scenario(**BASE | {"decoders": ["none"], "seed": seed, "stop": {"trials": 5}})
        return unerase.run(scenario, tmp_path, workers=1).rows

    first, other, again = run(1), run(2), run(1)
    # Even the times are equal, so the trials were not done again.
    assert first == again and first[0]["raw_erased_percent"] != other[0]["raw_erased_percent"]


def test_a_file_that_is_damaged_or_newer_is_refused_and_left_alone(tmp_path):
    path = tmp_path / FILE_NAME
    path.write_text("someone's notes" * 100)
    with pytest.raises(unerase.InputError, match="cannot keep counts here"):
        Store(tmp_path)
    assert path.read_text() == "someone's notes" * 100
    path.unlink()
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(unerase.InputError, match="format version 99"):
        Store(tmp_path)
