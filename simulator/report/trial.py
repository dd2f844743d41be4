"""One replayed trial in the terminal."""

import numpy as np
from rich.console import Console
from rich.text import Text

from unerase.simulator.recovery.layering import Stage
from unerase.simulator.report.passages import Passage
from unerase.simulator.report.tables import Section, Table
from unerase.simulator.report.terminal import print_passage, print_table
from unerase.simulator.report.wording import BOUNDARIES_NOTE, line, point_name
from unerase.simulator.running.replay import Attempt, Replay
from unerase.text.bits import decide, notation


def show_replay(replay: Replay, with_bits: bool) -> None:
    console, read = Console(), decide(replay.llr)
    names = {label: line(label) + "*" * attempt.boundaries for label, attempt in replay.attempts.items()}
    erased = np.count_nonzero(replay.llr == 0)
    flipped = np.count_nonzero(read != replay.codeword) - erased
    where = point_name(replay.point, list(replay.point))
    rows = [[names[label], *_figures(attempt, replay)] for label, attempt in replay.attempts.items()]
    table = Table(
        f"Trial {replay.trial}{' at ' * bool(where)}{where}",
        ["decoder", "recovered", "status", "verified\nby", "payload bits\nnot right", "decoder\ncalls"],
        [Section(f"{read.size:,} bits stored, {erased:,} erased, {flipped:,} flipped", rows)],
    )
    print_table(table, console)
    if any(attempt.boundaries for attempt in replay.attempts.values()):
        console.print(Text(BOUNDARIES_NOTE))
    console.print()
    excerpts = {label: attempt.excerpt._asdict() for label, attempt in replay.attempts.items()}
    print_passage(Passage.of(where, excerpts, names), console)
    if with_bits:
        repairs = [(names[label], attempt.recovery.payload) for label, attempt in replay.attempts.items()]
        for name, bits in [("stored", replay.codeword), ("read", read), *repairs]:
            console.print(Text(f"\n{name}\n{notation(bits)}"), soft_wrap=True)


def _figures(attempt: Attempt, replay: Replay) -> list[str]:
    recovery = attempt.recovery
    return [
        "yes" if attempt.recovered else "no",
        recovery.status.name.lower(),
        "-" if recovery.stage == Stage.NONE else recovery.stage.name.lower(),
        f"{np.count_nonzero(recovery.payload != replay.codeword[: recovery.payload.size]):,}",
        str(recovery.turns),
    ]
