import io
import re

import numpy as np
import pytest
from rich.console import Console

import unerase
from unerase.simulator.report import write_report
from unerase.simulator.report.passages import Passage, passages
from unerase.simulator.report.verdicts import verdicts
from unerase.simulator.results.statistics import exact_interval, paired_p_value

STORED = "the cat sat on the mat"
DAMAGE = [("the ", "ok"), ("░░░", "lost"), (" sat on the mat", "ok")]
REPAIR = [
    ("the", "ok doubtful"), (" ", "ok"), ("dog", "wrong"), (" ", "ok"), ("sit", "wrong doubtful"),
    (" on the ", "ok"), ("░░░", "lost"),
]  # fmt: skip


def row(peb, decoder, failures, trials=100, **more):
    low, high = map(float, exact_interval(failures, trials))
    return {
        "peb": peb, "decoder": decoder, "trials": trials, "failures": failures, "silent": 0,
        "failure_rate": failures / trials, "failure_low": low, "failure_high": high, "bit_error_rate": 1.2e-5,
        "bit_error_low": 1e-6, "bit_error_high": 1e-4, "by_code": 1, "by_decoder": trials - failures,
        "raw_erased_percent": peb, "boundaries": False, "code": "stub (a model of a code)",
        "stopped": "trials", "seconds": trials / 9,
    } | more  # fmt: skip


def results_of(rows, **more):
    scenario = {"text": "sample", "seed": 1, "ecc": {"name": "stub"}, "channel": {"name": "erasure"}}
    return unerase.Results("study", scenario, {"unerase": "1"}, ["peb"], rows, **more)


def example(peb, repairs, stored=STORED, damage=DAMAGE):
    excerpt = {"stored": stored, "damage": damage, "status": "unverified"}
    return {
        "point": {"peb": peb},
        "decoders": {name: excerpt | {"repair": one} for name, one in repairs.items()},
    }


def shown(results):
    text = io.StringIO()
    unerase.show(results, Console(file=text, width=80, color_system=None))
    return text.getvalue()


def test_a_crowded_table_fits_80_columns_with_every_figure_whole():
    rows = [
        row(
            5,
            "bcjr-most-probable",
            1234,
            43210,
            boundaries=True,
            published_percent=87.15,
            by_decoder=0,
            by_code=0,
        ),
        row(5, "none", 50, 60, stopped="failures", by_decoder=0, by_code=0),
    ]
    text = shown(results_of(rows))
    assert max(map(len, text.splitlines())) <= 80
    assert re.search(r"bcjr-most-probable\* +97\.1 +97\.0-97\.3 +87\.15 +43,210 +1\.2e-05 +111\n", text)
    for words in (
        "stub (a model of a code)",
        "trial limit (none: failure limit)",
        "* is given word boundaries",
    ):
        assert words in text


def test_every_mark_shows_without_colour_and_in_the_page(tmp_path):
    results = results_of([row(5, "mine", 3)], examples=[example(5, {"mine": REPAIR})])
    assert "the(?) [dog] [sit](?) on the ░░░" in shown(results)
    write_report(results, tmp_path)
    page = (tmp_path / "report.html").read_text()
    for text, mark in REPAIR[::2]:
        assert f'<span class="{mark}">{text}</span>' in page


def test_the_excerpt_is_where_decoders_differ():
    right, prefix = [(STORED, "ok")], "some words before it, " * 9
    examples = [
        example(1, {"a": right, "b": right}),
        example(5, {"a": right, "b": REPAIR}),
        example(9, {"a": DAMAGE, "b": REPAIR}),
    ]
    assert max(passages(results_of([], examples=examples)), key=Passage.interest).point == "peb = 5"

    repairs = {"a": [(prefix + STORED, "ok")], "b": [(prefix[3:], "ok"), *REPAIR]}
    late = example(5, repairs, prefix + STORED, [(prefix, "ok"), *DAMAGE])
    (passage,) = passages(results_of([], examples=[late]))
    stored, _, _, wrong = ("".join(text for text, _ in one.pieces) for one in passage.shortened(30).versions)
    assert len(stored) <= 30 and stored.index("cat") == wrong.index("dog")


@pytest.mark.parametrize(
    ("duels", "verdict"),
    [
        ([(0, 0), (0, 0)], "no sector tells the decoders apart."),
        ([(5, 0), (3, 1)], "no clear winner (p = 0.062 at best)."),
        ([(6, 0), (40, 1)], "a beats all others (closest: b, 6 sectors to 0, p = 0.031)."),
        ([(2, 0), (40, 1)], "no clear winner among a and b; a beats 'c'."),
    ],
)
def test_a_winner_is_named_only_if_the_paired_test_says_so(duels, verdict):
    rows, pairs = [row(5, "a", 10)], []
    for rival, (wins, losses) in zip("bc", duels, strict=True):
        rows.append(row(5, rival, 10 + wins - losses))
        counts = {"only_first": losses, "only_second": wins, "p_value": paired_p_value(wins, losses)}
        pairs.append({"peb": 5, "first": rival, "second": "a", **counts})
    assert verdicts(results_of(rows, pairs=pairs)) == [f"peb = 5: {verdict}"]


def test_no_failures_are_drawn_as_a_bound_on_a_log_axis_beside_the_limit():
    rows = [row(5, "a", 0, boundaries=True), row(10, "a", 20, boundaries=True)]
    figure = unerase.plot(results_of(rows, limit={"peb": 12.5}))["failures"]
    (panel,) = figure.axes
    drawn = {line.get_marker(): line.get_xydata() for line in panel.lines}
    assert panel.get_yscale() == "log"
    np.testing.assert_allclose(drawn["v"], [[5, 1 - 0.025**0.01]])
    np.testing.assert_allclose(drawn["o"], [[5, np.nan], [10, 0.2]])
    (legend,) = figure.legends
    assert [text.get_text().strip() for text in legend.texts][::2] == ["a*", "limit 1 - R·H/L: 12.5%"]
    assert "a model of a code" in legend.get_title().get_text()


def test_a_device_that_was_only_written_shows_its_wear_and_no_rate(tmp_path):
    unread = dict.fromkeys(
        ["failure_rate", "failure_low", "failure_high", "bit_error_rate", "latency_p50_us"]
    )
    rows = [row(5, "none", 0, **unread, write_amplification=2.5, stopped="worn out") | {"trials": 0}]
    device = {"point": {"peb": 5}, "decoder": "none", "read_latency": [], "erase_counts": [[3, 30], [7, 10]]}
    results = results_of(rows, devices=[device])
    text = shown(results)
    assert "2.5" in text and "worn out" in text and "Recovery" not in text
    (stairs,) = unerase.plot(results)["wear"].axes[0].patches
    assert [list(part) for part in stairs.get_data()[:2]] == [[3, 7], [0, 75, 100]]

    (tmp_path / "plot-failures.png").write_text("from an earlier run")
    write_report(results, tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "plot-wear.png",
        "plot-wear.svg",
        "report.html",
    ]


def test_results_show_themselves_in_a_notebook():
    results = results_of([row(5, "<b>", 3)], problems=["decoder 'x' failed"])
    assert "97.0" in repr(results) and "decoder 'x' failed" in repr(results)
    assert "<td>97.0</td>" in results._repr_html_() and "&lt;b&gt;" in results._repr_html_()
