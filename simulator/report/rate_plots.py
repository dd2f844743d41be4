"""Plots of how often decoders fail, and at what cost."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from unerase.simulator.report.canvas import GREY, Canvas, label_plainly
from unerase.simulator.report.tables import milliseconds
from unerase.simulator.report.wording import axis_title, grouped, number, point_name, unit
from unerase.simulator.results.results import Results, Row, along, rated

_RECOVERED = "Recovered (%)"
_WIDE_SWEEP = 100


def failure_plot(results: Results) -> Figure:
    """Failure rates on a log axis, with 95% bands. Where nothing failed, only the upper bound is drawn."""
    canvas, axis, panels = _sweep_canvas(
        results, f"{unit(results).title()}s not recovered, with 95% intervals"
    )
    floor = min(row["failure_rate"] or row["failure_high"] for row in rated(results.rows)) / 2.5
    for panel, rows in zip(canvas.panels, panels, strict=False):
        curves = grouped(rows, ["decoder"])
        for place, ((decoder,), curve) in enumerate(curves.items()):
            look, places = canvas.look(decoder), _places(canvas, curve, axis)
            rate, low, high = (_column(curve, f"failure_{part}") for part in ("rate", "low", "high"))
            if not rate.all():
                # Bounds often coincide, so earlier ones are larger.
                _draw_bounds(
                    panel, places, rate, high, look["color"], size=14 - 9 * (place + 1) / len(curves)
                )
                canvas.explain("no failures: upper bound", marker="v", fillstyle="none")
            seen = np.where(rate > 0, 1, np.nan)
            _draw_curve(panel, places, rate * seen, low * seen, high * seen, look)
        panel.set(yscale="log", ylim=(floor, 1.25))
        label_plainly(panel.yaxis, lambda share: f"{100 * share:g}%")
    return _finish_sweep(canvas, results, axis, "Failure rate")


def published_plot(results: Results) -> Figure | None:
    """Recovery beside published figures, where the scenario has any."""
    if all(row.get("published_percent") is None for row in rated(results.rows)):
        return None
    canvas, axis, panels = _sweep_canvas(results, "Recovery, beside the published figures")
    for panel, rows in zip(canvas.panels, panels, strict=False):
        for (decoder,), curve in grouped(rows, ["decoder"]).items():
            look, places = canvas.look(decoder), _places(canvas, curve, axis)
            _draw_curve(panel, places, *_recovered(curve), look)
            published = _column(curve, "published_percent")
            panel.plot(places, published, linestyle="--", linewidth=0.9, fillstyle="none", **look)
        panel.set_ylim(-2, 102)
    canvas.explain("published", linestyle="--", linewidth=0.9, marker="o", fillstyle="none")
    return _finish_sweep(canvas, results, axis, _RECOVERED)


def time_plot(results: Results) -> Figure:
    """Recovery against decoding time, at the point that separates the decoders most."""
    rows = max(grouped(rated(results.rows), results.keys).values(), key=_separation)
    canvas = Canvas(results, "Recovery against decoding time", [point_name(rows[0], results.keys)])
    (panel,) = canvas.panels
    times = [max(milliseconds(row), 1e-4) for row in rows]
    for row, time in zip(rows, times, strict=True):
        rate, low, high = _recovered([row])
        panel.errorbar(
            [time], rate, [rate - low, high - rate], capsize=3, ms=8, **canvas.look(row["decoder"])
        )
    panel.set(xscale="log", xlim=(min(times) / 1.6, max(times) * 1.6), ylim=(-3, 103))
    label_plainly(panel.xaxis)
    return canvas.finish(f"Milliseconds a {unit(results)}", f"{_RECOVERED}, with 95% intervals")


def _separation(rows: list[Row]) -> tuple[float, float]:
    """The sum of the roots of the gaps favours many differences over one large one."""
    rates = np.sort(_column(rows, "failure_rate"))
    return float(np.sqrt(np.diff(rates)).sum()), -abs(rates[0] - 0.5)


def _sweep_canvas(results: Results, title: str) -> tuple[Canvas, str | None, list[list[Row]]]:
    """Curves run along one key, with a panel for each value of the others."""
    axis = along(rated(results.rows), results.keys)
    others = [key for key in results.keys if key != axis]
    panels = list(grouped(rated(results.rows), others).values())
    if axis is not None:
        panels = [sorted(rows, key=lambda row: row[axis]) for rows in panels]
    return Canvas(results, title, [point_name(rows[0], others) for rows in panels]), axis, panels


def _finish_sweep(canvas: Canvas, results: Results, axis: str | None, y_title: str) -> Figure:
    if axis is None:
        for panel in canvas.panels:
            panel.set(xticks=[], xlim=(-0.7, len(canvas.names) - 0.3))
        return canvas.finish("", y_title)
    places = np.unique(_column(rated(results.rows), axis))
    geometric = places.size > 2 and places[0] > 0 and places[-1] >= _WIDE_SWEEP * places[0]
    for panel in canvas.panels:
        if geometric and np.median(places) < places[-1] / 4:
            panel.set_xscale("log")
        if results.limit and axis == "peb":
            panel.axvline(results.limit["peb"], color=GREY, linestyle="-.", linewidth=1)
            canvas.explain(f"limit 1 - R·H/L: {results.limit['peb']:.1f}%", linestyle="-.", linewidth=1)
        label_plainly(panel.xaxis, lambda value: number(value, 3 if abs(value) >= 1000 else 4))
    return canvas.finish(axis_title(axis), y_title)


def _draw_bounds(
    panel: Axes, places: np.ndarray, rate: np.ndarray, high: np.ndarray, colour: str, size: float
) -> None:
    """Dots join a bound to its neighbours, but not to a lower rate, which would look like a fall."""
    level = np.where(rate > 0, rate, high)
    for step in (slice(at, at + 2) for at in range(rate.size - 1)):
        if rate[step][level[step].argmin()] == 0:
            panel.plot(places[step], level[step], ":", color=colour, linewidth=1.3)
    panel.plot(
        places[rate == 0], high[rate == 0], "v", color=colour, markerfacecolor="white", markersize=size
    )


def _draw_curve(
    panel: Axes, places: np.ndarray, middle: np.ndarray, low: np.ndarray, high: np.ndarray, look: Row
) -> None:
    panel.fill_between(places, low, high, color=look["color"], alpha=0.12, linewidth=0)
    # A band needs two points, so each point has a bar too.
    panel.vlines(places, low, high, color=look["color"], alpha=0.5, linewidth=1)
    panel.plot(places, middle, linewidth=1.7, **look)


def _places(canvas: Canvas, curve: list[Row], axis: str | None) -> np.ndarray:
    """Without a sweep, decoders stand side by side."""
    return _column(curve, axis) if axis else np.array([list(canvas.names).index(curve[0]["decoder"])])


def _recovered(rows: list[Row]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rate, low, high = (100 - 100 * _column(rows, f"failure_{part}") for part in ("rate", "high", "low"))
    return rate, low, high


def _column(rows: list[Row], key: str) -> np.ndarray:
    return np.array([row.get(key) for row in rows], float)
