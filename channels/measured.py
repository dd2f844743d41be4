"""Channels made from a user's own measurements."""

from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import model_validator

from unerase.channels.grid import Grid
from unerase.channels.luck import flip_and_erase
from unerase.channels.sensing import States, VoltageChannel, Volts
from unerase.plugins import Channel, Exposure, FileOption, TextFile
from unerase.text.bits import Bits, Llr
from unerase.text.errors import InputError

_STATE_COUNTS = (2, 4, 8, 16)
_STATE_LIMITS = {
    f"{name}_{state}": (least, 1e6)
    for state in range(max(_STATE_COUNTS))
    for name, least in (("mean", -1e6), ("deviation", 1e-6))
}


class _Tabulated(Channel):
    limits: ClassVar[dict[str, tuple[float, float]]]

    table: FileOption
    """A CSV file. Its columns of wear are any of `pe_cycles`, `retention_days` and `reads_per_page`."""

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.table, self.limits)

    @model_validator(mode="after")
    def _table_is_sound(self) -> Self:
        # A bad file should be reported now, and not by a worker.
        self.grid  # noqa: B018
        return self

    def responds_to(self) -> frozenset[str]:
        return self.grid.responds_to()

    def caveats(self, exposure: Exposure) -> list[str]:
        return self.grid.caveats(exposure)


class Measured(_Tabulated):
    """Your own table of `peb` (percent erased), `rber` (share of the rest flipped) or both, against wear."""

    limits: ClassVar[dict[str, tuple[float, float]]] = {"peb": (0, 100), "rber": (0, 0.5)}
    check_with: ClassVar[dict[str, Any]] = {
        "table": TextFile("example", "pe_cycles,peb,rber\n0,1,0\n10000,20,0.01")
    }

    def read(self, bits: Bits, exposure: Exposure) -> Llr:
        rates = self.grid.at(exposure)
        return flip_and_erase(bits, exposure.key, rates.get("rber", 0), rates.get("peb", 0) / 100)


class Cells(_Tabulated, VoltageChannel):
    """Your own table of state voltages (`mean_0`, `deviation_0`, ...) against wear, from SLC to QLC."""

    limits: ClassVar[dict[str, tuple[float, float]]] = _STATE_LIMITS
    check_with: ClassVar[dict[str, Any]] = {
        "table": TextFile(
            "example", "pe_cycles,mean_0,deviation_0,mean_1,deviation_1\n0,0,0.2,2,0.1\n10000,0,0.4,1,0.3"
        )
    }

    @cached_property
    def state_count(self) -> int:
        columns = self.grid.columns
        count = len(columns) // 2
        if count not in _STATE_COUNTS or set(columns) != set(list(_STATE_LIMITS)[: 2 * count]):
            raise InputError(
                f"{self.table.path}: give mean_0, deviation_0, mean_1 and so on, for 2, 4, 8 or 16 states."
            )
        means = self.grid.values[..., [columns.index(f"mean_{state}") for state in range(count)]]
        if (np.diff(means) <= 0).any():
            raise InputError(
                f"{self.table.path}: in every row the means must rise from mean_0. Reorder them."
            )
        return count

    def states(self, exposure: Exposure) -> States:
        row, numbers = self.grid.at(exposure), range(self.state_count)
        return States(*(tuple(row[f"{name}_{state}"] for state in numbers) for name in ("mean", "deviation")))

    def usual_thresholds(self) -> Volts:
        """Halfway between the means of the least worn row."""
        return tuple((low + high) / 2 for low, high in pairwise(self.states(Exposure()).means))
