"""The contract for error-correcting codes."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from unerase.plugins.base import Plugin
from unerase.text.bits import Bits, Llr

_LEAST_CERTAIN_STEPS = 48


class Feedback(NamedTuple):
    """A code's turn in joint decoding."""

    codeword: Bits | None
    """A word that passes all the code's checks, if it found one."""
    hints: Llr | None = None
    """What the checks add to each bit's LLR, leaving out that bit's own (extrinsic values)."""
    unsettled: float = 0.0
    """Any measure of the doubt that is left. The turns end when it stops falling."""


class Code(Plugin):
    """A systematic code: a codeword is the payload, then parity."""

    kind: ClassVar[str] = "code"
    is_model: ClassVar[bool] = False
    """True for a stand-in that judges a read against what was written. It is labelled in every report."""

    @property
    @abstractmethod
    def payload_bits(self) -> int: ...

    @property
    @abstractmethod
    def stored_bits(self) -> int: ...

    @abstractmethod
    def encode(self, payload: Bits) -> Bits:
        """The codeword."""

    @abstractmethod
    def decode(self, llr: Llr) -> Bits | None:
        """The codeword, by the code's best effort alone, or None."""

    def exchange(self, llr: Llr, notes: dict[Any, Any]) -> Feedback:
        """Take a turn on LLRs that a decoder has improved. `notes` is kept from turn to turn."""
        return Feedback(self.decode(llr))

    def guesses(self, llr: Llr, most: int) -> Iterator[Bits]:
        """At most `most` codewords near `llr`, for the CRC to choose from.

        By default these come from erasing more and more of the least certain bits.
        """
        order = np.argsort(np.abs(llr), kind="stable")
        erased, parity = int(np.count_nonzero(llr == 0)), self.stored_bits - self.payload_bits
        counts = np.geomspace(1, max(parity - erased, 1), min(most, _LEAST_CERTAIN_STEPS)).astype(int)
        for count in np.unique(counts) if erased < parity else ():
            thinned = llr.copy()
            thinned[order[: erased + count]] = 0
            thinned.setflags(write=False)
            if (codeword := self.decode(thinned)) is not None:
                yield codeword

    def knowing(self, written: Bits) -> Self:
        """Only for a code that `is_model`: a copy that judges reads of this codeword."""
        return self

    def portable(self) -> dict[str, Any]:
        """A description for an image: it must rebuild the same code in any release, without other files."""
        return self.describe()
