"""`requests.csv`: one row for each request that was served."""

import csv
import io
from pathlib import Path

import numpy as np

from unerase.simulator.recovery.layering import Stage, Status
from unerase.simulator.results.results import csv_cell
from unerase.simulator.running.drive_runs import saved_requests
from unerase.simulator.running.series import Series
from unerase.simulator.running.store import Store
from unerase.simulator.scenario.sweep import Point
from unerase.simulator.workload.requests import Chunk, Operation, is_empty
from unerase.text.errors import reading
from unerase.text.saving import replacing

_COLUMNS = [
    "request",
    "operation",
    "offset_bytes",
    "size_bytes",
    "arrival_us",
    "latency_us",
    "status",
    "stage",
]
_OPERATIONS = np.array([operation.name.lower() for operation in Operation], object)
_ENDINGS = np.array([[f"{status.name},{stage.name}".lower() for stage in Stage] for status in Status], object)


def write_requests(folder: Path, points: list[Point], series: list[list[Series]], store: Store) -> None:
    """Without a workload, it removes the file of an earlier run, which would pass for this run's."""
    path = folder / "requests.csv"
    if points[0].setup.workload is None:
        with reading(path):
            path.unlink(missing_ok=True)
        return
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(_line([*points[0].values, "decoder", *_COLUMNS]) + "\r\n")
        for point, rivals in zip(points, series, strict=True):
            for one in rivals:
                start = _line([*point.values.values(), one.label])
                for chunk in saved_requests(store, one):
                    file.write(_rows(start, chunk))


def _line(cells: list[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="").writerow(map(csv_cell, cells))
    return line.getvalue()


def _rows(start: str, chunk: Chunk) -> str:
    """Only the start of a row can need quoting, and the csv module would take twice as long."""
    endings = _ENDINGS[chunk["status"], chunk["stage"]]
    endings[is_empty(chunk)] = "empty,"
    endings[chunk["operation"] != Operation.READ] = ","
    numbers = (chunk[name].tolist() for name in ("request", "offset", "size", "arrival_us", "latency_us"))
    return "".join(
        f"{start},{request},{operation},{offset},{size},{arrival_us:.3f},{latency_us:.3f},{ending}\r\n"
        for operation, ending, request, offset, size, arrival_us, latency_us in zip(
            _OPERATIONS[chunk["operation"]], endings, *numbers, strict=True
        )
    )
