"""The one path by which a read becomes a sector, for every scenario, `unerase decode` and the Python API.

The code goes first, so a decoder can only add to what it recovers. Then decoder and code take turns,
each passing on only what it adds (extrinsic values). When they stall the code guesses, with the least
certain bits left erased, and then the decoder may try harder.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from unerase.plugins import Code, Decoder, Read, Repair, repair_by
from unerase.simulator.recovery.verification import Verifier
from unerase.text.bits import CERTAIN, ERASED, Bits, Llr, decide, frozen, to_llr
from unerase.text.jit import kernel
from unerase.text.model.model import Model
from unerase.text.sector import SectorFormat
from unerase.text.tokens import Boundaries

_MOST_EFFORTS = 16
_MOST_TURNS = 30
_PATIENCE = 4
# A word's bits err together, which the code cannot know. Undamped, the turns reach the truth and swing away.
_STEP = 0.5
_TURNS_AVERAGED = 4
_PROGRESS = 0.98
_STRONGEST_HINT = 12.0
# The confidence lent to a decoder that gives none: about one bit in twenty wrong.
_UNSTATED_CONFIDENCE = 3.0
_GUESSES_AN_EFFORT = 64


class Status(IntEnum):
    VERIFIED = 0
    """The checks passed, with a chance under one in a million of being fooled."""
    UNVERIFIED = 1
    """A best guess."""
    FAILED = 2
    """Not even a whole guess."""


class Stage(IntEnum):
    """What verified a sector."""

    CODE = 0
    REREAD = 1
    """The code alone, after a softer read."""
    DECODER = 2
    """The decoder, with at most one pass of the code after it."""
    JOINT = 3
    """Decoder and code, taking turns."""
    GUESS = 4
    """The code's guesses among the least certain bits."""
    NONE = 5


class Recovery(NamedTuple):
    status: Status
    stage: Stage
    payload: Bits
    repair: Repair | None = None
    """The decoder's last answer, if the sector is not verified."""
    turns: int = 0
    """How often the decoder was called."""
    efforts: int = 0
    """At how many levels of effort."""


class SideInformation(NamedTuple):
    """What the thesis assumes known. A real device does not know it."""

    boundaries: Boundaries
    delimiters: Llr  # certain outside the words (delimiters, padding, length); 0 inside them and in the CRC


@dataclass
class Rescue:
    """The attempts on one sector, which share one allowance for false passes."""

    code: Code
    sector: SectorFormat
    verifier: Verifier = field(init=False)
    has_parity: bool = field(init=False)

    def __post_init__(self) -> None:
        self.verifier = Verifier(self.sector)
        self.has_parity = self.code.stored_bits > self.code.payload_bits

    def fork(self) -> "Rescue":
        """A copy, for each of several decoders to carry on from the same point."""
        other = Rescue(self.code, self.sector)
        other.verifier.risk_left = self.verifier.risk_left
        return other

    def by_code(self, llr: Llr, stage: Stage = Stage.CODE) -> Recovery | None:
        """The code alone. The CRC alone may do where the code gives up, as when only parity is lost."""
        if self.sector.bare:
            return None
        payload = self._accepted(self.code.decode(llr))
        if payload is None and llr[: self.sector.crc_start].all():
            payload = self.verifier.completed(decide(llr), llr)
        return None if payload is None else Recovery(Status.VERIFIED, stage, payload)

    def by_language(
        self,
        llr: Llr,
        decoder: Decoder,
        model: Model,
        side: SideInformation | None = None,
        explain: bool = False,
    ) -> Recovery:
        """The decoder with the code, after `by_code` has failed on this read.

        `explain` asks for confidences even where the code has no use for them.
        """
        size = self.sector.size
        if side is not None:
            llr = frozen(_overlaid(llr, side.delimiters))
        raw = llr[:size]
        boundaries = None if side is None else side.boundaries
        read = Read(
            raw, raw, model, self.sector, boundaries, {}, 0, self.has_parity or explain, not self.sector.bare
        )
        turns = 0
        for effort in range(_MOST_EFFORTS):
            # Each effort starts afresh: the hints of turns that stalled mislead more than they help.
            stage, payload, repair, taken = self._take_turns(llr, decoder, read._replace(effort=effort))
            turns += taken
            if payload is not None:
                first_pass = stage == Stage.JOINT and taken == 1 and effort == 0
                return Recovery(
                    Status.VERIFIED, Stage.DECODER if first_pass else stage, payload, None, turns, effort + 1
                )
            if not repair.can_try_harder:
                break
        whole = self.sector.text_length(repair.bits) is not None
        whole = whole and self.sector.text_bits(repair.bits).max(initial=0) < ERASED
        status = Status.UNVERIFIED if whole else Status.FAILED
        return Recovery(status, Stage.NONE, repair.bits, repair, turns, effort + 1)

    def recover(
        self, llr: Llr, decoder: Decoder, model: Model, side: SideInformation | None = None
    ) -> Recovery:
        return self.by_code(llr) or self.by_language(llr, decoder, model, side)

    def _take_turns(self, llr: Llr, decoder: Decoder, read: Read) -> tuple[Stage, Bits | None, Repair, int]:
        code_notes: dict[Any, Any] = {}
        least_unsettled, stalled = np.inf, 0
        belief = consensus = llr
        for turn in range(1, _MOST_TURNS + 1):
            repair = repair_by(decoder, read)
            opinion = self._opinion(llr, read, repair) if self.has_parity else None
            if opinion is None:
                return Stage.DECODER, self.verifier.completed(repair.bits, llr), repair, turn
            belief = opinion if turn == 1 else frozen(belief + _STEP * (opinion - belief))
            codeword, hints, unsettled = self.code.exchange(belief, code_notes)
            if (payload := self._accepted(codeword)) is not None:
                return Stage.JOINT, payload, repair, turn
            if hints is None:
                if (payload := self.verifier.completed(repair.bits, llr)) is not None:
                    return Stage.DECODER, payload, repair, turn
                consensus = belief
                break
            hints = frozen(hints)
            consensus = frozen(consensus + (_hinted(belief, hints) - consensus) / min(turn, _TURNS_AVERAGED))
            stalled = stalled + 1 if unsettled > _PROGRESS * least_unsettled else 0
            least_unsettled = min(unsettled, least_unsettled)
            if repair.llr is None or stalled >= _PATIENCE:
                break
            read = read._replace(llr=frozen(_hinted(read.raw, hints)))
        for codeword in self.code.guesses(consensus, min(_GUESSES_AN_EFFORT, self.verifier.codewords_left)):
            if (payload := self._accepted(codeword)) is not None:
                return Stage.GUESS, payload, repair, turn
        return Stage.NONE, None, repair, turn

    def _opinion(self, llr: Llr, read: Read, repair: Repair) -> Llr | None:
        """The read plus what the decoder adds to it; None if the code has seen all of that already."""
        if repair.llr is not None:
            return frozen(_with_opinion(llr, read.llr, repair.llr))
        changed = np.flatnonzero(repair.bits != decide(read.raw))
        if changed.size == 0 and read.boundaries is None:
            return None
        belief = llr.copy()
        belief[changed] = to_llr(repair.bits[changed], _UNSTATED_CONFIDENCE)
        return frozen(belief)

    def _accepted(self, codeword: Bits | None) -> Bits | None:
        accepted = codeword is not None and self.verifier.accepts_codeword(codeword)
        return codeword[: self.sector.size] if accepted and codeword is not None else None


@kernel
def _overlaid(llr: Llr, known: Llr) -> Llr:
    overlaid = llr.copy()
    for bit in range(known.size):
        overlaid[bit] = known[bit] if known[bit] else llr[bit]
    return overlaid


@kernel
def _with_opinion(llr: Llr, given: Llr, posterior: Llr) -> Llr:
    belief = llr.copy()
    for bit in range(given.size):
        belief[bit] += posterior[bit] - given[bit]
    return belief


@kernel
def _hinted(raw: Llr, hints: Llr) -> Llr:
    hinted = np.empty(raw.size, np.float32)
    for bit in range(raw.size):
        hint = min(max(hints[bit], np.float32(-_STRONGEST_HINT)), np.float32(_STRONGEST_HINT))
        hinted[bit] = min(max(raw[bit] + hint, np.float32(-CERTAIN)), np.float32(CERTAIN))
    return hinted
