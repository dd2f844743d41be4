import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from unerase.channels import Bursts, Erasure, ExactErasure, Flip, Noiseless, ThesisErasure
from unerase.plugins import Exposure
from unerase.text.bits import CERTAIN

BITS = np.random.default_rng(0).integers(0, 2, 400_000, dtype=np.uint8)


def near(events, rate):
    """Within four standard errors, for independent events."""
    return abs(events.mean() - rate) <= 4 * np.sqrt(rate * (1 - rate) / events.size)


def run_lengths(erased):
    edges = np.flatnonzero(np.diff(np.concatenate([[0], erased, [0]])))
    return edges[1::2] - edges[::2]


@pytest.mark.parametrize("peb", [0, 0.5, 20, 100])
def test_erasures_have_their_rate_and_spare_the_other_bits(peb):
    llr = Erasure(peb=peb).read(BITS, Exposure(1))
    assert near(llr == 0, peb / 100)
    assert np.array_equal(llr[llr != 0], np.where(BITS, -CERTAIN, CERTAIN)[llr != 0])


def test_independent_erasures_come_in_geometric_runs():
    lengths = run_lengths(Erasure(peb=30).read(BITS, Exposure(2)) == 0)
    assert lengths.mean() == pytest.approx(1 / 0.7, rel=0.01)


@given(st.integers(1, 3000), st.floats(0, 100), st.integers(0, 2**64 - 1))
def test_an_exact_share_is_exact_to_half_a_bit(size, peb, key):
    erased = np.count_nonzero(ExactErasure(peb=peb).read(BITS[:size], Exposure(key)) == 0)
    assert abs(erased - size * peb / 100) <= 0.5


def test_an_exact_share_favours_no_place():
    reads = np.array([ExactErasure(peb=25).read(BITS[:8], Exposure(key)) == 0 for key in range(2000)])
    assert all(near(place, 0.25) for place in reads.T)


@pytest.mark.parametrize(
    ("peb", "erased"),
    [(0, 0), (5, 50), (10, 100), (15, 166), (20, 200), (25, 250), (30, 333), (35, 500), (50, 500)],
)
def test_the_thesis_rounds_its_rates_up_to_one_in_a_whole_number(peb, erased):
    assert np.count_nonzero(ThesisErasure(peb=peb).read(BITS[:1000], Exposure(3)) == 0) == erased


@pytest.mark.parametrize(("peb", "burst"), [(10, 4), (20, 16), (50, 40)])
def test_bursts_have_their_rate_and_geometric_lengths(peb, burst):
    channel = Bursts(peb=peb, burst_bits=burst)
    erased = np.concatenate([channel.read(BITS, Exposure(key)) == 0 for key in range(4)])
    lengths = run_lengths(erased)
    assert erased.mean() == pytest.approx(peb / 100, rel=0.03)
    assert lengths.mean() == pytest.approx(burst, rel=0.03)
    assert near(lengths == 1, 1 / burst)


def test_bursts_are_as_likely_at_the_start_of_a_page():
    channel = Bursts(peb=20, burst_bits=50)
    reads = np.array([channel.read(BITS[:40], Exposure(key)) == 0 for key in range(1500)])
    assert near(reads[:, 0], 0.2) and near(reads[:, -1], 0.2)


def test_partial_bursts_keep_the_mean_rate():
    llr = Bursts(peb=20, good_peb=5, bad_peb=60).read(BITS, Exposure(4))
    assert np.mean(llr == 0) == pytest.approx(0.2, rel=0.04)


def test_flips_and_erasures_have_their_rates_and_an_honest_confidence():
    llr = Flip(flip_percent=3, peb=25).read(BITS, Exposure(5))
    kept = llr != 0
    assert near(~kept, 0.25) and near((llr[kept] < 0) != BITS[kept], 0.03)
    assert np.allclose(np.abs(llr[kept]), np.log(97 / 3))


def test_neighbouring_cells_and_keys_flip_independently():
    first, second = ((Flip(flip_percent=30).read(BITS, Exposure(key)) < 0) != BITS for key in (6, 7))
    assert near(first & second, 0.09) and near(first[::2] & first[1::2], 0.09)


def test_peb_follows_its_table_and_says_when_it_leaves_it():
    channel = Erasure(peb_by_cycles=[[1000, 2], [3000, 10]])
    assert near(channel.read(BITS, Exposure(8, pe_cycles=1500)) == 0, 0.04)
    assert channel.percent(Exposure(pe_cycles=9000)) == 10
    assert channel.caveats(Exposure(pe_cycles=9000)) and not channel.caveats(Exposure(pe_cycles=3000))


@pytest.mark.parametrize(
    "channel", [Erasure(peb=9), ExactErasure(peb=9), Bursts(peb=9), Flip(flip_percent=9)]
)
def test_damage_persists_until_the_page_is_programmed_again(channel):
    first, again, rewritten = (channel.read(BITS[:2000], Exposure(key)) for key in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, rewritten)


def test_the_noiseless_channel_is_certain_and_right():
    assert np.array_equal(Noiseless().read(BITS, Exposure(1)), np.where(BITS, -CERTAIN, CERTAIN))


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        (Erasure, {}, "either"),
        (Erasure, {"peb_by_cycles": [[5, 1], [5, 2]]}, "rising"),
        (Erasure, {"peb_by_cycles": [[0, 1], [5, 200]]}, "0 to 100"),
        (Bursts, {"peb": 70, "bad_peb": 60}, "bad_peb"),
    ],
)
def test_impossible_options_are_refused(kind, options, message):
    with pytest.raises(ValidationError, match=message):
        kind(**options)
