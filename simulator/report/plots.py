"""Which plots a run has, and their files."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeAlias

import matplotlib
from matplotlib.figure import Figure

from unerase.simulator.report.canvas import STYLE
from unerase.simulator.report.device_plots import latency_plot, wear_plot
from unerase.simulator.report.rate_plots import failure_plot, published_plot, time_plot
from unerase.simulator.results.results import Results, rated
from unerase.text.saving import replacing

_Plots: TypeAlias = dict[str, Callable[[Results], Figure | None]]
_OF_RATES: _Plots = {"failures": failure_plot, "published": published_plot, "time": time_plot}
_OF_DEVICES: _Plots = {"latency": latency_plot, "wear": wear_plot}
_PLOTS = _OF_RATES | _OF_DEVICES
_PNG_DPI = 140


class Picture(NamedTuple):
    title: str
    svg: bytes
    wide: bool


def draw(results: Results) -> dict[str, Figure]:
    with matplotlib.rc_context(STYLE):
        plots = _PLOTS if rated(results.rows) else _OF_DEVICES
        figures = {name: plot(results) for name, plot in plots.items()}
    return {name: figure for name, figure in figures.items() if figure is not None}


def save_plots(results: Results, folder: Path) -> list[Picture]:
    """Plots of an earlier run that this one lacks are removed, so that none is mistaken for this run's."""
    figures, pictures = draw(results), []
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        for name, figure in figures.items():
            with replacing(folder / f"plot-{name}.png") as scratch:
                figure.savefig(scratch, dpi=_PNG_DPI)
            # Laying it out is half the work, and once is enough.
            figure.set_layout_engine(None)
            with replacing(folder / f"plot-{name}.svg") as scratch:
                figure.savefig(scratch, metadata={"Date": None, "Creator": None})
                pictures.append(Picture(figure.get_suptitle(), scratch.read_bytes(), len(figure.axes) > 1))
    for name in _PLOTS.keys() - figures.keys():
        for suffix in ("png", "svg"):
            (folder / f"plot-{name}.{suffix}").unlink(missing_ok=True)
    return pictures
