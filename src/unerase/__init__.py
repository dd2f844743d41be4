"""Simulate worn storage of compressed text, and get the text back with decoders that know the language."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from unerase.api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    """The public API is imported on first use, so that the command line starts at once."""
    floors = {"api", "channels", "cli", "decoders", "ecc", "plugins", "scenarios", "simulator", "text"}
    if name in floors or (name.startswith("_") and name not in {"__all__", "__version__"}):
        raise AttributeError(f"module 'unerase' has no attribute {name!r}")
    return getattr(importlib.import_module("unerase.api"), name)


def __dir__() -> list[str]:
    return list(__getattr__("__all__"))
