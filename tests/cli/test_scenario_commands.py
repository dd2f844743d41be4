import csv
import json
import os
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

import unerase
from unerase.simulator.scenario.scenario import bundled_scenarios

HOSTILE = "<script>alert(1)</script> [bold red]x[/] [/oops] \x1b[2J\x1b]0;t\x07 $\\frac$ {{7*7}}"
# Colours, and what the progress bar does with the cursor.
OWN_ESCAPES = r"\x1b\[([0-9;]*m|\?25[lh]|2K|1A)"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for key, value in attributes if key in {"src", "href"}]

    def handle_data(self, data):
        self.text += data


def test_list_shows_every_plugin_and_scenario_with_its_origin(command):
    ran = command("list")
    names = [entry.plugin.name for entry in unerase.Registry.discover().entries.values()]
    listed = {line.split()[0] for line in ran.out.splitlines() if "built-in" in line}
    assert ran.status == 0 and listed == {*names, *bundled_scenarios()}
    assert max(map(len, ran.out.splitlines())) <= 80


def test_version_and_help_import_nothing_heavy():
    script = "import sys\nfrom unerase.cli import main\ntry: main()\nfinally: print(*sys.modules)"
    for flag, words in (("--version", f"unerase {unerase.__version__}"), ("--help", "replay")):
        out = subprocess.run([sys.executable, "-c", script, flag], capture_output=True, text=True).stdout
        assert words in out
        assert not {"numpy", "numba", "pydantic", "matplotlib"} & set(out.split())


def test_the_starter_runs_and_its_report_can_be_redrawn_and_replayed(command):
    assert command("new", "mine.toml").status == 0
    assert command("new").out == Path("mine.toml").read_text()
    changes = ["--set", "stop.trials=6", "--set", "channel.peb=5,20", "--seed", 4]
    ran = command("run", "mine.toml", "--workers", 1, *changes)
    assert ran.status == 0 and "results/mine/report.html" in ran.err
    assert "hmm2*" in ran.out and "1 - R·H/L" in ran.out and max(map(len, ran.out.splitlines())) <= 80

    drawn = {path: path.read_bytes() for path in Path("results/mine").glob("*") if path.suffix in ".html.svg"}
    assert len(drawn) == 3
    for path in drawn:
        path.unlink()
    again = command("report", "results/mine")
    assert (again.status, again.out) == (0, ran.out)
    assert {path: path.read_bytes() for path in drawn} == drawn

    (row,) = [row for row in ran.rows("results/mine") if (row["peb"], row["decoder"]) == ("20", "none")]
    trial = row["failed_trials"].split()[-1]
    replayed = command("replay", "mine.toml", trial, "--at", "peb=20", "--bits", *changes)
    assert replayed.status == 0
    assert re.search(r"none +no +failed", replayed.out) and re.search(r"ngram +yes +verified", replayed.out)
    assert re.search(r"\nread\n[01$]{4000,}\n", replayed.out)


def test_users_text_stays_text(command, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    name = "=1+1" + HOSTILE
    Path("odd.py").write_text(
        f"import unerase\nclass Odd(unerase.Decoder):\n    {HOSTILE!r}\n    name = {name!r}\n"
        "    def decode(self, read): return read.llr < 0\n"
        "@unerase.hookimpl\ndef unerase_decoders(): return [Odd]"
    )
    Path("<i>.txt").write_text(HOSTILE)
    Path("[red]<b>.toml").write_text(
        f'text = "<i>.txt"\ndecoders = ["none", {json.dumps(name)}]\nnotes = [{json.dumps(HOSTILE)}]\n'
        'ecc = "stub"\nchannel = { name = "erasure", peb = [0, 5] }\nstop = { trials = 8 }'
    )
    ran = command("run", "[red]<b>.toml", "--out", "out", "--workers", 1, "--plugin", "odd.py")
    assert ran.status == 0
    others = [
        command("list", "--plugin", "odd.py"),
        command("replay", "[red]<b>.toml", 0, "--at", "peb=0", "--plugin", "odd.py"),
    ]
    for shown in (ran, *others):
        plain = re.sub(OWN_ESCAPES, "", shown.out + shown.err)
        assert "\x1b" not in plain and "\x07" not in plain
        assert "[/oops]" in plain and "\\x1b[2J" in plain

    html = Path("out/report.html").read_text()
    page = Page(html)
    assert not {"script", "b", "i"} & page.tags and "\x1b" not in html
    assert "<script>alert(1)</script> [bold red]x[/]" in page.text and "{{7*7}}" in page.text
    assert page.links and all(link.startswith("data:") for link in page.links)
    for plot in Path("out").glob("*.svg"):
        assert not any(element.tag.endswith("script") for element in ElementTree.parse(plot).iter())
    for table in ("results", "pairs", "thresholds"):
        with Path(f"out/{table}.csv").open(newline="") as file:
            cells = [cell for row in csv.reader(file) for cell in row]
        assert any(cell.startswith("'=1+1<script>") for cell in cells)
        assert not any(cell.startswith("=") or "\x1b" in cell for cell in cells)


def test_a_workload_is_drawn_and_a_console_without_unicode_is_no_obstacle(tmp_path):
    arguments = ["run", "timing", "--workers", "1", "--set", "workload.requests=300", "--out", tmp_path]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    ran = subprocess.run([sys.executable, "-m", "unerase", *arguments], capture_output=True, env=environment)
    assert ran.returncode == 0 and b"median" in ran.stdout
    assert (tmp_path / "plot-latency.png").exists()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "damaged"),
        ("[]", "damaged"),
        ('{"format": 99}', "version 99"),
        ('{"format": 1, "name": "x"}', "scenario: this key is needed"),
        ('{"format": 1, "name": "x", "scenario": {}, "versions": {}, "keys": [], "rows": [{}]}', "damaged"),
    ],
)
def test_damaged_results_are_refused(command, content, words):
    Path("results.json").write_text(content)
    ran = command("report", ".")
    assert ran.status == 2 and "results.json" in ran.err and words in ran.err
