"""Putting fragments back in order."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from unerase.cli.options import ModelName


def reassemble(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Fragments of text, one a file.")],
    model: ModelName = "default",
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Write each link's confidence here, as JSON Lines.")
    ] = None,
) -> None:
    """Print the fragments' paths in reading order, one a line."""
    from unerase.simulator.reassembly.command import reassemble_files
    from unerase.text.model.named import load_model

    reassemble_files(files, load_model(model), report)


COMMANDS = {"reassemble": reassemble}
