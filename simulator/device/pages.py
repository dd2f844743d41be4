"""What pages hold, and what reading them gives.

The device stores no bits: a sector is the number of a sector of the text, which is encoded when it is read.
"""

from array import array
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import simpy

from unerase.simulator.recovery.layering import Stage, Status

LOST = -1
"""A sector that could not be read when its page was moved. The controller knows, and reports it."""
CORRUPT = -2
"""A sector that was wrong, yet passed its checks, when its page was moved. Only the scorer knows."""
Content: TypeAlias = int | tuple[int, ...]
"""A page's sectors, or only the first if the others follow it in the text."""


def sectors_of(content: Content, count: int) -> Sequence[int]:
    return range(content, content + count) if isinstance(content, int) else content


def count_lost(content: Content) -> int:
    return 0 if isinstance(content, int) else content.count(LOST)


class Outcome(NamedTuple):
    """How a read of some sectors ended. Status and stage are those of the sector that fared worst."""

    status: int = Status.VERIFIED
    stage: int = Stage.CODE
    wrong: bool = False
    text_bits: int = 0
    bad_text_bits: int = 0
    sensed_bits: int = 0
    erased_bits: int = 0
    flipped_bits: int = 0

    @classmethod
    def together(cls, parts: Sequence["Outcome"]) -> "Outcome":
        status, stage, wrong, *counts = zip(*parts, strict=True)
        return cls(max(status), max(stage), any(wrong), *map(sum, counts))


class Reading(NamedTuple):
    content: Content
    """The page, with the sectors that this read did not get marked LOST or CORRUPT."""
    outcome: Outcome


class Programmed:
    """The pages programmed in one block, as columns, which take a quarter of the memory of objects."""

    __slots__ = ("contents", "keys", "owners", "times_us")

    def __init__(self) -> None:
        self.owners, self.keys, self.times_us = array("I"), array("Q"), array("d")
        self.contents: list[Content] = []


class Block:
    __slots__ = (
        "drained",
        "erases",
        "failures",
        "number",
        "opened_us",
        "programmed",
        "readers",
        "reads",
        "valid",
    )

    def __init__(self, number: int) -> None:
        self.number = number
        """Within its die."""
        self.erases = self.valid = self.failures = 0
        self.reads = self.opened_us = 0.0
        self.programmed: Programmed | None = None
        """None while it holds what it held at the start, which needs no record."""
        self.readers = 0
        """Reads in progress, which an erase must wait for."""
        self.drained: simpy.Event | None = None
