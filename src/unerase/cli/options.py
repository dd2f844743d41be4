"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Workers = Annotated[int | None, Option(help="Processes to use. [default: one a core]", show_default=False)]
Plugins = Annotated[
    list[Path] | None, Option("--plugin", metavar="FILE.py", help="Load plug-ins from a file.")
]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a key, such as channel.peb=5,10.")
]
Seed = Annotated[int | None, Option(help="Use this seed instead of the scenario's.")]
ModelName = Annotated[str, Option("--model", metavar="FILE", help="A model from `unerase train`.")]
