"""A model of a conventional code, for asking what a given distance would buy."""

import math
from typing import ClassVar, Self

import numpy as np
from pydantic import Field, model_validator

from unerase.plugins import Code
from unerase.text.bits import Bits, Llr
from unerase.text.errors import InputError
from unerase.text.sector import LARGEST_SECTOR, SMALLEST_PAYLOAD


class Stub(Code):
    """A model of a code, not a real one: it succeeds when 2 x errors + erasures < distance.

    It is told what was written so that it can count. Its parity bits carry nothing, but are stored and
    damaged like any others. The defaults are close to a binary BCH code that corrects 21 errors.
    """

    is_model: ClassVar[bool] = True

    distance: int = Field(43, ge=1)
    """The minimum distance d."""
    overhead_percent: float = Field(6.7, gt=0, le=400)
    """Parity bits, as a percentage of the payload."""
    payload: int = Field(4096, ge=SMALLEST_PAYLOAD, le=LARGEST_SECTOR)
    """Bits of text, length and CRC in a sector."""

    @model_validator(mode="after")
    def _could_exist(self) -> Self:
        parity = self.stored_bits - self.payload
        if self.distance > parity + 1:
            raise InputError(
                f"no code with {parity} parity bits has distance {self.distance} (the Singleton bound). "
                "Lower `distance` or raise `overhead_percent`."
            )
        return self

    @property
    def payload_bits(self) -> int:
        return self.payload

    @property
    def stored_bits(self) -> int:
        return self.payload + math.ceil(self.payload * self.overhead_percent / 100)

    def encode(self, payload: Bits) -> Bits:
        return np.concatenate([payload, np.zeros(self.stored_bits - self.payload, np.uint8)])

    def knowing(self, written: Bits) -> Self:
        judge = self.model_copy()
        vars(judge)["written"] = written
        return judge

    def decode(self, llr: Llr) -> Bits | None:
        written: Bits = vars(self)["written"]
        erased = llr == 0
        errors = np.count_nonzero(((llr < 0) != written) & ~erased)
        return written if 2 * errors + np.count_nonzero(erased) < self.distance else None
