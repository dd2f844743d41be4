"""Keys for saved counts: equal only if nothing that affects the counts differs."""

import hashlib
import io
import json
import pickle
import sys
from functools import cache
from importlib.resources import files
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle
import numpy as np

from unerase.plugins import Plugin
from unerase.plugins.source_files import source_file_of
from unerase.simulator.scenario.setup import Setup
from unerase.text.errors import InputError

# These change what is shown, or how many trials are wanted, but no trial's outcome.
_HARMLESS = {"stop", "threshold_percent", "timeout_s", "notes", "published", "text", "model"}
_FLOORS = ("text", "plugins", "decoders", "channels", "ecc", "simulator")
_BOOKKEEPING = (
    "__pydantic",
    "_abc",
    "__signature__",
    "__dict__",
    "__weakref__",
    "__slotnames__",
    "__firstlineno__",
)


def series_keys(setup: Setup, material_digest: str) -> list[str]:
    """One key for each of the setup's decoders."""
    # pydantic would wrap what a mark raises, so those that may fail are tried first.
    for plugin in (*setup.decoders, setup.ecc, setup.channel):
        _mark(plugin)
    described = setup.model_dump(mode="json", exclude=_HARMLESS, context={"contents": True, "mark": _mark})
    decoders = described.pop("decoders")
    shared = _digest(
        json.dumps([described, material_digest, own_source(), np.__version__], sort_keys=True).encode()
    )
    return [_digest(json.dumps([shared, decoder], sort_keys=True).encode()) for decoder in decoders]


@cache
def own_source() -> str:
    """A digest of the code that trials run."""
    return _digest(b"".join(_sources(Path(str(files(f"unerase.{floor}")))) for floor in _FLOORS))


def unsendable(who: str, error: Exception) -> InputError:
    return InputError(
        f"{who} uses something that cannot be sent to a worker ({error}). "
        "Make that inside a method, or move the class to a file or a package."
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def _sources(folder: Path) -> bytes:
    return b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py")))


def _mark(plugin: Plugin) -> str:
    """The plug-in's version and code."""
    fingerprint, state = io.BytesIO(), (type(plugin), plugin.__pydantic_private__)
    try:
        _Fingerprinter(fingerprint).dump(state)  # type: ignore[no-untyped-call]
    except (TypeError, pickle.PicklingError) as error:
        raise unsendable(f"{plugin.kind} {plugin.name!r}", error) from None
    homes = [_home(ancestor) for ancestor in type(plugin).__mro__ if issubclass(ancestor, Plugin)]
    return " ".join([str(plugin.version), _digest(fingerprint.getvalue()), *homes])


@cache
def _home(plugin: type) -> str:
    """A digest of the file or the whole package that defines a class, as it was first seen."""
    if file := source_file_of(plugin):
        return _digest(file.source)
    top = sys.modules.get(plugin.__module__.partition(".")[0])
    if top is None or top.__name__ in {"unerase", "__main__"}:
        return ""
    if folders := getattr(top, "__path__", None):
        return _digest(b"".join(_sources(Path(folder)) for folder in folders))
    path = getattr(top, "__file__", None)
    return _digest(Path(path).read_bytes()) if path else ""


class _Fingerprinter(cloudpickle.Pickler):
    """Writes a class from a script or a notebook with all that it uses, the same way in every session."""

    def persistent_id(self, thing: Any) -> list[str] | None:
        """The order of a set changes from session to session."""
        return sorted(map(repr, thing)) if isinstance(thing, set | frozenset) else None

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, CodeType):
            return tuple, ((thing.co_code, thing.co_consts, thing.co_names),)
        if not isinstance(thing, type):
            return super().reducer_override(thing)  # type: ignore[no-untyped-call]
        if thing.__module__ == "__main__" or "<locals>" in thing.__qualname__:
            members = {name: part for name, part in vars(thing).items() if not name.startswith(_BOOKKEEPING)}
            return str, (thing.__qualname__,), (thing.__bases__, members)
        if source_file_of(thing):
            # Its module's name depends on where the file lies.
            return str, (thing.__qualname__,)
        return super().reducer_override(thing)  # type: ignore[no-untyped-call]
