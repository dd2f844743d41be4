"""Commands for users' own files. Each writes to standard output, and reads standard input for `-`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import IO, Annotated, Any

from typer import Argument, Exit, Option

from unerase.cli.options import ModelName, Plugins, Workers
from unerase.text.errors import InputError

Image = Annotated[Path, Argument(metavar="IMAGE", help="An image from `unerase encode`, or - for stdin.")]
_WITH_OPTIONS = "A name, or a table such as"


def encode(
    file: Annotated[Path, Argument(metavar="FILE", help="Any file, or - for stdin.")],
    ecc: Annotated[
        str, Option(metavar="NAME", help=f"{_WITH_OPTIONS} '{{name=\"ldpc\", rate=0.9}}'.")
    ] = "ldpc",
    model: ModelName = "default",
    plugins: Plugins = None,
) -> None:
    """Store a file as an image: Huffman-coded sectors with an error-correcting code."""
    from unerase.simulator.files import commands
    from unerase.text.model.named import load_model

    commands.encode(
        _input(file),
        sys.stdout.buffer,
        ecc=_spec(ecc),
        model=load_model(model),
        plugins=plugins or [],
        progress=True,
    )


def damage(
    image: Image,
    peb: Annotated[float | None, Option(help="The percentage of bits to erase.")] = None,
    flip_rate: Annotated[float | None, Option(help="The probability that a bit flips, such as 0.03.")] = None,
    channel: Annotated[
        str | None, Option(metavar="NAME", help=f"{_WITH_OPTIONS} '{{name=\"bursts\", burst_bits=8}}'.")
    ] = None,
    pe_cycles: Annotated[float, Option(help="Wear, for a channel that wears.")] = 0,
    retention_days: Annotated[float, Option(help="Age, for a channel that leaks.")] = 0,
    shuffle: Annotated[bool, Option("--shuffle", help="Lose the order of the sectors too.")] = False,
    seed: Annotated[int, Option(help="The same seed does the same damage.")] = 1,
    plugins: Plugins = None,
) -> None:
    """Erase or flip bits of an image."""
    from unerase.simulator.files import commands

    if peb is None and flip_rate is None and channel is None:
        if not shuffle:
            raise InputError("say what damage to do: --peb 30, --flip-rate 0.03, --channel or --shuffle.")
        peb = 0
    if flip_rate is not None and not 0 <= flip_rate <= 0.5:
        raise InputError(f"--flip-rate is a probability from 0 to 0.5, not {flip_rate}. For 3%, give 0.03.")
    spec = _spec(channel or ("erasure" if flip_rate is None else "flip"))
    given = {"peb": peb, "flip_percent": None if flip_rate is None else 100 * flip_rate}
    spec |= {key: value for key, value in given.items() if value is not None}
    commands.damage(
        _input(image), sys.stdout.buffer, spec, seed=seed, pe_cycles=pe_cycles, retention_days=retention_days,
        shuffle=shuffle, plugins=plugins or [], progress=True,
    )  # fmt: skip


def decode(
    image: Image,
    decoder: Annotated[
        str, Option(metavar="NAME", help=f"{_WITH_OPTIONS} '{{name=\"ngram\", effort=5}}'.")
    ] = "ngram",
    flip_rate: Annotated[
        float | None, Option(help="The probability that a bit has flipped. [default: try none, then 0.03]")
    ] = None,
    model: ModelName = "default",
    shuffled: Annotated[bool, Option("--shuffled", help="The sectors' order is lost: work it out.")] = False,
    report: Annotated[
        Path | None, Option(metavar="FILE", help="Write a line of JSON for each sector.")
    ] = None,
    workers: Workers = None,
    plugins: Plugins = None,
) -> None:
    """Recover the file in an image. Exits with 1 if any part is a guess or missing, and says which."""
    from unerase.simulator.files import commands
    from unerase.text.model.named import load_model

    decoded = commands.decode(
        _input(image), sys.stdout.buffer, decoder=_spec(decoder), model=load_model(model),
        flip_rate=flip_rate, shuffled=shuffled, report=report, workers=workers, plugins=plugins or [],
        progress=True,
    )  # fmt: skip
    sys.stdout.flush()
    print(decoded.summary(), file=sys.stderr)
    raise Exit(0 if decoded.exact else 1)


def _input(path: Path) -> Path | IO[bytes]:
    return sys.stdin.buffer if str(path) == "-" else path


def _spec(text: str) -> dict[str, Any]:
    from unerase.simulator.scenario.overrides import parse_value

    spec = parse_value(text) if text.lstrip().startswith("{") else {"name": text}
    if not isinstance(spec, dict):
        raise InputError(
            f'{text} is not a TOML table. Write it like {{name="ldpc", rate=0.9}}, inside single quotes.'
        )
    return spec


COMMANDS: dict[str, Callable[..., None]] = {"encode": encode, "damage": damage, "decode": decode}
