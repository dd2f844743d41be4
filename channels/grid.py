"""A user's CSV table of measurements against wear."""

import csv
import io
import itertools
import math
from bisect import bisect_right
from collections.abc import Iterator, Mapping

import numpy as np

from unerase.plugins import Exposure, TextFile
from unerase.text.bits import Floats
from unerase.text.comments import is_comment
from unerase.text.errors import InputError, suggest

# Each column of wear, with its field of `Exposure` and how many of the field's units make one of its own.
_WEAR = {
    "pe_cycles": ("pe_cycles", 1),
    "retention_days": ("retention_hours", 24),
    "reads_per_page": ("reads", 1),
}
_MOST_ROWS = 100_000


class Grid:
    """Values at every combination of the wear columns' values, joined by straight lines.

    `limits` has the least and the greatest value of each column of measurements that the file may have.
    """

    def __init__(self, file: TextFile, limits: Mapping[str, tuple[float, float]]) -> None:
        self.path = file.path
        limits = {**dict.fromkeys(_WEAR, (0, math.inf)), **limits}
        lines = self._lines(file.text)
        names = self._header(*next(lines, (1, [])), limits)
        wear = [name for name in names if name in _WEAR]
        self.columns = [name for name in names if name not in _WEAR]
        rows: dict[tuple[float, ...], list[float]] = {}
        for line, cells in lines:
            if len(cells) != len(names):
                raise self._fault(
                    line, f"it has {len(cells)} values for {len(names)} columns. Give one for each"
                )
            row = {
                name: self._number(line, name, cell, *limits[name])
                for name, cell in zip(names, cells, strict=True)
            }
            if (place := tuple(row[name] for name in wear)) in rows:
                raise self._fault(line, "an earlier row has the same wear. Keep one of them")
            if len(rows) == _MOST_ROWS:
                raise self._fault(line, f"a table may have at most {_MOST_ROWS:,} rows. Thin it out")
            rows[place] = [row[name] for name in self.columns]
        if not rows:
            raise InputError(f"{self.path}: the table has no rows. Add some under the header.")
        self.axes = {name: sorted({place[at] for place in rows}) for at, name in enumerate(wear)}
        for place in itertools.product(*self.axes.values()):
            if place not in rows:
                where = ", ".join(f"{name} = {value:g}" for name, value in zip(wear, place, strict=True))
                raise InputError(f"{self.path}: there is no row for {where}. Give every combination.")
        self.values = np.array([rows[place] for place in sorted(rows)]).reshape(
            *map(len, self.axes.values()), -1
        )

    def at(self, exposure: Exposure) -> dict[str, float]:
        """Outside the table, the values at its edge."""
        values: Floats = self.values
        for name, axis in self.axes.items():
            wanted = max(_wear(exposure, name), axis[0])
            low = bisect_right(axis, wanted) - 1
            if low + 1 == len(axis):
                values = values[low]
            else:
                share = (wanted - axis[low]) / (axis[low + 1] - axis[low])
                values = values[low] * (1 - share) + values[low + 1] * share
        return dict(zip(self.columns, values.tolist(), strict=True))

    def responds_to(self) -> frozenset[str]:
        return frozenset(_WEAR[name][0] for name, axis in self.axes.items() if len(axis) > 1)

    def caveats(self, exposure: Exposure) -> list[str]:
        return [
            f"Some reads lie outside the `{name}` of {self.path}; they use the values at its edge."
            for name, axis in self.axes.items()
            if len(axis) > 1 and not axis[0] <= round(_wear(exposure, name), 9) <= axis[-1]
        ]

    def _lines(self, text: str) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=text.count), skipinitialspace=True)
        try:
            for cells in reader:
                while cells and not cells[-1].strip():
                    cells.pop()
                if cells and not is_comment(cells[0]):
                    yield reader.line_num, cells
        except csv.Error as error:
            raise self._fault(reader.line_num, f"{error}. Save the table as CSV") from None

    def _header(self, line: int, cells: list[str], limits: Mapping[str, object]) -> list[str]:
        names = ["_".join(cell.lower().replace("-", " ").split()) for cell in cells]
        for name in names:
            if name not in limits:
                hint = suggest(name, limits).removesuffix(".")
                raise self._fault(
                    line, f"the first row names the columns, and {name[:40]!r} is not one. {hint}"
                )
            if names.count(name) > 1:
                raise self._fault(line, f"the column {name!r} is there twice. Remove one")
        if set(names) <= set(_WEAR):
            first = next(name for name in limits if name not in _WEAR)
            raise self._fault(line, f"the table has no column of measurements. Add one, such as {first!r}")
        return names

    def _number(self, line: int, name: str, cell: str, least: float, most: float) -> float:
        try:
            value = float(cell)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self._fault(line, f"{name} is {cell[:40]!r}. Write a plain number, such as 1500 or 0.25")
        if not least <= value <= most:
            raise self._fault(line, f"{name} is {value:g}. It must be from {least:g} to {most:g}")
        return value

    def _fault(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {problem}{'' if problem.endswith('?') else '.'}")


def _wear(exposure: Exposure, column: str) -> float:
    field, unit = _WEAR[column]
    return float(getattr(exposure, field) / unit)
