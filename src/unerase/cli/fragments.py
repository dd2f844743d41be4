"""Putting fragments back in order."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
