"""The results of a run, and their files."""

import csv
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self, TypeAlias

from pydantic import TypeAdapter, ValidationError

from unerase.plugins.base import explain
from unerase.text.errors import InputError, printable, reading
from unerase.text.saving import replacing

FORMAT_VERSION = 1
Row: TypeAlias = dict[str, Any]


@dataclass(repr=False)
class Results:
    """Plain data throughout: `pandas.DataFrame(results.rows)` works as it is, and so do the other tables."""

    name: str
    scenario: dict[str, Any]
    """Every setting that was in effect."""
    versions: dict[str, str]
    keys: list[str]
    """The columns that say which point a row belongs to."""
    rows: list[Row] = field(default_factory=list)
    """One for each point and decoder."""
    pairs: list[Row] = field(default_factory=list)
    """One for each point and two decoders, with the paired test."""
    thresholds: list[Row] = field(default_factory=list)
    examples: list[dict[str, Any]] = field(default_factory=list)
    """For each `point`, its first trial: under `decoders`, an `Excerpt` as a dictionary for each."""
    devices: list[dict[str, Any]] = field(default_factory=list)
    """For each `point` and `decoder` of a run with a workload: `read_latency` as rows of [share of reads,
    microseconds that they stay within], and `erase_counts` as rows of [erases, blocks with that many]."""
    limit: dict[str, float] | None = None
    """The `peb` past which no decoder with this model can work, with the figures behind it."""
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What failed. If there are any, the results are incomplete."""
    interrupted: bool = False

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __repr__(self) -> str:
        # The report imports this module.
        from unerase.simulator.report.terminal import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from unerase.simulator.report.page import notebook_table

        return notebook_table(self)

    def save(self, folder: Path) -> None:
        with replacing(folder / "results.json") as scratch:
            scratch.write_text(json.dumps({"format": FORMAT_VERSION, **asdict(self)}), encoding="utf-8")
        always = [*self.keys, "decoder", "trials", "failures", "silent", "seconds"]
        write_csv(folder / "results.csv", self.rows, always)
        write_csv(folder / "pairs.csv", self.pairs, [*self.keys, "first", "second"])
        write_csv(folder / "thresholds.csv", self.thresholds, ["decoder"])

    @classmethod
    def load(cls, folder: Path | str) -> Self:
        path = Path(folder) / "results.json"
        with reading(path):
            text = path.read_text(encoding="utf-8-sig")
        try:
            saved = json.loads(text)
            if (version := saved.pop("format")) == FORMAT_VERSION:
                return TypeAdapter(cls).validate_python(saved)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise damaged(folder, error) from None
        raise InputError(f"{path}: format version {version} is newer than this unerase. Upgrade it.")


def damaged(folder: Path | str, error: Exception) -> InputError:
    cause = explain(error) if isinstance(error, ValidationError) else f"{type(error).__name__}: {error}"
    return InputError(
        f"{Path(folder) / 'results.json'}: not a results file, or a damaged one ({cause}). "
        "Run the scenario again."
    )


def rated(rows: list[Row]) -> list[Row]:
    """The rows that have a failure rate. A workload that only writes has none."""
    return [row for row in rows if row["trials"]]


def along(rows: list[Row], keys: list[str]) -> str | None:
    """The swept key that curves run along: the one with the most values."""
    counts = {key: len({row[key] for row in rows}) for key in keys if key != "seed"}
    axis = max(counts, key=counts.__getitem__, default=None)
    return axis if axis is not None and counts[axis] > 1 else None


def write_csv(path: Path, rows: list[Row], first_columns: list[str]) -> None:
    columns = list(dict.fromkeys([*first_columns, *(column for row in rows for column in row)]))
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(csv_cell, columns))
        writer.writerows([csv_cell(row.get(column)) for column in columns] for row in rows)


def csv_cell(value: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value).replace("\n", "\\n")
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
