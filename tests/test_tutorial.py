"""The manual's code and the example package, run as a reader would run them."""

import os
import re
import shlex
import subprocess
import sys
import threading
import tomllib
from pathlib import Path

import pytest

import unerase
from unerase.text import search

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples/plugin"


def blocks(page, language):
    return re.findall(
        f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL
    )


def python(*arguments, **options):
    ran = subprocess.run([sys.executable, *arguments], capture_output=True, encoding="utf-8", **options)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def test_the_tutorial_puts_a_short_decoder_in_a_comparison(tmp_path):
    (source,) = blocks("plugins.md", "python")
    assert len([line for line in source.splitlines() if line]) <= 20
    assert source.startswith((EXAMPLE / "src/unerase_example/word_pairs.py").read_text())
    (tmp_path / "pairs.py").write_text(source)
    for line in "".join(blocks("plugins.md", "sh")).splitlines():
        python("-m", *shlex.split(line), cwd=tmp_path)

    def failures(folder, **wanted):
        results = unerase.Results.load(tmp_path / "results" / folder)
        return sum(row["failures"] for row in results if wanted.items() <= row.items())

    assert 0 < failures("demo", decoder="word-pairs") < failures("demo", decoder="none")
    assert failures("most", **{"word-pairs.most": 32}) == failures("demo", decoder="word-pairs")
    assert failures("most", **{"word-pairs.most": 1}) != failures("demo", decoder="word-pairs")


def test_the_python_page_runs_as_a_script(tmp_path):
    printed = python("-c", "\n".join(blocks("python-api.md", "python")), cwd=tmp_path)
    assert "zeros False" in printed and "ngram True VERIFIED" in printed
    assert (tmp_path / "failures.pdf").exists()


def test_the_example_package_is_found_by_its_entry_point_and_passes_its_tests(tmp_path):
    # What pip would write on installing it, without needing an index.
    project = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]
    (record := tmp_path / "unerase_example-0.dist-info").mkdir()
    (record / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    points = [f"{name} = {module}" for name, module in project["entry-points"]["unerase"].items()]
    (record / "entry_points.txt").write_text("\n".join(["[unerase]", *points]))
    paths = filter(None, [str(tmp_path), str(EXAMPLE / "src"), os.environ.get("PYTHONPATH")])
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": os.pathsep.join(paths)}}

    assert re.search(r"dead-columns +unerase-example 0\.1\.0", python("-m", "unerase", "list", **options))
    assert "4 passed" in python("-m", "pytest", "-p", "no:cacheprovider", EXAMPLE / "tests", **options)
    assert "word-pairs*" in python("-m", "unerase", "run", EXAMPLE / "scenario.toml", **options)


def test_every_documented_search_runs_from_python(model):
    page = (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
    cells = re.findall(r"^\| (`.*?) \|", page[page.index("### Searches") : page.index("## Channels")], re.M)
    assert {name for cell in cells for name in re.findall(r"`(\w+)", cell)} <= set(search.__all__)
    pairs, (of, the) = model.derive(search.bigram), model.lexicon.number([b"of", b"the"]).tolist()
    assert search.following(pairs, of, the) > 10 * search.following(pairs, the, of)
    assert search.pair_count(pairs, of, the) > 1000


def test_replay_agrees_with_the_run_on_every_trial():
    scenario = unerase.Scenario(
        decoders=["word-count"], ecc="stub", channel={"name": "erasure", "peb": [1, 9.5]}, stop={"trials": 9}
    )
    _, row = unerase.run(scenario, workers=1)
    failed = [n for n in range(9) if not unerase.replay(scenario, n, row).attempts["word-count"].recovered]
    assert 0 < len(failed) == row["failures"] < 9
    assert failed[:5] == list(map(int, row["failed_trials"].split()))


def test_an_object_that_cannot_reach_a_worker_is_refused_by_name():
    lock = threading.Lock()

    class Locked(unerase.Decoder):
        def decode(self, read):
            return lock

    with pytest.raises(unerase.InputError, match="decoder 'locked' uses something that cannot be sent"):
        unerase.run(unerase.Scenario(decoders=[Locked]))
