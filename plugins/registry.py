"""Finding plug-ins, and turning their names into objects."""

import importlib.metadata
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self, TypeAlias

import pluggy
from pydantic import PlainSerializer, PlainValidator, ValidationError, ValidationInfo, WithJsonSchema

from unerase.plugins import hooks
from unerase.plugins.base import Plugin, PluginError, describe_fault, explain
from unerase.plugins.channel import Channel
from unerase.plugins.code import Code
from unerase.plugins.decoder import Decoder
from unerase.plugins.source_files import SourceFile
from unerase.text.errors import InputError, reading, suggest

BUILT_IN = "built-in"
_HOOKS: dict[str, type[Plugin]] = {
    "unerase_decoders": Decoder,
    "unerase_channels": Channel,
    "unerase_codes": Code,
}
KINDS = [base.kind for base in _HOOKS.values()]


class Entry(NamedTuple):
    plugin: type[Plugin]
    origin: str


class Problem(NamedTuple):
    """Why a plug-in, or a module of them, cannot be used."""

    origin: str
    message: str

    def __str__(self) -> str:
        return f"plug-in {self.origin}: {self.message}"


class UnknownPlugin(InputError):
    """No plug-in has this name."""


@dataclass
class Registry:
    """The plug-ins at hand. One that is broken becomes a `Problem`, and leaves the others usable."""

    entries: dict[tuple[str, str], Entry] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    @classmethod
    def discover(cls, files: Iterable[Path | str] = ()) -> Self:
        """The built-in plug-ins, those of installed packages, and those in `files`."""
        registry = cls()
        points = importlib.metadata.entry_points(group=hooks.PROJECT)
        for point in sorted(points, key=lambda point: (_origin(point) != BUILT_IN, point.name)):
            registry.add(point.load, _origin(point))
        for path in dict.fromkeys(Path(file) for file in files):
            with reading(path):
                source = path.read_bytes()
            registry.add(SourceFile(str(path.resolve()), source).load, str(path))
        return registry

    def add(self, load: Callable[[], object], origin: str) -> None:
        """Register what the hooks of the module `load()` offer."""
        # A manager for each module, because pluggy cannot say which module a fault came from.
        manager = pluggy.PluginManager(hooks.PROJECT)
        manager.add_hookspecs(hooks)
        try:
            # Standard output may be carrying a decoded file.
            with redirect_stdout(sys.stderr):
                module = load()
            manager.register(module)
            _check_hook_names(manager, module)
            for hook, base in _HOOKS.items():
                for offered in getattr(manager.hook, hook)():
                    for plugin in [offered] if isinstance(offered, type | Plugin) else offered:
                        self._enter(plugin, base, origin)
        except PluginError as error:
            self.problems.append(Problem(origin, str(error)))
        except (Exception, SystemExit) as error:
            self.problems.append(Problem(origin, f"failed to load: {describe_fault(error)}"))

    def of_kind(self, kind: str) -> list[Entry]:
        return [entry for (entry_kind, _), entry in self.entries.items() if entry_kind == kind]

    def named(self, name: str) -> list[type[Plugin]]:
        """The plug-ins of any kind that have this name."""
        return [entry.plugin for (_, plain), entry in self.entries.items() if plain == _plain(name)]

    def find(self, kind: str, name: str) -> type[Plugin]:
        """Letter case and separators do not matter: `HMM2+bigram` finds `hmm2-bigram`."""
        if (entry := self.entries.get((kind, _plain(name)))) is None:
            hint = suggest(name, [entry.plugin.name for entry in self.of_kind(kind)])
            raise UnknownPlugin(f"there is no {kind} named {name!r}. {hint}")
        return entry.plugin

    def create(self, kind: str, spec: object, folder: Path = Path()) -> Any:
        """The plug-in that a name, or a table of `name` and options, describes. Objects pass through."""
        if isinstance(spec, type) and issubclass(spec, Plugin):
            spec = self._build(spec, {}, folder)
        if isinstance(spec, Plugin) and spec.kind == kind:
            return spec
        options = {"name": spec} if isinstance(spec, str) else dict(spec) if isinstance(spec, dict) else {}
        name = options.pop("name", None)
        if not isinstance(name, str):
            raise InputError(
                f'give the name of a {kind}, a table such as {{ name = "..." }} or, in Python, '
                f"an instance of unerase.{kind.title()}."
            )
        return self._build(self.find(kind, name), options, folder)

    def create_or_explain(self, kind: str, spec: object) -> Any:
        """`create`, for a description that does not come from a scenario."""
        with _explaining(kind):
            return self.create(kind, spec)

    def build_or_explain(self, plugin: type[Plugin], options: dict[str, Any]) -> Plugin:
        """An object of a class that need not be registered."""
        with _explaining(f"{plugin.kind} {plugin.name!r}"):
            return self._build(plugin, options, Path())

    def _build(self, plugin: type[Plugin], options: dict[str, Any], folder: Path) -> Plugin:
        try:
            return plugin.model_validate(options, context={"registry": self, "folder": folder})
        except ValueError:
            raise
        except Exception as error:
            raise InputError(
                f"{plugin.kind} {plugin.name!r} cannot be built: {describe_fault(error)}"
            ) from error

    def _enter(self, plugin: Any, base: type[Plugin], origin: str) -> None:
        if not (isinstance(plugin, type) and issubclass(plugin, base)):
            message = f"it offers {plugin!r} as a {base.kind}; offer a subclass of unerase.{base.__name__}"
        elif "name" in plugin.model_fields or not (isinstance(plugin.name, str) and _plain(plugin.name)):
            message = f'give {plugin.__name__} a name with letters in it, and no annotation: name = "..."'
        elif inspect.isabstract(plugin):
            message = (
                f"{base.kind} {plugin.name!r} must define {', '.join(sorted(plugin.__abstractmethods__))}"
            )
        elif (taken := self.entries.setdefault((base.kind, _plain(plugin.name)), Entry(plugin, origin))) != (
            plugin,
            origin,
        ):
            message = f"the {base.kind} name {plugin.name!r} is taken by {taken.origin}; choose another"
        else:
            return
        self.problems.append(Problem(origin, message))


@contextmanager
def _explaining(what: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{what}: {explain(error)}") from None


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def _origin(point: importlib.metadata.EntryPoint) -> str:
    if point.dist is None:
        return point.value
    return BUILT_IN if point.dist.name == hooks.PROJECT else f"{point.dist.name} {point.dist.version}"


def _check_hook_names(manager: pluggy.PluginManager, module: object) -> None:
    marked = [caller.name for caller in manager.get_hookcallers(module) or []]
    for name in marked:
        if name not in _HOOKS:
            raise PluginError(f"there is no hook named {name!r}. {suggest(name, _HOOKS)}")
    for name in _HOOKS:
        if hasattr(module, name) and name not in marked:
            raise PluginError(f"{name} is not marked as a hook. Put @unerase.hookimpl on it")
    if not marked:
        raise PluginError(f"it has no hook. Put @unerase.hookimpl on a function named {' or '.join(_HOOKS)}")


def _reference(kind: str) -> tuple[PlainValidator, PlainSerializer, WithJsonSchema]:
    def resolve(spec: object, info: ValidationInfo) -> Any:
        context = info.context or {}
        if isinstance(spec, Plugin) and spec.kind == kind:
            return spec
        return (context.get("registry") or Registry.discover()).create(
            kind, spec, context.get("folder", Path())
        )

    def describe(plugin: Plugin, info: Any) -> dict[str, Any]:
        options = plugin.model_dump(mode="json", exclude_none=True, context=info.context)
        mark = (info.context or {}).get("mark")
        return {"name": plugin.name, **options, **({"source": mark(plugin)} if mark else {})}

    return PlainValidator(resolve), PlainSerializer(describe), WithJsonSchema({"x-plugin": kind})


_DECODER, _CHANNEL, _CODE = _reference("decoder"), _reference("channel"), _reference("code")
AnyDecoder: TypeAlias = Annotated[Decoder, _DECODER[0], _DECODER[1], _DECODER[2]]
"""The type of a setting that takes a decoder: by name, as a table of options, or as an object."""
AnyChannel: TypeAlias = Annotated[Channel, _CHANNEL[0], _CHANNEL[1], _CHANNEL[2]]
AnyCode: TypeAlias = Annotated[Code, _CODE[0], _CODE[1], _CODE[2]]
