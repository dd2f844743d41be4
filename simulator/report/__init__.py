"""Results for people: in the terminal, as plots, and as one HTML page."""

from pathlib import Path

from unerase.simulator.results.results import Results


def write_report(results: Results, folder: Path) -> None:
    pass
