"""Commands about plug-ins."""

from collections.abc import Callable

COMMANDS: dict[str, Callable[..., None]] = {}
