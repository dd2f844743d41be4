"""Plots of a device under a workload."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from unerase.simulator.report.canvas import Canvas, label_plainly
from unerase.simulator.report.wording import grouped, point_name
from unerase.simulator.results.results import Results, Row

_MOST_POINTS = 6


def latency_plot(results: Results) -> Figure | None:
    """The tail of the read latency, on log axes, because the slowest reads are the ones that matter."""
    if not (points := _points(results, "read_latency")):
        return None
    canvas = _canvas(results, "Read latency", points)
    for panel, table, look in _curves(canvas, points, "read_latency"):
        # Each latency is reached by all the reads that the row before it leaves.
        share, latency = table.T
        panel.step(np.maximum(latency, 1e-3), np.append(1, 1 - share[:-1]), where="pre", **look)
    for panel in canvas.panels:
        panel.set(xscale="log", yscale="log")
    for panel in canvas.panels:
        label_plainly(panel.xaxis, decades_for_more=1.6)
        label_plainly(panel.yaxis, lambda share: f"{100 * share:g}%")
    return canvas.finish("Latency (µs)", "Reads at least this slow", markers=False)


def wear_plot(results: Results) -> Figure | None:
    """How erases are spread over the blocks. A run that erased nothing has no plot."""
    points = _points(results, "erase_counts")
    if not any(erases for devices in points for device in devices for erases, _ in device["erase_counts"]):
        return None
    canvas = _canvas(results, "Wear across blocks", points)
    for panel, table, look in _curves(canvas, points, "erase_counts"):
        erases, blocks = table[table[:, 0].argsort()].T
        panel.stairs(erases, np.append(0, 100 * blocks.cumsum() / blocks.sum()), baseline=None, **look)
        panel.yaxis.set_major_locator(MaxNLocator(6, integer=True))
        label_plainly(panel.yaxis)
    return canvas.finish("Blocks, least worn first (%)", "Erases", markers=False)


def _points(results: Results, table: str) -> list[list[Row]]:
    """An even sample of the points, so that the last and most worn is among them."""
    decoders = {row["decoder"] for row in results.rows}
    devices = [one | one["point"] for one in results.devices if one[table] and one["decoder"] in decoders]
    points = list(grouped(devices, results.keys).values())
    chosen = np.linspace(0, len(points) - 1, min(len(points), _MOST_POINTS))
    return [points[round(place)] for place in chosen]


def _canvas(results: Results, title: str, points: list[list[Row]]) -> Canvas:
    return Canvas(results, title, [point_name(devices[0], results.keys) for devices in points])


def _curves(
    canvas: Canvas, points: list[list[Row]], table: str
) -> Iterator[tuple[Axes, np.ndarray, dict[str, Any]]]:
    for panel, devices in zip(canvas.panels, points, strict=True):
        for place, device in enumerate(devices):
            # Curves often coincide, so earlier ones are wider.
            width = 1.4 + 2 * (len(devices) - 1 - place) / len(devices)
            look = {"color": canvas.look(device["decoder"])["color"], "linewidth": width}
            yield panel, np.array(device[table], float), look
