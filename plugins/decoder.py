"""The contract for decoders."""

from abc import abstractmethod
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from unerase.plugins.base import Plugin, PluginError
from unerase.text.bits import CERTAIN, ERASED, Bits, Floats, Ints, Llr, frozen
from unerase.text.model.model import Model
from unerase.text.search import (
    MOST_CANDIDATES,
    Candidates,
    bit_posteriors,
    dictionary,
    find_candidates,
    substitute,
)
from unerase.text.sector import SectorFormat
from unerase.text.tokens import Boundaries


class Repair(NamedTuple):
    """A decoder's answer. Bits alone will do as well."""

    bits: Bits
    """The payload: 0, 1, or ERASED where the decoder cannot say."""
    llr: Llr | None = None
    """Each bit's posterior, including what `Read.llr` said. With it, the decoder and the code take turns."""
    can_try_harder: bool = False
    """If so, and the checks still fail, the decoder is called again with a higher `Read.effort`."""
    doubt: Floats | None = None
    """For each bit, the probability that its word is wrong. Without it, `llr` marks doubtful words."""


class Read(NamedTuple):
    """One sector's payload as it came back. Its arrays are read-only."""

    llr: Llr
    """ln P(0)/P(1) for each bit, 0 if erased: the device's read, plus the code's hints on later turns."""
    raw: Llr
    """The device's read alone."""
    model: Model
    sector: SectorFormat
    boundaries: Boundaries | None
    """Given only if the decoder needs them or the scenario grants them. Delimiters then arrive intact."""
    notes: dict[Any, Any]
    """The decoder's own, kept from turn to turn on this sector."""
    effort: int = 0
    wants_confidence: bool = True
    """False if nothing will look at `Repair.llr`, so that the decoder may save the time."""
    checked: bool = True
    """False if nothing can tell whether a repair is right, so that there will be no second call."""

    @property
    def tokens(self) -> Ints:
        """[token, (start, end)] in bits, for each word and punctuation mark."""
        if self.boundaries is None:
            raise PluginError("it asked for tokens; set `needs_boundaries = True` in its class")
        return self.boundaries.tokens

    def candidates(self, flips: int = 0, most: int = MOST_CANDIDATES) -> Candidates:
        """For each token, the `most` commonest dictionary words that fit it with at most `flips` flips."""
        return find_candidates(self.model.derive(dictionary), self.tokens, self.raw, self.llr, flips, most)

    def with_words(self, chosen: Ints | list[int]) -> Bits:
        """The bits with one word number for each token. `lexicon.unknown` leaves its token as it was read."""
        words, chosen = self.model.derive(dictionary), np.asarray(chosen, np.int32)
        if chosen.shape != (len(self.tokens),):
            raise PluginError(f"it chose {chosen.size} words for {len(self.tokens)} tokens")
        return substitute(words, self.tokens, chosen, self.raw)

    def confidence(self, found: Candidates, probability: Floats) -> Llr:
        """Each bit's posterior, from each candidate's probability."""
        return bit_posteriors(self.model.derive(dictionary), self.tokens, found, probability, self.llr)


class Decoder(Plugin):
    """Gets text back from a damaged read. It never sees what was written."""

    kind: ClassVar[str] = "decoder"
    needs_boundaries: ClassVar[bool] = False

    @abstractmethod
    def decode(self, read: Read) -> Repair | Bits:
        """The payload that was probably stored."""

    def wants_boundaries(self) -> bool:
        """Override this where the need depends on options."""
        return self.needs_boundaries

    def without_boundaries(self) -> Self:
        """This decoder as it reads a real image. Override this if it can find boundaries for itself."""
        return self


def repair_by(decoder: Decoder, read: Read) -> Repair:
    """Call a decoder, and hold what it returns to the contract."""
    answer = decoder.decode(read)
    bits, llr, can_try_harder, doubt = answer if isinstance(answer, Repair) else Repair(answer)
    bits = checked_bits(bits, read.llr.size, largest=ERASED)
    llr = None if llr is None else checked_llr(llr, read.llr.size)
    return Repair(
        bits, llr, can_try_harder, None if doubt is None else _checked_shape(doubt, bits.size, "doubts")
    )


def checked_bits(bits: object, size: int, largest: int = 1) -> Bits:
    array = _checked_shape(bits, size, "bits")
    if (
        array.dtype.kind not in "bui"
        or array.max() > largest
        or (array.dtype.kind == "i" and array.min() < 0)
    ):
        raise PluginError(f"it returned bits that are not whole numbers from 0 to {largest}")
    checked: Bits = array.astype(np.uint8, copy=False)
    return frozen(checked)


def checked_llr(llr: object, size: int) -> Llr:
    """A read-only copy, with infinite values made CERTAIN."""
    array = _checked_shape(llr, size, "LLRs")
    if array.dtype.kind not in "fi" or not (largest := np.abs(array).max()) >= 0:
        raise PluginError("it returned LLRs that are not real numbers, or are NaN")
    if largest > CERTAIN:
        array = array.clip(-CERTAIN, CERTAIN)
    # An array over bytes cannot be made writable again, so decoders can share it safely.
    return np.frombuffer(array.astype(np.float32, copy=False).tobytes(), np.float32)


def _checked_shape(value: object, size: int, what: str) -> Any:
    array = np.asarray(value)
    if array.shape != (size,):
        found = f"shape {array.shape}" if array.ndim else type(value).__name__
        raise PluginError(f"it returned the wrong shape: {size} {what} were expected, not {found}")
    return array
