import numpy as np
from pydantic import Field

import unerase

COLUMNS = 64


class DeadColumns(unerase.Channel):
    """A page is rows of 64 bits, and some of its columns never read."""

    dead: int = Field(4, ge=0, le=COLUMNS)
    """How many columns are erased."""

    def read(self, bits, exposure):
        # `place_key` belongs to the physical page, so the same columns are dead whatever it holds.
        columns = np.random.default_rng(exposure.place_key).choice(COLUMNS, self.dead, replace=False)
        llr = unerase.to_llr(bits)
        llr[np.isin(np.arange(bits.size) % COLUMNS, columns)] = 0
        return llr
