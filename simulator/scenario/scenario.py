"""A scenario, checked and expanded."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import ValidationError

from unerase import scenarios
from unerase.plugins import Registry
from unerase.plugins.base import explain
from unerase.plugins.registry import UnknownPlugin
from unerase.simulator.scenario.overrides import with_value
from unerase.simulator.scenario.setup import Setup
from unerase.simulator.scenario.sweep import Point, expand, limit_points
from unerase.text.errors import InputError, reading, suggest

_LARGEST_FILE = 2**20


def bundled_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(scenarios.__file__).parent.glob("*.toml"))}


class Scenario:
    """Takes the keys of a scenario file. Plug-ins may be given as objects, and sweeps as any sequence.

    >>> scenario = Scenario(decoders=["none", "hmm2"], channel={"name": "erasure", "peb": range(5, 16, 5)})
    >>> [point.values for point in scenario.points]
    [{'peb': 5}, {'peb': 10}, {'peb': 15}]
    """

    points: list[Point]

    def __init__(self, **settings: Any) -> None:
        self._check(settings, "scenario", Path(), Registry.discover())

    @classmethod
    def load(
        cls,
        source: Path | str,
        overrides: Mapping[str, Any] | None = None,
        plugins: Iterable[Path | str] = (),
    ) -> Self:
        """A file or a bundled scenario. `overrides` has dotted keys; `plugins` are Python files."""
        path, bundled = Path(source), bundled_scenarios()
        folder = path.parent
        if not path.is_file() and not path.suffix and len(path.parts) == 1:
            if path.name.lower() not in bundled:
                raise InputError(
                    f"{source}: there is no such file or bundled scenario. {suggest(path.name, bundled)}"
                )
            path = bundled[path.name.lower()]
        with reading(path), path.open(encoding="utf-8-sig") as file:
            toml = file.read(_LARGEST_FILE + 1)
        if len(toml) > _LARGEST_FILE:
            raise InputError(f"{source}: a scenario file may have at most {_LARGEST_FILE >> 20} MiB.")
        try:
            settings = tomllib.loads(toml)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{source}: this is not valid TOML: {error}. {_advice(toml, error)}") from None
        if not settings:
            raise InputError(f"{source}: the file has no settings. `unerase new` prints one to start from.")
        for key, value in _plain(overrides or {}).items():
            first, *_ = steps = key.split(".")
            if first not in settings and first in {"decoders", "ecc", "channel"}:
                settings[first] = Setup.model_fields[first].default
            settings = with_value(settings, steps, value)
        scenario = cls.__new__(cls)
        scenario._check(settings, str(source), folder, Registry.discover(plugins))
        return scenario

    @property
    def name(self) -> str:
        return Path(self.source).stem

    def __repr__(self) -> str:
        decoders = ", ".join(decoder.name for decoder in self.points[0].setup.decoders)
        return f"<Scenario {self.name!r}: {decoders} at {len(self.points)} point(s)>"

    def _check(self, settings: dict[str, Any], source: str, folder: Path, registry: Registry) -> None:
        self.source, self.folder = source, folder
        self.problems = [str(problem) for problem in registry.problems]
        self.settings = _plain(settings)
        if registry.problems:
            self._drop_unloadable_decoders(registry)
        try:
            _refuse_impossible_paths(self.settings)
            self.points = expand(self.settings, {"registry": registry, "folder": folder})
        except (ValidationError, InputError) as error:
            message = explain(error) if isinstance(error, ValidationError) else str(error)
            raise InputError("\n".join([f"{source}: {message}", *self.problems])) from None

    def _drop_unloadable_decoders(self, registry: Registry) -> None:
        """A decoder may be missing because its plug-in broke. The others still deserve their results."""
        specs = self.settings.get("decoders")
        usable, missing = [], []
        for spec in specs if isinstance(specs, list) else ():
            name = spec.get("name") if isinstance(spec, dict) else spec
            try:
                if isinstance(name, str):
                    registry.find("decoder", name)
                usable.append(spec)
            except UnknownPlugin as error:
                missing.append(f"{error} It was left out.")
        if usable:
            self.settings["decoders"] = usable
            self.problems += missing


def _refuse_impossible_paths(settings: dict[str, Any]) -> None:
    """An empty path would mean the scenario's whole folder."""
    for key in ("text", "model"):
        if isinstance(path := settings.get(key), str) and (not path.strip() or "\0" in path):
            raise InputError(f"{key}: {path!r} is not a name or a path. Give one, or remove the key.")


def _advice(toml: str, error: Exception) -> str:
    """The line is shown with escapes, because curly quotes and no-break spaces look like the real thing."""
    found = re.search(r"at line (\d+)", str(error))
    if found is None:
        return "Look for a bracket or a quote that is not closed."
    line = toml.split("\n")[int(found[1]) - 1]
    hint = ", with plain spaces and straight quotes" * (not line.isascii())
    return f"Mend {line[:80]!a}{hint}."


def _plain(value: Any) -> Any:
    """What TOML would have given for a value from Python."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, range):
        limit_points(len(value))
    if type(value) in {list, tuple, range}:
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value
