"""`unerase reassemble`: from files to their paths in reading order."""

import json
import os
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from unerase.simulator.reassembly.order import Link, check_count, reassemble
from unerase.simulator.running.progress import Progress
from unerase.text.errors import InputError, printable, reading
from unerase.text.jit import announcing_compilation
from unerase.text.model.model import Model
from unerase.text.saving import replacing

LARGEST_TOTAL = 256 * 2**20
REPORT_FORMAT = 1
_SURE = 0.9
_MOST_WARNINGS = 20


def reassemble_files(paths: Sequence[str], model: Model, report: Path | None = None) -> None:
    """Paths go to standard output exactly as they were given, and doubtful links to standard error."""
    fragments = _read(paths, report)
    with Progress("reassemble") as bar, announcing_compilation(bar.compiling):
        order = reassemble(fragments, model, bar.update)
    if report is not None:
        entries = (
            {"format": REPORT_FORMAT, "path": paths[fragment], "confidence": round(confidence, 4)}
            for fragment, confidence in order
        )
        with replacing(report) as scratch:
            scratch.write_text("".join(json.dumps(entry) + "\n" for entry in entries), encoding="ascii")
    for link in order:
        path = paths[link.fragment]
        sys.stdout.buffer.write(os.fsencode(printable(path) if sys.stdout.isatty() else path) + b"\n")
    sys.stdout.flush()
    for line in _summary(paths, order):
        bar.say(line)


def _read(paths: Sequence[str], report: Path | None) -> list[bytes]:
    check_count(len(paths))
    fragments, seen, room = [], set(), LARGEST_TOTAL
    for name in paths:
        if "\n" in name:
            raise InputError(
                f"{name!r}: a name with a line break cannot be printed on one line. Rename the file."
            )
        with reading(Path(name)), Path(name).open("rb") as file:
            fragments.append(file.read(room + 1))
        if (room := room - len(fragments[-1])) < 0:
            raise InputError(
                f"{name}: the fragments may hold {LARGEST_TOTAL >> 20} MiB in all. Take them in groups."
            )
        if fragments[-1].startswith((b"\xff\xfe", b"\xfe\xff")):
            raise InputError(f"{name}: this is UTF-16 text. Save it as UTF-8.")
        if Path(name).resolve() in seen:
            raise InputError(f"{name}: this file is given twice. Give each fragment once.")
        seen.add(Path(name).resolve())
    if report is not None and report.resolve() in seen:
        raise InputError(f"{report}: the report would overwrite a fragment. Choose another name.")
    return fragments


def _summary(paths: Sequence[str], order: list[Link]) -> list[str]:
    weak = [
        f"{paths[link.fragment]} "
        + (
            f"follows {paths[before.fragment]} with confidence {link.confidence:.2f}"
            if link.confidence
            else "seems to begin a new document"
        )
        for before, link in pairwise(order)
        if link.confidence < _SURE
    ]
    links = len(order) - 1
    total = f"{links - len(weak)} of {links} links have a confidence of {_SURE} or more."
    return [*weak[:_MOST_WARNINGS], total + " --report FILE lists them all." * (len(weak) > _MOST_WARNINGS)]
