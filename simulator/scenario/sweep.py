"""Turning lists of numbers into points."""

import itertools
import math
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from unerase.simulator.scenario.overrides import with_value
from unerase.simulator.scenario.setup import Setup
from unerase.text.errors import InputError

MOST_POINTS = 2000
# Shown in results even when they are not swept, because readers look for them.
_ALWAYS_SHOWN = [("channel", "peb"), ("channel", "flip_percent"), ("device", "pe_cycles")]


class Axis(NamedTuple):
    key: tuple[str | int, ...]
    values: list[float]


class Point(NamedTuple):
    values: dict[str, float]  # by column name
    setup: Setup


def expand(settings: dict[str, Any], context: dict[str, Any]) -> list[Point]:
    """Every combination of the swept values; the last key changes fastest."""
    axes = _find_axes(settings, context)
    limit_points(math.prod(len(axis.values) for axis in axes))
    for key in _ALWAYS_SHOWN:
        if isinstance(value := _at(settings, key), int | float):
            axes.append(Axis(key, [value]))
    names = _column_names(settings, axes)
    points: list[Point] = []
    built: dict[tuple[object, ...], Any] = {}
    for values in itertools.product(*(axis.values for axis in axes)):
        chosen = settings
        for axis, value in zip(axes, values, strict=True):
            chosen = with_value(chosen, axis.key, value)
        # Points share the tables that they agree on, so a matrix or a trace is read and built once.
        tables = {
            key: (key, *(value for axis, value in zip(axes, values, strict=True) if axis.key[0] == key))
            for key in (*settings, "decoders", "ecc", "channel")
        }
        known = {key: built[table] for key, table in tables.items() if table in built}
        setup = Setup.model_validate(chosen | known, context=context)
        built |= {table: getattr(setup, key) for key, table in tables.items()}
        points.append(Point(dict(zip(names, values, strict=True)), setup))
    return points


def limit_points(count: int) -> None:
    if count > MOST_POINTS:
        raise InputError(
            f"this sweeps {count:,} points, and the limit is {MOST_POINTS:,}. Sweep fewer values."
        )


def _find_axes(settings: dict[str, Any], context: dict[str, Any]) -> list[Axis]:
    """A list sweeps wherever one number is expected, so the validator's complaints say where sweeps are."""
    try:
        Setup.model_validate(settings, context=context)
    except ValidationError as error:
        faults = error.errors()
    else:
        return []
    axes = {}
    for fault in faults:
        if _wants_a_number(fault) and isinstance(values := fault["input"], list):
            key = fault["loc"]
            while key and _at(settings, key) is not values:
                key = key[:-1]
            if not key:
                continue
            name = ".".join(map(str, key))
            if not values or not all(type(value) in {int, float} for value in values):
                raise InputError(f"{name}: give a number, or a list of numbers to sweep.")
            if len(set(values)) < len(values):
                raise InputError(f"{name}: a value is repeated. List each once.")
            axes[key] = Axis(key, values)
    return list(axes.values())


def _wants_a_number(fault: ErrorDetails) -> bool:
    if fault["type"] == "literal_error":
        return str(fault["ctx"]["expected"])[0].isdigit()
    # A number in a row of a table does not sweep.
    return fault["type"] in {"int_type", "float_type"} and not isinstance(fault["loc"][-1], int)


def _at(settings: Any, key: tuple[str | int, ...]) -> Any:
    for step in key:
        try:
            settings = settings[step]
        except (KeyError, IndexError, TypeError):
            return None
    return settings


def _column_names(settings: dict[str, Any], axes: list[Axis]) -> list[str]:
    """The key's last part where that is clear: `peb`, but `ngram.effort` and `stop.trials`."""
    last = [axis.key[-1] for axis in axes]
    names = []
    for key, _ in axes:
        if key[0] == "decoders":
            names.append(f"{_at(settings, (*key[:-1], 'name'))}.{key[-1]}")
        else:
            names.append(
                ".".join(map(str, key)) if key[0] == "stop" or last.count(key[-1]) > 1 else str(key[-1])
            )
    return [
        ".".join(map(str, axis.key)) if names.count(name) > 1 else name
        for axis, name in zip(axes, names, strict=True)
    ]
