import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from unerase.simulator.results.statistics import exact_interval, paired_p_value, ratio_interval
from unerase.simulator.results.thresholds import find_thresholds


@given(st.integers(0, 500), st.integers(0, 500))
def test_intervals_and_paired_tests_agree_with_scipy(some, others):
    if some + others:
        test = binomtest(some, some + others)
        assert exact_interval(some, some + others) == pytest.approx(tuple(test.proportion_ci()), abs=1e-9)
        assert paired_p_value(some, others) == pytest.approx(test.pvalue)
    else:
        assert paired_p_value(some, others) == 1


def test_the_interval_of_a_clumped_bit_error_rate_covers_the_truth():
    rng, covered = np.random.default_rng(1), 0
    for _ in range(1000):
        size = rng.integers(3000, 4000, 300)
        bad = rng.binomial(size, 0.01) * (rng.random(300) < 0.1)
        low, high = ratio_interval(300, bad.sum(), size.sum(), bad @ bad, bad @ size, size @ size)
        covered += low <= 0.001 <= high
    assert 930 <= covered <= 975


def curve(failures_at, trials):
    rows = []
    for peb, failures in failures_at.items():
        low, high = map(float, exact_interval(failures, trials))
        rates = {"failure_rate": failures / trials, "failure_low": low, "failure_high": high}
        rows.append({"peb": peb, "decoder": "d", "trials": trials, **rates})
    return rows


@pytest.mark.parametrize("slope", [0.5, -0.5])
def test_the_threshold_of_a_logistic_curve_is_its_closed_form(slope):
    failures = {peb: round(1e6 / (1 + math.exp(-slope * (peb - 20)))) for peb in range(5, 40, 5)}
    (threshold,) = find_thresholds(curve(failures, 10**6), ["peb"], 10)
    assert threshold["value"] == pytest.approx(20 - math.log(9) / slope, abs=1e-3)
    assert threshold["low"] < threshold["value"] < threshold["high"] < threshold["low"] + 0.1


def test_a_jump_from_none_to_all_says_only_that_the_threshold_is_between():
    (threshold,) = find_thresholds(curve({10: 0, 20: 1000}, 1000), ["peb"], 50)
    assert (threshold["low"], threshold["high"]) == (10, 20)


@pytest.mark.parametrize(("failures", "outside"), [(0, "never reached"), (90, "always above")])
def test_no_threshold_is_invented_outside_the_sweep(failures, outside):
    (threshold,) = find_thresholds(curve({10: failures, 20: failures + 1}, 100), ["peb"], 50)
    assert (threshold["value"], threshold["outside"]) == (None, outside)
