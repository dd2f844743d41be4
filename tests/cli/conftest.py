import csv
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from unerase.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    def rows(self, folder="out"):
        with Path(folder, "results.csv").open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))


@pytest.fixture
def command(tmp_path, monkeypatch, capfd):
    """Runs `unerase ARGUMENTS` in an empty folder, on a terminal of 80 columns."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["unerase", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Ran(ended.value.code, *capfd.readouterr())

    return run
