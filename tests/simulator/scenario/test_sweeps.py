import numpy as np
import pytest

from unerase import InputError, Scenario
from unerase.simulator.scenario.overrides import parse_assignment


def test_any_numeric_keys_sweep_in_every_combination():
    scenario = Scenario(
        decoders=["none", {"name": "ngram", "effort": (1, 2)}],
        ecc={"name": "stub", "distance": np.array([21, 43])},
        channel={"name": "erasure", "peb": range(5, 20, 5)},
    )
    found = [
        (point.setup.decoders[1].effort, point.setup.ecc.distance, point.setup.channel.peb)
        for point in scenario.points
    ]
    assert sorted(found) == [(effort, d, peb) for effort in (1, 2) for d in (21, 43) for peb in (5, 10, 15)]
    named = [
        tuple(point.values[key] for key in ("ngram.effort", "distance", "peb")) for point in scenario.points
    ]
    assert named == found
    # A code may be slow to build, so points that agree on it share it.
    assert len({id(point.setup.ecc) for point in scenario.points}) == 2


def test_a_table_of_numbers_is_not_a_sweep():
    scenario = Scenario(
        channel={"name": "erasure", "peb_by_cycles": [[0, 1], [9, 2]]}, device={"pe_cycles": 3}
    )
    assert [point.values for point in scenario.points] == [{"pe_cycles": 3}]
    with pytest.raises(InputError, match=r"peb_by_cycles\[1\]\[1\]: should be a number"):
        Scenario(channel={"name": "erasure", "peb_by_cycles": [[0, 1], [9, [2, 3]]]})


def test_an_absurd_range_is_refused_before_it_is_listed():
    with pytest.raises(InputError, match="limit is 2,000"):
        Scenario(seed=range(10**15))


def test_overrides_and_where_their_paths_start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "here.txt").write_text("text")
    (tmp_path / "study").mkdir()
    (tmp_path / "study/s.toml").write_text("seed = 1")
    given = [
        "channel.peb=5,10",
        "decoders=none, ngram",
        "decoders.ngram.effort=2",
        "text=here.txt",
        "ecc=stub",
    ]
    scenario = Scenario.load("study/s.toml", dict(map(parse_assignment, given)))
    setup = scenario.points[1].setup
    assert (setup.channel.peb, setup.decoders[1].effort, setup.ecc.name) == (10, 2, "stub")
    assert (scenario.folder / setup.text).read_text() == "text"
