"""Results for people: in the terminal, as plots, and as one HTML page."""

from pathlib import Path
from typing import TYPE_CHECKING

from unerase.simulator.results.results import Results, damaged

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE = "report.html"


def write_report(results: Results, folder: Path) -> None:
    """The page, and each of its plots as SVG and PNG."""
    # Matplotlib is slow to import, and a run without a folder draws nothing.
    from unerase.simulator.report.page import write_page
    from unerase.simulator.report.plots import save_plots

    write_page(results, save_plots(results, folder), folder / PAGE)


def plot(results: Results) -> "dict[str, Figure]":
    """The report's plots by name, as Matplotlib figures."""
    from unerase.simulator.report.plots import draw

    return draw(results)


def redraw(folder: Path | str) -> Results:
    """Write the report again from the results that a run left in `folder`."""
    results = Results.load(folder)
    try:
        write_report(results, Path(folder))
    except (LookupError, TypeError, ArithmeticError) as error:
        raise damaged(folder, error) from None
    return results
