"""How numbers, points and decoders are written, the same in every view."""

import math
from typing import Any

from unerase.simulator.results.results import Results, Row
from unerase.text.errors import printable

BOUNDARIES_NOTE = "* is given word boundaries, which a real device does not have."
_AXIS_TITLES = {
    "peb": "Erased bits (%)",
    "flip_percent": "Flipped bits (%)",
    "pe_cycles": "Program/erase cycles",
    "refresh_days": "Refresh period (days)",
    "retention_days": "Retention (days)",
}


def line(text: object) -> str:
    """Users' text as one line that cannot drive a terminal."""
    return printable(str(text)).replace("\n", "\\n")


def number(value: float | None, digits: int = 3) -> str:
    """
    >>> [number(value) for value in (12345.6, 0.012345, 2.5e-7, 0, None)]
    ['12,346', '0.0123', '2.5e-07', '0', '-']
    """
    if value is None:
        return "-"
    return f"{value:,.0f}" if abs(value) >= 10**digits - 0.5 else f"{value:.{digits}g}"


def percent(share: float) -> str:
    """With enough decimals that only none reads as 0, and only all as 100.

    >>> [percent(share) for share in (0, 0.5, 0.99996, 1)]
    ['0', '50.0', '99.996', '100']
    """
    if share in (0, 1):
        return f"{100 * share:.0f}"
    return f"{100 * share:.{max(1, math.ceil(-math.log10(100 * min(share, 1 - share))))}f}"


def unit(results: Results) -> str:
    """What a trial is."""
    return "read" if results.scenario.get("workload") else "sector"


def axis_title(key: str) -> str:
    return _AXIS_TITLES.get(key, line(key))


def point_name(values: dict[str, Any], keys: list[str]) -> str:
    return ", ".join(f"{line(key)} = {number(values[key], 6)}" for key in keys)


def decoder_names(results: Results) -> dict[str, str]:
    """Each decoder's label as it is shown: starred if it is given word boundaries."""
    starred = {row["decoder"] for row in results.rows if row["boundaries"]}
    return {row["decoder"]: line(row["decoder"]) + "*" * (row["decoder"] in starred) for row in results.rows}


def star_note(results: Results) -> str:
    return BOUNDARIES_NOTE if any(row["boundaries"] for row in results.rows) else ""


def setting(results: Results) -> str:
    """What all the points have in common."""
    scenario = results.scenario
    code = results.rows[0]["code"] if results.rows else scenario["ecc"]["name"]
    seeds = scenario["seed"] if isinstance(scenario["seed"], list) else [scenario["seed"]]
    return line(
        f"text: {scenario['text']}; channel: {scenario['channel']['name']}; code: {code}; "
        f"seed: {', '.join(map(str, seeds))}"
    )


def grouped(rows: list[Row], keys: list[str]) -> dict[tuple[Any, ...], list[Row]]:
    """Rows by their values of `keys`, in order."""
    groups: dict[tuple[Any, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row[key] for key in keys), []).append(row)
    return groups
