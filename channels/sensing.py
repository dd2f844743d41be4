"""Reading cells whose threshold voltages are Gaussian, with one to four bits a cell.

States carry a Gray code, all ones for the lowest: 11, 10, 00, 01. A cell holds neighbouring bits of a page.
"""

import math
from abc import abstractmethod
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from unerase.channels.luck import luck, uniform
from unerase.channels.thresholds import NEVER, best_thresholds, chance_between
from unerase.plugins import Channel, Exposure
from unerase.text.bits import CERTAIN, Bits, Bytes, Floats, Llr, frozen
from unerase.text.errors import InputError
from unerase.text.jit import inlined, kernel

Volts: TypeAlias = tuple[float, ...]
_FIRST_SOFT_READS = 3
# A hard read keeps its sign even where drift has made that the worse bet.
_FAINTEST = 0.01
_STRAY = 128
_ANY_STRAY = np.uint64(0x8080808080808080)


class States(NamedTuple):
    means: Volts
    deviations: Volts


class VoltageChannel(Channel):
    """A channel that is described by its states' voltages."""

    reads_per_boundary: int = Field(1, ge=1, le=15)
    """1 reads hard. With more, a failed read is repeated: 2 gives erasures, 3 or more soft values."""
    thresholds: Literal["best", "fixed"] = "best"
    """Whether the thresholds follow the states as they drift."""
    fixed_v: list[float] | None = None
    """The fixed thresholds, one for each boundary."""
    spacing_v: float = Field(0.06, gt=0, le=1e6)
    """The distance between the reads around a fixed threshold."""

    @abstractmethod
    def states(self, exposure: Exposure) -> States: ...

    @abstractmethod
    def usual_thresholds(self) -> Volts:
        """What `fixed_v` is if it is not given."""

    @model_validator(mode="after")
    def _thresholds_make_sense(self) -> Self:
        if self.thresholds == "best" and (idle := sorted(self.model_fields_set & {"fixed_v", "spacing_v"})):
            raise InputError(f'`{idle[0]}` has no effect on the best thresholds. Add thresholds = "fixed".')
        if "spacing_v" in self.model_fields_set and "reads_per_boundary" not in self.model_fields_set:
            raise InputError("`spacing_v` has no effect on a hard read. Set `reads_per_boundary`.")
        boundaries = len(self.usual_thresholds())
        if self.fixed_v is not None and len(self.fixed_v) != boundaries:
            raise InputError(f"`fixed_v` needs {boundaries} voltages, one for each boundary.")
        if any(low >= high for low, high in pairwise(self._fixed(self.reads_per_boundary))):
            raise InputError("the fixed thresholds must rise. Put `fixed_v` in order, or lower `spacing_v`.")
        return self

    def sensing_steps(self) -> tuple[int, ...]:
        return tuple(sorted({1, min(self.reads_per_boundary, _FIRST_SOFT_READS), self.reads_per_boundary}))

    def read(self, bits: Bits, exposure: Exposure) -> Llr:
        reads = self.sensing_steps()[exposure.level]
        edges, support = _reader(self.states(exposure), reads, self._fixed(reads))
        return _sense(frozen(bits), np.uint64(exposure.key), edges, support)

    def _fixed(self, reads: int) -> Volts:
        return tuple(
            centre + (read - (reads - 1) / 2) * self.spacing_v
            for centre in (self.fixed_v or self.usual_thresholds() if self.thresholds == "fixed" else ())
            for read in range(reads)
        )


@lru_cache(maxsize=256)
def _reader(states: States, reads: int, fixed: Volts) -> tuple[Floats, NDArray[np.float32]]:
    means, deviations = np.array(states, float)
    thresholds = np.array(fixed) if fixed else best_thresholds(means, deviations, reads)
    return _tabulate(means, deviations, thresholds, reads)


@inlined
def _is_one(state: int, bit: int, width: int) -> bool:
    return (state ^ (state >> 1)) >> (width - 1 - bit) & 1 == 0


@kernel
def _tabulate(
    means: Floats, deviations: Floats, thresholds: Floats, reads: int
) -> tuple[Floats, NDArray[np.float32]]:
    """[state, region]: the chance of a lower region; [state, region, bit]: the LLR in favour of the truth."""
    states, regions, width = means.size, thresholds.size + 1, int(math.log2(means.size) + 0.5)
    edges, support = np.zeros((states, regions + 1)), np.empty((states, regions, width), np.float32)
    chances = np.empty(states)
    for region in range(regions):
        low = thresholds[region - 1] if region else -math.inf
        high = thresholds[region] if region + 1 < regions else math.inf
        for state in range(states):
            chances[state] = chance_between(low, high, means[state], deviations[state])
            edges[state, region + 1] = chance_between(-math.inf, high, means[state], deviations[state])
        for bit in range(width):
            zero = one = NEVER
            for state in range(states):
                one += chances[state] * _is_one(state, bit, width)
                zero += chances[state] * (not _is_one(state, bit, width))
            llr = min(max(math.log(zero / one), -CERTAIN), CERTAIN)
            if reads < _FIRST_SOFT_READS:
                below, above = _is_one(region // reads, bit, width), _is_one(-(-region // reads), bit, width)
                llr = 0.0 if below != above else min(llr, -_FAINTEST) if below else max(llr, _FAINTEST)
            for state in range(states):
                support[state, region, bit] = -llr if _is_one(state, bit, width) else llr
    return edges, support


@kernel
def _sense(bits: Bits, key: np.uint64, edges: Floats, support: NDArray[np.float32]) -> Llr:
    """Scrambling makes a cell's state random whatever it holds, so the state is drawn with its voltage.

    The voltage is drawn as a quantile, which every read of the page shares, whatever its thresholds.
    """
    states, regions, width = support.shape
    reads, cells = (regions - 1) // (states - 1), -(-bits.size // width)
    # Between these quantiles every state reads as itself. Passes without branches settle such cells at once.
    lowest, highest = 0.0, 1.0
    usual = np.empty((states, width), np.float32)
    for state in range(states):
        lowest, highest = (
            max(lowest, edges[state, state * reads]),
            min(highest, edges[state, state * reads + 1]),
        )
        for bit in range(width):
            usual[state, bit] = support[state, state * reads, bit]
    drawn, llr = np.zeros(-(-cells // 8) * 8, np.uint8), np.empty(cells * width, np.float32)
    for cell in range(cells):
        draw = luck(key, cell)
        stray = (uniform(draw) < lowest) | (uniform(draw) >= highest)
        drawn[cell] = np.uint8(draw & np.uint64(states - 1)) | np.uint8(_STRAY * stray)
    _spread(drawn, usual.ravel(), width, llr)
    for group, eight in enumerate(drawn.view(np.uint64)):
        for cell in range(8 * group, 8 * group + 8 * (eight & _ANY_STRAY != 0)):
            if drawn[cell] & _STRAY:
                state, quantile, region = drawn[cell] % _STRAY, uniform(luck(key, cell)), 0
                for edge in range(1, regions):
                    region += quantile >= edges[state, edge]
                for bit in range(width):
                    llr[cell * width + bit] = support[state, region, bit]
    for bit in range(bits.size):
        llr[bit] = -llr[bit] if bits[bit] else llr[bit]
    return llr[: bits.size]


@inlined
def _spread(drawn: Bytes, usual: Llr, width: int, llr: Llr) -> None:
    """A loop over a cell's bits is several times faster where the compiler knows their number."""
    if width == 2:
        _fill(drawn, usual, 2, llr)
    elif width == 3:
        _fill(drawn, usual, 3, llr)
    else:
        _fill(drawn, usual, width, llr)


@inlined
def _fill(drawn: Bytes, usual: Llr, width: int, llr: Llr) -> None:
    for cell in range(llr.size // width):
        first = (drawn[cell] & (_STRAY - 1)) * width
        for bit in range(width):
            llr[np.uint64(cell * width + bit)] = usual[np.uint64(first + bit)]
