"""Plug-ins that come as one Python file, as `--plugin` gives them."""

import hashlib
import sys
from dataclasses import dataclass
from types import ModuleType
from typing import Any


@dataclass(frozen=True)
class SourceFile:
    """Unpickling one imports it, so a worker needs no copy of the file."""

    path: str
    source: bytes

    def load(self) -> ModuleType:
        """The module, which is run once for each version of the file."""
        name = f"unerase_plugin_{hashlib.sha256(repr(self).encode()).hexdigest()[:12]}"
        if name not in sys.modules:
            module = sys.modules[name] = ModuleType(name)
            vars(module).update(__file__=self.path, __source_file__=self)
            try:
                exec(compile(self.source, self.path, "exec", dont_inherit=True), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
        return sys.modules[name]

    def __reduce__(self) -> tuple[Any, ...]:
        return _imported, (self.path, self.source)


def source_file_of(defined: type) -> SourceFile | None:
    return getattr(sys.modules.get(defined.__module__), "__source_file__", None)


def _imported(path: str, source: bytes) -> SourceFile:
    file = SourceFile(path, source)
    file.load()
    return file
