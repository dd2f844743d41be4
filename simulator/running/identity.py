"""Keys for saved counts: equal only if nothing that affects the counts differs."""

import hashlib
import inspect
import json
import sys
from functools import cache
from pathlib import Path

import cloudpickle
import numpy as np

import unerase
from unerase.plugins import Plugin
from unerase.simulator.scenario.setup import Setup

# These change what is shown, or how many trials are wanted, but no trial's outcome.
_HARMLESS = {"stop", "threshold_percent", "timeout_s", "notes", "published", "text", "model"}
_FLOORS = ("text", "plugins", "decoders", "channels", "ecc", "simulator")


def series_keys(setup: Setup, material_digest: str) -> list[str]:
    """One key for each of the setup's decoders."""
    described = setup.model_dump(mode="json", exclude=_HARMLESS, context={"contents": True, "mark": _mark})
    decoders = described.pop("decoders")
    shared = _digest(
        json.dumps([described, material_digest, _own_source(), np.__version__], sort_keys=True).encode()
    )
    return [_digest(json.dumps([shared, decoder], sort_keys=True).encode()) for decoder in decoders]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


@cache
def _own_source() -> str:
    root = Path(unerase.__file__).parent
    return _digest(
        b"".join(path.read_bytes() for floor in _FLOORS for path in sorted((root / floor).rglob("*.py")))
    )


def _mark(plugin: Plugin) -> str:
    """The plug-in's version and code. A class from a script or a notebook counts with all that it uses."""
    marks = [plugin.version, _digest(repr(plugin.__pydantic_private__).encode())]
    for ancestor in inspect.getmro(type(plugin)):
        if issubclass(ancestor, Plugin) and not ancestor.__module__.startswith("unerase."):
            file = getattr(sys.modules.get(ancestor.__module__), "__file__", None)
            in_module = file and ancestor.__module__ != "__main__" and "<locals>" not in ancestor.__qualname__
            marks.append(_digest(Path(str(file)).read_bytes() if in_module else cloudpickle.dumps(ancestor)))
    return " ".join(marks)
