"""What all plots share: panels, a look for each decoder, axes and the legend."""

import math
import textwrap
from collections.abc import Callable
from typing import Any

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from unerase.simulator.report.wording import decoder_names, number, setting, star_note
from unerase.simulator.results.results import Results

STYLE: dict[Any, Any] = {
    "font.size": 11,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "lines.markersize": 5.5,
    "legend.frameon": False,
    "text.parse_math": False,  # a name may hold a dollar sign
    "svg.hashsalt": "unerase",
}
GREY = "#555555"
_MOST_PANELS = 12
_LEGEND_COLUMNS = 3
# Colours that stay apart for colour-blind readers. With seven markers, 63 decoders all look different.
_COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#882255", "#d55e00", "#999933", "#332288"]
_MARKERS = "osD^P<X"


class Canvas:
    """A figure with a panel for each of `titles`, or for as many as can be read."""

    def __init__(self, results: Results, title: str, titles: list[str]) -> None:
        self.names, self._results = decoder_names(results), results
        self._keys: list[Line2D] = []
        shown = titles[:_MOST_PANELS]
        if len(shown) < len(titles):
            title += f" (the first {len(shown)} of {len(titles)} panels)"
        columns = 2 if len(shown) == 4 else min(len(shown), 3)
        rows = math.ceil(len(shown) / columns)
        self._size = (7.2, 4.7) if len(shown) == 1 else (3.9 * columns + 0.4, 2.9 * rows + 1.0)
        self.figure = Figure(self._size, layout="constrained")
        self._title = title
        self.panels: list[Axes] = []
        for place, heading in enumerate(shown):
            first = self.panels[0] if self.panels else None
            panel = self.figure.add_subplot(rows, columns, place + 1, sharex=first, sharey=first)
            panel.set_title(textwrap.fill(heading, 70 if len(shown) == 1 else 38), loc="left", color=GREY)
            panel.locator_params(axis="x", nbins=4 if len(shown) > 1 else 8)
            self.panels.append(panel)

    def look(self, decoder: str) -> dict[str, Any]:
        """The same for a decoder in every plot. The code alone is grey."""
        if decoder == "none":
            return {"color": GREY, "marker": "x"}
        place = [name for name in self.names if name != "none"].index(decoder)
        return {"color": _COLOURS[place % len(_COLOURS)], "marker": _MARKERS[place % len(_MARKERS)]}

    def explain(self, label: str, **look: Any) -> None:
        """Add an entry to the legend, once."""
        if all(key.get_label() != label for key in self._keys):
            look.setdefault("linestyle", "none")
            self._keys.append(Line2D([], [], label=label, color=GREY, **look))

    def finish(self, x_title: str, y_title: str, markers: bool = True) -> Figure:
        """The legend says what the page would, so that a plot can be shown on its own."""
        for panel in self.panels:
            place = panel.get_subplotspec()
            assert place is not None
            panel.set_xlabel(x_title if place.num1 + place.get_geometry()[1] >= len(self.panels) else "")
            panel.set_ylabel(y_title if place.is_first_col() else "")
        keys = [Line2D([], [], label=name, **self.look(decoder)) for decoder, name in self.names.items()]
        for key in () if markers else keys:
            key.set_marker("")
        keys += self._keys
        # Matplotlib hides a label that starts with an underscore.
        labels = [" " + textwrap.fill(str(key.get_label()), 26) for key in keys]
        small_print = [textwrap.fill(setting(self._results), 100), star_note(self._results)]
        self.figure.legend(
            keys, labels, loc="outside lower center", ncols=_LEGEND_COLUMNS, fontsize=10, handletextpad=0.3,
            title="\n".join(filter(None, small_print)), title_fontsize=8.5,
        ).get_title().set(color=GREY, multialignment="center")  # fmt: skip
        self.figure.suptitle(self._title, x=0.01, ha="left", fontweight="bold", fontsize=12.5)
        self.figure.set_size_inches(
            self._size[0], self._size[1] + 0.24 * math.ceil(len(keys) / _LEGEND_COLUMNS)
        )
        return self.figure


def label_plainly(axis: Axis, write: Callable[[float], str] = number, decades_for_more: float = 2.6) -> None:
    """Ordinary numbers, also on a log axis, where a short range gets ticks at 2 and 5 too."""
    if axis.get_scale() == "log":
        low, high = axis.get_view_interval()
        decades = math.log10(high / low)
        steps = (1,) if decades > decades_for_more else (1, 2, 5) if decades > 0.7 else (1, 1.5, 2, 3, 5, 7)
        axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=12))
        axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(ticker.FuncFormatter(lambda value, _: write(value)))
