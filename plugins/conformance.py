"""The checks that every plug-in must pass. Each raises if the plug-in breaks its contract.

A check may return the bytes that it saw. They must be the same in any other process.
"""

from collections.abc import Callable
from typing import Any

from pydantic import ValidationError

from unerase.plugins import channel_checks, code_checks, decoder_checks
from unerase.plugins.base import Plugin, PluginError
from unerase.text.errors import InputError

_EXAMPLE_PEB = 10
_BOUNDS = (("ge", "gt"), ("le", "lt"))


def checks_for(plugin: Plugin) -> dict[str, Callable[[Any], bytes | None]]:
    """By name, in the order in which to run them."""
    module = {"decoder": decoder_checks, "channel": channel_checks, "code": code_checks}[plugin.kind]
    return {"options": _options, **module.CHECKS}


def example_options(plugin: type[Plugin]) -> list[dict[str, Any]]:
    """Options to try in turn, for a plug-in that cannot be built without some.

    A needed option that `check_with` does not give takes a number low in its range.
    """
    needed = {}
    for key, field in plugin.model_fields.items():
        if field.is_required() and field.annotation in (int, float):
            low, high = (
                next(
                    (getattr(rule, end) for rule in field.metadata for end in ends if hasattr(rule, end)),
                    None,
                )
                for ends in _BOUNDS
            )
            step = 1 if high is None else (high - (low or 0)) / 10
            needed[key] = field.annotation((low or 0) + step)
    needed |= plugin.check_with
    return [needed, needed | {"peb": _EXAMPLE_PEB}] if "peb" in plugin.model_fields else [needed]


def _options(plugin: Plugin) -> None:
    """Options are typed, unknown ones are refused, and the same ones build the same plug-in."""
    kind = type(plugin)
    kind.model_json_schema()
    if not kind.summary():
        raise PluginError("it has no docstring; `unerase list` shows the first line")
    given = {key: getattr(plugin, key) for key in plugin.model_fields_set}
    try:
        kind.model_validate(given | {"no_such_option": 1})
    except (ValidationError, InputError):
        pass
    else:
        raise PluginError("it accepts an option that it does not have")
    if kind.model_validate(given).describe() != plugin.describe():
        raise PluginError("the same options build different plug-ins")
