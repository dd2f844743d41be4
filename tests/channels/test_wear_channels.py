import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError
from scipy.stats import norm

from unerase.channels import Cells, Measured, Mlc, Pcm, Tlc
from unerase.channels.thresholds import best_thresholds, maximise_information
from unerase.plugins import Exposure, TextFile

BITS = np.random.default_rng(0).integers(0, 2, 4_000_000, dtype=np.uint8)
FEW = BITS[:400_000]
WORN = Exposure(1, 1, 10_000, 8760)


def near(events, rate):
    return abs(events.mean() - rate) <= 4 * np.sqrt(rate * (1 - rate) / events.size)


def errors(channel, exposure, bits=BITS):
    return channel.read(bits, exposure) * (0.5 - bits) < 0


def table(text):
    return TextFile("table.csv", text)


def state_table(means, deviations):
    names = [f"{name}_{state}" for name in ("mean", "deviation") for state in range(len(means))]
    return table(",".join(names) + "\n" + ",".join(map(str, [*means, *deviations])))


@pytest.mark.parametrize(
    ("cycles", "hours", "best", "fixed"),
    [
        (1000, 24, 1.384e-4, 2.713e-4),
        (3000, 8760, 3.724e-4, 2.687e-3),
        (5000, 8760, 7.826e-4, 1.898e-2),
        (10_000, 8760, 5.643e-3, 9.658e-2),
        (20_000, 8760, 3.381e-2, 2.041e-1),
    ],
)
def test_mlc_has_the_reference_error_rates(cycles, hours, best, fixed):
    exposure = Exposure(cycles, 0, cycles, hours)
    assert near(errors(Mlc(), exposure), best)
    assert near(errors(Mlc(thresholds="fixed"), exposure), fixed)


@pytest.mark.parametrize(("reads", "information"), [(1, 1.9056), (2, 1.9346), (3, 1.9428)])
def test_thresholds_reach_the_reference_mutual_information(reads, information):
    means, deviations = map(np.array, Mlc().states(WORN))
    thresholds = best_thresholds(means, deviations, reads)
    if reads == 1:
        # A hard read is placed for the fewest errors, which is not quite the same.
        maximise_information(thresholds, means, deviations, 0.02)
    chances = np.diff(norm.cdf([-np.inf, *thresholds, np.inf], means[:, None], deviations[:, None]))
    found = np.sum(chances * np.log2(np.maximum(chances, 1e-300) / chances.mean(0))) / 4
    assert found == pytest.approx(information, abs=1e-4)


@pytest.mark.parametrize("options", [{}, {"thresholds": "fixed"}])
def test_soft_values_are_true_odds(options):
    llr = Mlc(reads_per_boundary=7, **options).read(BITS, WORN._replace(level=2))
    strength, wrong = np.abs(llr.astype(float)), llr * (0.5 - BITS) < 0
    for low, high in [(0, 1), (1, 2.5), (2.5, 8)]:
        chosen = (low < strength) & (strength <= high)
        assert near(wrong[chosen], np.mean(1 / (1 + np.exp(strength[chosen]))))


def test_two_reads_turn_most_errors_into_erasures_of_the_same_cells():
    channel = Mlc(reads_per_boundary=2)
    hard, soft = errors(channel, WORN, FEW), errors(channel, WORN._replace(level=1), FEW)
    erased = channel.read(FEW, WORN._replace(level=1)) == 0
    assert 0 < soft.sum() < hard.sum() / 2
    # One voltage a cell: whatever was wrong is still wrong or in the band, and nothing else is wrong.
    assert (soft | erased)[hard].all() and hard[soft].all()
    assert not (erased[::2] & erased[1::2]).any()


def test_each_read_costs_a_sensing_step():
    steps = [Mlc(reads_per_boundary=reads).sensing_steps() for reads in (1, 2, 3, 7)]
    assert steps == [(1,), (1, 2), (1, 3), (1, 3, 7)]


def test_errors_do_not_depend_on_the_data():
    assert near(errors(Mlc(), WORN, np.zeros(FEW.size, np.uint8)), 5.643e-3)


@given(st.floats(0, 1e12), st.floats(0, 1e12), st.integers(1, 15), st.integers(1, 50), st.booleans())
def test_any_wear_gives_a_finite_read(cycles, hours, reads, size, fixed):
    channel = Mlc(
        reads_per_boundary=reads,
        thresholds="fixed" if fixed else "best",
        **{"spacing_v": 0.01} if fixed else {},
    )
    llr = channel.read(BITS[:size], Exposure(1, 1, cycles, hours, 0, len(channel.sensing_steps()) - 1))
    assert llr.shape == (size,) and np.isfinite(llr).all()


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_evenly_spaced_states_have_the_closed_form_error_rate(width):
    states = 2**width
    channel = Cells(table=state_table(range(states), [0.22] * states))
    # With a Gray code, a slip to a neighbouring state costs one bit.
    assert near(
        errors(channel, Exposure(width), FEW), 2 * (states - 1) / states * norm.sf(0.5 / 0.22) / width
    )


def test_a_table_of_mlcs_states_reads_as_mlc_does():
    cells = Cells(table=state_table(*Mlc().states(WORN)), reads_per_boundary=3)
    soft = WORN._replace(level=1)
    assert np.array_equal(cells.read(FEW, soft), Mlc(reads_per_boundary=3).read(FEW, soft))


def test_fixed_thresholds_stay_where_the_fresh_states_put_them():
    drifting = table("pe_cycles,mean_0,deviation_0,mean_1,deviation_1\n0,0,.2,2,.2\n1000,0,.2,1,.2")
    exposure = Exposure(1, pe_cycles=800)
    assert near(errors(Cells(table=drifting, thresholds="fixed"), exposure, FEW), norm.sf(1) / 2)
    assert near(errors(Cells(table=drifting), exposure, FEW), norm.sf(3))


@pytest.mark.parametrize(
    ("days", "reads", "rate"), [(0, 0, 6.718e-3), (365, 0, 1.138e-2), (30, 1000, 1.499e-2)]
)
def test_tlc_has_the_reference_error_rates(days, reads, rate):
    exposure = Exposure(days, 0, 3000, 24 * days, reads)
    assert Tlc().error_rate(exposure) == pytest.approx(rate, rel=5e-4)
    assert near(errors(Tlc(), exposure), rate)


def test_tlc_errors_only_accumulate_and_are_capped():
    young, old = (errors(Tlc(), Exposure(1, 0, 3000, hours), FEW) for hours in (0, 9000))
    assert old[young].all() and old.sum() > young.sum()
    assert Tlc().error_rate(Exposure(pe_cycles=1e6)) == 0.5


@pytest.mark.parametrize("channel", [Mlc(), Tlc()])
def test_flash_models_say_when_they_extrapolate(channel):
    within, beyond = (" ".join(channel.caveats(Exposure(pe_cycles=cycles))) for cycles in (10_000, 10_001))
    assert "fitted range" in beyond and "fitted range" not in within


def test_stuck_cells_follow_the_normal_law_and_stay_stuck_through_rewrites():
    early, late, elsewhere = (
        Pcm().read(FEW, exposure) == 0
        for exposure in (Exposure(1, 7, 5e7), Exposure(2, 7, 7.5e7), Exposure(1, 8, 5e7))
    )
    assert near(early, norm.cdf(-2)) and near(late, norm.cdf(-1))
    assert late[early].all() and near(elsewhere[early], norm.cdf(-2))


def test_unknown_stuck_cells_keep_their_value_whatever_is_written():
    channel, exposure = Pcm(stuck_known=False), Exposure(1, 7, 7.5e7)
    first, opposite = (channel.read(bits, exposure) for bits in (FEW, 1 - FEW))
    assert np.array_equal(first == opposite, Pcm().read(FEW, exposure) == 0)
    assert near(errors(channel, exposure, FEW), norm.cdf(-1) / 2)


MEASURED = "pe_cycles,retention_days,peb,rber\n0,0,0,0\n0,10,2,0.01\n1000,0,4,0.02\n1000,10,10,0.05\n"


@pytest.mark.parametrize(
    "text",
    [
        MEASURED,
        MEASURED.replace(",", ";"),
        MEASURED.replace(",", "\t"),
        MEASURED.replace(",", ", ").replace("\n", ",\n\n"),
        "# a remark\n" + MEASURED.upper().replace("_", " "),
    ],
)
def test_a_measured_table_is_interpolated_on_every_axis(text):
    channel = Measured(table=table(text))
    llr = channel.read(FEW, Exposure(1, 0, 500, 5 * 24))
    assert near(llr == 0, 0.04) and near((llr * (0.5 - FEW) < 0)[llr != 0], 0.02)
    assert channel.responds_to() == {"pe_cycles", "retention_hours"}


def test_outside_a_table_its_edge_is_used_and_reported():
    channel, exposure = Measured(table=table(MEASURED)), Exposure(1, 0, 5000, 0)
    assert near(channel.read(FEW, exposure) == 0, 0.04)
    assert "pe_cycles" in channel.caveats(exposure)[0] and not channel.caveats(Exposure(1, 0, 1000, 240))


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        (Measured, "", "no column of measurements"),
        (Measured, "pe_cycles,peb\n", "no rows"),
        (Measured, "cycles,peb\n0,1", "line 1.*Did you mean 'pe_cycles'"),
        (Measured, "pe_cycles,peb\n0,1\n5,1,5", "line 3: it has 3 values"),
        (Measured, "pe_cycles;peb\n0;1,5", "line 2: peb is '1,5'"),
        (Measured, "pe_cycles,rber\n0,3", "line 2: rber is 3"),
        (Measured, "pe_cycles,peb\n0,1\n0,2", "line 3: an earlier row"),
        (Measured, MEASURED.replace("0,10,2,0.01\n", ""), "no row for pe_cycles = 0, retention_days = 10"),
        (Cells, "mean_0,deviation_0,mean_1\n0,1,2", "2, 4, 8 or 16"),
        (Cells, "mean_0,deviation_0,mean_1,deviation_1\n3,1,2,1", "must rise"),
        (Cells, "mean_0,deviation_0,mean_1,deviation_1\n0,0,2,1", "deviation_0 is 0"),
    ],
)
def test_a_bad_table_is_refused_by_name_and_line(kind, text, message):
    with pytest.raises(ValidationError, match=f"table.csv.*{message}"):
        kind(table=table(text))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed_v": [1, 2, 3]}, "no effect"),
        ({"thresholds": "fixed", "spacing_v": 0.1}, "no effect"),
        ({"thresholds": "fixed", "fixed_v": [1, 2]}, "needs 3"),
        ({"thresholds": "fixed", "fixed_v": [1, 3, 2]}, "must rise"),
        ({"levels_v": [1, 3, 2, 4]}, "must rise"),
    ],
)
def test_impossible_readers_are_refused(options, message):
    with pytest.raises(ValidationError, match=message):
        Mlc(**options)
