"""Changing a scenario's keys from outside, as `--set` does."""

import os
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

from unerase.text.errors import InputError

Key: TypeAlias = Sequence[str | int]


def parse_assignment(assignment: str) -> tuple[str, Any]:
    """`KEY=VALUE`, where the value is TOML, or words or numbers joined by commas.

    >>> parse_assignment("channel.peb=5,10"), parse_assignment("ecc=none")
    (('channel.peb', [5, 10]), ('ecc', 'none'))
    """
    key, equals, value = (part.strip() for part in assignment.partition("="))
    if not (key and equals):
        raise InputError(f"{assignment!r}: write KEY=VALUE, such as channel.peb=10.")
    return key, parse_value(value, many=key == "decoders")


def parse_value(value: str, many: bool = False) -> Any:
    for toml in (value, f"[{value}]"):
        try:
            parsed = tomllib.loads(f"value = {toml}")["value"]
        except (ValueError, RecursionError):
            continue
        return [parsed] if many and not isinstance(parsed, list) else parsed
    if value.startswith("{") or (value.startswith("[") and (not many or "{" in value)):
        raise InputError(f'{value[:60]} is not valid TOML. A table looks like {{ name = "stub" }}.')
    if many:
        return [name.strip(" \"'") for name in value.strip("[]").split(",")]
    # A path on the command line is relative to the user, not to the scenario file.
    return str(Path(value).resolve()) if set(value) & set("./\\") and os.access(value, os.F_OK) else value


def with_value(settings: Any, key: Key, value: Any) -> Any:
    """A copy of `settings` in which `key` has `value`. Decoders can be addressed by name or by place."""
    if not key:
        return value
    step, rest = key[0], key[1:]
    if isinstance(settings, list):
        places = [
            place
            for place, item in enumerate(settings)
            if str(step) in (str(place), item.get("name") if isinstance(item, dict) else item)
        ]
        if not places:
            raise InputError(
                f"cannot set {step!r}: the list has no such entry. Use a name or a place from 0."
            )
        return [
            with_value(item, rest, value) if place in places else item for place, item in enumerate(settings)
        ]
    table = {"name": settings} if isinstance(settings, str) else settings
    if not isinstance(table, dict):
        raise InputError(f"cannot set {step!r}: the key before it is not a table.")
    return {**table, step: with_value(table.get(step, {}), rest, value)}
