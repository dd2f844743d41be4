"""Commands for users' own files."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
