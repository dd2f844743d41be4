"""Where each decoder's failure rate crosses a chosen level."""

import math
from itertools import pairwise

from unerase.simulator.results.results import Row, along, rated


def find_thresholds(rows: list[Row], keys: list[str], percent: float) -> list[Row]:
    """One row for each curve. `value`, `low` and `high` are None where the sweep does not bracket them.

    `low` and `high` are where the ends of the points' intervals cross. Between points, log-odds are taken
    to be straight, so a coarse sweep adds an error that they do not show. Next to a point where none or
    all failed, nothing is known of the slope, so the interval reaches to the end of that step.
    """
    rows = rated(rows)
    if (axis := along(rows, keys)) is None:
        return []
    curves: dict[tuple[object, ...], list[Row]] = {}
    others = [key for key in [*keys, "decoder"] if key != axis]
    for row in sorted(rows, key=lambda row: row[axis]):
        curves.setdefault(tuple(row[key] for key in others), []).append(row)
    thresholds = []
    for identity, curve in curves.items():
        rising = curve[0]["failure_rate"] <= curve[-1]["failure_rate"]
        value, early, late = (
            _crossing(curve if rising else curve[::-1], axis, column, percent / 100)
            for column in ("failure_rate", "failure_high", "failure_low")
        )
        thresholds.append(
            dict(zip(others, identity, strict=True))
            | {"key": axis, "percent": percent, "value": value}
            | {"low": early if rising else late, "high": late if rising else early}
            | {
                "outside": ""
                if value is not None
                else "always above"
                if curve[0 if rising else -1]["failure_rate"] > percent / 100
                else "never reached"
            }
        )
    return thresholds


def _crossing(curve: list[Row], axis: str, column: str, level: float) -> float | None:
    for before, after in pairwise(curve):
        if before[column] <= level < after[column]:
            if column != "failure_rate" and (before[column] == 0 or after[column] == 1):
                return float((after if before[column] == 0 else before)[axis])
            low, high = (_log_odds(row[column], row["trials"], level) for row in (before, after))
            share = (math.log(level / (1 - level)) - low) / (high - low)
            return float(before[axis] + share * (after[axis] - before[axis]))
    return None


def _log_odds(rate: float, trials: int, level: float) -> float:
    """None or all failing counts as half a trial from the end, but stays on its side of the level."""
    if rate in (0, 1):
        rate = min(0.5 / trials, level / 2) if rate == 0 else max(1 - 0.5 / trials, (1 + level) / 2)
    return math.log(rate / (1 - rate))
