"""The `[device]` and `[decoding]` tables of a scenario."""

import math
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from unerase.plugins import Settings
from unerase.text.bits import Floats
from unerase.text.errors import InputError

MOST_BLOCKS = 2**21
MOST_PAGES = 2**31
Microseconds = Annotated[float, Field(ge=0, le=1e9)]
Celsius = Annotated[float, Field(ge=-100, le=300)]


class Device(Settings):
    """Wear, timing, geometry and the controller's policies. The defaults for timing are MQSim's."""

    pe_cycles: float = Field(0, ge=0, le=1e12)
    """Program/erase cycles that every block starts with."""
    retention_days: float = Field(0, ge=0, le=1e6)
    """The age of the data at the start."""
    reads_per_page: float = Field(0, ge=0, le=1e12)
    """Read disturb at the start: a block's reads since its last erase, divided by its pages."""
    temperature_c: Celsius = 25
    """Heat makes data age faster, by Arrhenius's law."""
    reference_temperature_c: Celsius = 25
    """The temperature at which the channel's retention model holds."""
    activation_ev: float = Field(1.1, ge=0, le=3)
    """The activation energy in Arrhenius's law."""
    block_variation_percent: float = Field(0, ge=0, le=200)
    """Each block's cycles count by a log-normal factor with median 1 and this deviation of its logarithm."""

    read_us: Microseconds = 75
    """One sensing step."""
    program_us: Microseconds = 750
    erase_us: Microseconds = 3800
    command_us: Microseconds = 0.29
    """How long a command holds the bus."""
    bus_ns_per_byte: float = Field(3, ge=0, le=1e6)

    channels: int = Field(2, ge=1, le=1024)
    """Buses."""
    dies_per_channel: int = Field(2, ge=1, le=1024)
    """Dies that share each bus: chips on it times dies in a chip."""
    blocks_per_die: int = Field(256, ge=1, le=MOST_BLOCKS)
    """Planes in a die times blocks in a plane."""
    pages_per_block: int = Field(64, ge=1, le=2**16)
    page_bytes: int = Field(8192, ge=512, le=2**17, multiple_of=512)
    """Without parity, which lies in the page's spare area."""
    spare_percent: float = Field(7, ge=0, lt=100)
    """Over-provisioning: the share of the pages that the host cannot address."""
    fill_percent: float = Field(100, ge=0, le=100)
    """The share of the host's addresses, from 0 up, that hold data at the start."""

    cleaning: Literal["greedy", "fifo"] = "greedy"
    """Garbage collection takes the block with the fewest valid pages, or the oldest."""
    reserve_blocks: int | None = Field(None, ge=1, le=MOST_BLOCKS)
    """Free blocks in each die that the host may not fill: by default 1, or 2 if blocks can be retired."""
    wear_gap_cycles: int = Field(64, ge=1)
    """Data is moved off a block that has this many fewer erases than the one just erased."""
    retire_at_cycles: float | None = Field(None, gt=0, le=1e12)
    """A block is retired when an erase would bring it to this many cycles."""
    retire_after_failures: int | None = Field(None, ge=1)
    """A block is emptied and retired after this many uncorrectable page reads."""
    refresh_days: float | None = Field(None, ge=1e-4, le=1e6)
    """A block is rewritten when its oldest data is this old."""
    refresh_reads_per_page: float | None = Field(None, ge=2, le=1e12)
    """A block is rewritten when its reads, divided by its pages, reach this."""

    @property
    def dies(self) -> int:
        return self.channels * self.dies_per_channel

    @property
    def reserve(self) -> int:
        """Retiring a block uses up a free one and gives none back."""
        return self.reserve_blocks or (2 if self.retire_at_cycles or self.retire_after_failures else 1)

    @property
    def host_pages(self) -> int:
        """Every die holds the same number."""
        pages = self.blocks_per_die * self.pages_per_block
        return self.dies * math.floor(round(pages * (1 - self.spare_percent / 100), 6))

    @property
    def filled_pages(self) -> int:
        return round(self.host_pages * self.fill_percent / 100)

    @property
    def capacity_bytes(self) -> int:
        return self.host_pages * self.page_bytes

    @model_validator(mode="after")
    def _could_be_built(self) -> Self:
        blocks = self.dies * self.blocks_per_die
        if blocks > MOST_BLOCKS or blocks * self.pages_per_block > MOST_PAGES:
            raise InputError(
                f"this geometry has {blocks:,} blocks and {blocks * self.pages_per_block:,} pages, and the "
                f"limits are {MOST_BLOCKS:,} and {MOST_PAGES:,}. Lower `blocks_per_die`."
            )
        if not self.host_pages:
            raise InputError("this geometry leaves the host no pages. Lower `spare_percent` or add blocks.")
        if self.blocks_per_die < self.reserve + 2:
            raise InputError(
                f"a die of {self.blocks_per_die} blocks cannot keep {self.reserve} in reserve and "
                f"collect garbage. Raise `blocks_per_die` to at least {self.reserve + 2}."
            )
        if self.retire_at_cycles is not None and self.retire_at_cycles <= self.pe_cycles:
            raise InputError("every block would start retired. Raise `retire_at_cycles` above `pe_cycles`.")
        return self


class Decoding(Settings):
    """What decoding costs in simulated time. It depends on the work done, and never on the wall clock.

    The defaults are illustrations, not measurements of any controller.
    """

    code_us: Microseconds = 0.5
    """The code, for each sector that it decodes."""
    failed_code_us: Microseconds = 10
    """The code, for each sector that it gives up on."""
    search_us: Microseconds = 200
    """The language decoder's search at its first level of effort."""
    effort_factor: float = Field(3, ge=1, le=100)
    """Each further level's search takes this many times as long as the one before."""
    turn_us: Microseconds = 50
    """Each turn that the language decoder takes with the code."""
    scale: dict[str, Annotated[float, Field(ge=0, le=1e9)]] = Field(default_factory=dict)
    """For a decoder's name, a factor on its time."""
    engines: int = Field(2, ge=1, le=2**16)
    """How many sectors the language decoder can work on at once. Others queue."""

    def language_us(self, decoder: str, turns: ArrayLike, efforts: ArrayLike) -> Floats:
        """`none` is the absence of a decoder, so it takes no time.

        >>> Decoding().language_us("ngram", turns=[0, 5], efforts=[0, 2]).tolist()
        [0.0, 1050.0]
        """
        searches = np.append(0, np.cumsum(self.effort_factor ** np.arange(np.max(efforts))))
        scale = 0.0 if decoder == "none" else self.scale.get(decoder, 1.0)
        return np.asarray(
            scale * (self.search_us * searches[np.asarray(efforts)] + self.turn_us * np.asarray(turns))
        )
