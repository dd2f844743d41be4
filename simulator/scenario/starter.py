"""A commented scenario to start from."""

from pathlib import Path

from unerase.text.errors import InputError
from unerase.text.saving import replacing

STARTER = Path(__file__).with_suffix(".toml")


def write_starter(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path}: this exists already. Choose another name.")
    with replacing(path) as scratch:
        scratch.write_bytes(STARTER.read_bytes())
