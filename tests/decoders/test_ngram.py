import re
import textwrap

import pytest

import unerase


def recovered(channel, text="sample", trials=40, **settings):
    settings = {"decoders": ["ngram"]} | settings
    results = unerase.run(
        unerase.Scenario(text=str(text), channel=channel, stop={"trials": trials}, **settings)
    )
    assert not results.problems and not any(row["silent"] for row in results.rows)
    return [1 - row["failure_rate"] for row in results.rows]


def test_brown_survives_erasures(brown):
    at_20, at_30 = recovered({"name": "erasure", "peb": [20, 30]}, brown, trials=500)
    assert at_20 >= 0.99 and at_30 >= 0.95
    assert recovered({"name": "erasure", "peb": 39}, brown, trials=60)[0] >= 0.5


def test_brown_survives_flips(brown):
    at_3, at_5 = recovered({"name": "flip", "flip_percent": [3, 5]}, brown, trials=60)
    assert at_3 >= 0.95 and at_5 >= 0.5


@pytest.mark.parametrize("look", ["wrapped", "typographic"])
def test_layout_costs_little(tmp_path, sample, look):
    text = sample.decode()
    if look == "wrapped":
        lines = (
            textwrap.fill(line, 68, initial_indent="    ", subsequent_indent="    ")
            for line in text.split("\n")
        )
        text = "\n".join(lines).replace("\n", "\r\n")
    else:
        text = re.sub(r'(^|\s)"', r"\1“", text).replace('"', "”").replace("'", "’").replace(", and", "—and")
    (tmp_path / "text.txt").write_bytes(text.encode())
    assert recovered({"name": "erasure", "peb": 30}, tmp_path / "text.txt")[0] >= 0.95


def test_more_effort_and_known_boundaries_each_recover_more():
    channel = {"name": "erasure", "peb": 38}
    least, more = recovered(channel, decoders=[{"name": "ngram", "effort": effort} for effort in (2, 4)])
    assert least < more
    assert least < recovered(channel, decoders=[{"name": "ngram", "effort": 2}], boundaries=True)[0]


@pytest.mark.parametrize("size", [1, 40, 300])
def test_a_short_last_sector_survives_flips_in_its_padding(tmp_path, sample, size):
    (tmp_path / "text.txt").write_bytes(sample[:size])
    channel = {"name": "flip", "flip_percent": 3}
    assert recovered(channel, tmp_path / "text.txt", decoders=[{"name": "ngram", "effort": 3}]) == [1]
