"""`encode`, `damage` and `decode`, for Python and the command line. Each takes paths or streams."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

from unerase.plugins import Exposure, Registry
from unerase.simulator.files.damaging import check_shuffled_size, damage_stream
from unerase.simulator.files.decoding import repair_sectors
from unerase.simulator.files.encoding import encode_stream
from unerase.simulator.files.image import ImageReader
from unerase.simulator.files.output import Decoded, write_output
from unerase.simulator.files.repairing import Repaired
from unerase.simulator.running.progress import Progress
from unerase.text.errors import InputError, reading
from unerase.text.jit import announcing_compilation
from unerase.text.model.model import Model
from unerase.text.saving import replacing

File: TypeAlias = Path | str | IO[bytes]
PluginFiles: TypeAlias = Iterable[Path | str]


def encode(
    source: File,
    image: File,
    *,
    ecc: Any = "ldpc",
    model: Model | None = None,
    plugins: PluginFiles = (),
    progress: bool = False,
) -> None:
    """Write any bytes as an image, with the Huffman code of `model`."""
    with _session("encode", plugins, progress) as (stack, registry, bar):
        code = registry.create_or_explain("code", ecc)
        huffman = (model or Model.default()).huffman
        encode_stream(_opened(stack, source), _created(stack, image), huffman, code, bar.update)


def damage(
    image: File,
    damaged: File,
    channel: Any,
    *,
    seed: int = 1,
    pe_cycles: float = 0,
    retention_days: float = 0,
    shuffle: bool = False,
    plugins: PluginFiles = (),
    progress: bool = False,
) -> None:
    """Pass an image through a channel, such as `{"name": "erasure", "peb": 30}`.

    `shuffle` loses the sectors' order too.
    """
    if not (0 <= pe_cycles < 1e15 and 0 <= retention_days < 1e15):
        raise InputError("program/erase cycles and retention time must be numbers from 0 up.")
    with _session("damage", plugins, progress) as (stack, registry, bar):
        medium = registry.create_or_explain("channel", channel)
        reader = ImageReader(_opened(stack, image), _name(image), registry)
        wear = Exposure(pe_cycles=pe_cycles, retention_hours=24 * retention_days)
        damage_stream(reader, _created(stack, damaged), medium, wear, seed, shuffle, bar.update)


def decode(
    image: File,
    output: File,
    *,
    decoder: Any = "ngram",
    model: Model | None = None,
    flip_rate: float | None = None,
    shuffled: bool = False,
    report: Path | str | None = None,
    workers: int | None = None,
    plugins: PluginFiles = (),
    progress: bool = False,
) -> Decoded:
    """Write what can be recovered from an image. Look at `.exact` before trusting all of it.

    `report` gets a line of JSON for each sector. A malformed or truncated image raises `InputError`, but
    only after all that is left of it has been written.
    """
    if (
        report is not None
        and isinstance(image, Path | str)
        and Path(report).resolve() == Path(image).resolve()
    ):
        raise InputError(f"{report}: the report would overwrite the image. Choose another name.")
    with _session("decode", plugins, progress) as (stack, registry, bar):
        chosen, model = registry.create_or_explain("decoder", decoder), model or Model.default()
        reader = ImageReader(_opened(stack, image), _name(image), registry)
        sectors: Iterable[tuple[int, Repaired]] = enumerate(
            repair_sectors(reader, chosen, model, flip_rate, workers, bar)
        )
        lines = None
        if report is not None:
            lines = stack.enter_context(
                stack.enter_context(replacing(Path(report))).open("w", encoding="ascii")
            )
        if shuffled:
            check_shuffled_size(reader)
            sectors = _in_reading_order(list(sectors), model)
        decoded = write_output(reader.header, sectors, _created(stack, output), lines, bar.say)
    reader.finish()
    return decoded


def _in_reading_order(sectors: list[tuple[int, Repaired]], model: Model) -> list[tuple[int, Repaired]]:
    # The assignment solver takes longer to import than a page takes to decode.
    from unerase.simulator.reassembly import reassemble

    return [sectors[link.fragment] for link in reassemble([sector.text for _, sector in sectors], model)]


@contextmanager
def _session(
    title: str, plugins: PluginFiles, progress: bool
) -> Iterator[tuple[ExitStack, Registry, Progress]]:
    with Progress(title, shown=progress) as bar, announcing_compilation(bar.compiling), ExitStack() as stack:
        registry = Registry.discover(plugins)
        for problem in registry.problems:
            bar.say(str(problem))
        yield stack, registry, bar


def _name(file: File) -> str:
    return str(file if isinstance(file, Path | str) else getattr(file, "name", "the image"))


def _opened(stack: ExitStack, file: File) -> IO[bytes]:
    if not isinstance(file, Path | str):
        return file
    with reading(Path(file)):
        return stack.enter_context(Path(file).open("rb"))


def _created(stack: ExitStack, file: File) -> IO[bytes]:
    if not isinstance(file, Path | str):
        return file
    return stack.enter_context(stack.enter_context(replacing(Path(file))).open("wb"))
