"""The contract for channels."""

from abc import abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from unerase.plugins.base import Plugin
from unerase.text.bits import Bits, Llr


class Exposure(NamedTuple):
    """What a page has been through, and the luck of its cells."""

    key: int = 0
    """64 random bits that stay the same until the page is programmed again."""
    place_key: int = 0
    """64 random bits that stay the same for the life of the physical page."""
    pe_cycles: float = 0.0
    """Program/erase cycles, scaled by how weak this block is."""
    retention_hours: float = 0.0
    """Time since programming, as the equivalent at the reference temperature."""
    reads: float = 0.0
    """The block's reads since its last erase, divided by its pages."""
    level: int = 0
    """0 for the first read, then 1, 2, ... for each softer re-read."""

    def rng(self) -> np.random.Generator:
        """A generator that gives the same numbers on every read of this page, so that damage persists."""
        return np.random.Generator(np.random.PCG64(self.key))


class Channel(Plugin):
    """Turns stored bits into a read. All its randomness comes from the `Exposure`."""

    kind: ClassVar[str] = "channel"
    spares_delimiters: ClassVar[bool] = False
    """If true, it is handed only the bits of words, and all others are read intact."""
    noiseless: ClassVar[bool] = False
    """If true, every read is perfect, so a workload is timed without touching any bits."""

    @abstractmethod
    def read(self, bits: Bits, exposure: Exposure) -> Llr:
        """ln P(0)/P(1) for each bit, 0 for an erasure."""

    def responds_to(self) -> frozenset[str]:
        """Which of `pe_cycles`, `retention_hours` and `reads` matter. Setting the others is refused."""
        return frozenset()

    def sensing_steps(self) -> tuple[int, ...]:
        """For each read level, how many further sensing steps it costs."""
        return (1,)

    def caveats(self, exposure: Exposure) -> list[str]:
        """What a report should say about results at this exposure."""
        return []
