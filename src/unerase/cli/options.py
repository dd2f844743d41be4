"""Options that several commands share, and how they complain."""

import io
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from unerase.text.errors import printable

Workers = Annotated[int | None, Option(help="Processes to use. [default: one a core]", show_default=False)]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE.py", help="Load plug-ins from a file.")
]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a key, such as channel.peb=5,10.")
]
Seed = Annotated[int | None, Option(help="Use this seed instead of the scenario's.")]
ModelName = Annotated[str, Option("--model", metavar="FILE", help="A model from `unerase train`.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        import importlib.metadata

        print(f"unerase {importlib.metadata.version('unerase')}")
        raise Exit


def general(
    _version: Annotated[
        bool, Option("--version", help="Show the version and exit.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    # A console that cannot show a character must not cost a run its results.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")


def complain(problems: Iterable[object]) -> None:
    for problem in problems:
        print(f"error: {printable(str(problem))}", file=sys.stderr)
