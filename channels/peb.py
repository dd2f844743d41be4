"""The percentage of erased bits: given directly, or as a table against wear."""

from itertools import pairwise
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from unerase.plugins import Channel, Exposure
from unerase.text.errors import InputError

Percent = Annotated[float, Field(ge=0, le=100)]


class PebChannel(Channel):
    """A channel whose damage is set by a PEB."""

    peb: Percent | None = None
    """The percentage of erased bits."""
    peb_by_cycles: list[Annotated[list[float], Field(min_length=2, max_length=2)]] | None = None
    """Rows of [program/erase cycles, PEB], joined by straight lines. Use it instead of `peb`."""

    @model_validator(mode="after")
    def _has_one_peb(self) -> Self:
        if (self.peb is None) == (self.peb_by_cycles is None):
            raise InputError("give either `peb` or `peb_by_cycles`.")
        if (rows := self.peb_by_cycles) is not None:
            if len(rows) < 2 or rows[0][0] < 0 or any(low[0] >= high[0] for low, high in pairwise(rows)):
                raise InputError(
                    "`peb_by_cycles` needs two rows or more, with cycles rising from 0 or above."
                )
            if not all(0 <= peb <= 100 for _, peb in rows):
                raise InputError("every PEB in `peb_by_cycles` must be from 0 to 100.")
        return self

    def percent(self, exposure: Exposure) -> float:
        if self.peb_by_cycles is None:
            return self.peb or 0.0
        cycles, peb = zip(*self.peb_by_cycles, strict=True)
        return float(np.interp(exposure.pe_cycles, cycles, peb))

    def responds_to(self) -> frozenset[str]:
        return frozenset({"pe_cycles"} if self.peb_by_cycles else ())

    def caveats(self, exposure: Exposure) -> list[str]:
        rows = self.peb_by_cycles
        if rows and not rows[0][0] <= exposure.pe_cycles <= rows[-1][0]:
            return ["Some points lie outside `peb_by_cycles`; they use the PEB of its nearest row."]
        return []
