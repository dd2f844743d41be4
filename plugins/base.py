"""What decoders, channels and codes have in common."""

import re
import sysconfig
import traceback
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, TypeAlias

from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from unerase.plugins.source_files import source_file_of
from unerase.text.errors import InputError, reading, suggest

_LARGEST_OPTION_FILE = 64 * 2**20
# pydantic names the branch of a union among the keys.
_UNION_BRANCH = re.compile(r"(constrained-)?(int|float|str|bool)|.*\[.*\]")
_LIBRARIES = ("<frozen", sysconfig.get_path("stdlib"), sysconfig.get_path("purelib"))
_WANTED = {
    "model_type": "should be a table",
    "dict_type": "should be a table",
    "list_type": "should be a list, in [brackets]",
    "string_type": "should be text, in quotes",
    "int_type": "should be a whole number",
    "float_type": "should be a number",
    "bool_type": "should be true or false",
}


class Settings(BaseModel):
    """Typed keys of a scenario. Unknown keys are refused, and a field's docstring is its documentation."""

    model_config = ConfigDict(
        extra="forbid", strict=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _knows_every_key(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise InputError(f"unknown key {key!r}. {suggest(str(key), cls.model_fields)}")
        return given


def explain(error: ValidationError) -> str:
    """The first fault, as `key: what is wrong`."""
    fault = error.errors()[0]
    parts = [part for part in fault["loc"] if not _UNION_BRANCH.fullmatch(str(part))]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts).lstrip(".")
    if fault["type"] == "value_error":
        message = str(fault["ctx"]["error"])
    elif fault["type"] == "missing":
        message = "this key is needed. Add it."
    else:
        wanted = _WANTED.get(fault["type"], fault["msg"].removeprefix("Input "))
        counted = fault["type"] in {"too_short", "too_long"}
        message = wanted.replace(" after validation", "").lower() if counted else wanted
        message += "." if counted else f", not {repr(fault['input'])[:60]}."
    return f"{key}: {message}" if key else message


class Plugin(Settings):
    """A plug-in's fields are its options. An instance is a light description that is sent to workers:
    build anything heavy on first use, in a `functools.cached_property` or with `Model.derive`."""

    kind: ClassVar[str]
    name: ClassVar[str]
    """What scenarios call it. The default is the class's name in lower case, with hyphens."""
    version: ClassVar[str] = ""
    """Saved counts are not reused once this changes, or the file that defines the class does."""
    check_with: ClassVar[dict[str, Any]] = {}
    """Options for `unerase check` to use, if some have no default."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "name" not in vars(cls):
            cls.name = re.sub("(?<=[a-z0-9])(?=[A-Z])", "-", cls.__name__).lower()

    @classmethod
    def summary(cls) -> str:
        """The first line of the docstring."""
        return (cls.__doc__ or "").strip().split("\n")[0]

    def describe(self) -> dict[str, Any]:
        """The table that names this plug-in in a scenario, with every option."""
        return {"name": self.name, **self.model_dump(mode="json", exclude_none=True)}

    def __reduce__(self) -> tuple[Any, ...]:
        """The files that define the class go first, so that it exists where this is unpickled."""
        files = [file for ancestor in type(self).__mro__ if (file := source_file_of(ancestor))]
        return _blank, (files, type(self)), self.__getstate__()


def _blank(_files: object, plugin: type[Plugin]) -> Plugin:
    return plugin.__new__(plugin)


class PluginError(Exception):
    """A plug-in broke its contract."""


def describe_fault(error: BaseException) -> str:
    """What a plug-in raised and where, in a line. The place is in its own code, not in a library's."""
    if isinstance(error, PluginError | InputError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)]
    frame = (own or frames)[-1]
    place = "" if isinstance(error, SyntaxError) else f" ({Path(frame.filename).name}, line {frame.lineno})"
    wrote = re.search("read-?only|WRITEABLE", str(error))
    hint = "; it wrote to its input, so copy that first" if wrote else ""
    return f"{type(error).__name__}: {error}{place}{hint}"


class TextFile(NamedTuple):
    """A file named by an option. It is read at once, so workers need no shared disk."""

    path: str
    text: str


def folder_of(info: ValidationInfo) -> Path:
    """What paths are relative to: the scenario file's folder, if there is one."""
    folder: Path = (info.context or {}).get("folder", Path())
    return folder


def _read_option_file(value: object, info: ValidationInfo) -> TextFile:
    if isinstance(value, TextFile):
        return value
    if not isinstance(value, str | Path):
        raise InputError("give a file's path, in quotes")
    path = folder_of(info) / value
    with reading(path), path.open(encoding="utf-8-sig") as file:
        text = file.read(_LARGEST_OPTION_FILE + 1)
    if len(text) > _LARGEST_OPTION_FILE:
        raise InputError(f"{path}: the limit for this file is {_LARGEST_OPTION_FILE >> 20} MiB")
    return TextFile(str(value), text)


def _name_or_content(file: TextFile, info: Any) -> str:
    return file.text if (info.context or {}).get("contents") else file.path


FileOption: TypeAlias = Annotated[
    TextFile,
    PlainValidator(_read_option_file),
    PlainSerializer(_name_or_content),
    WithJsonSchema({"type": "string"}),
]
"""The type of an option that names a text file."""
