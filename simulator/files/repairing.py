"""Repairing an image's sectors one at a time. This part runs in workers."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from unerase.plugins import Code, Decoder
from unerase.simulator.recovery.doubts import doubt_of, doubtful_words
from unerase.simulator.recovery.layering import Recovery, Rescue, Stage, Status
from unerase.simulator.running.watch import Watch
from unerase.text.bits import CERTAIN, ERASED, Bits, flip_strength, frozen, to_llr
from unerase.text.model.model import Model
from unerase.text.sector import SectorFormat

# With no flip rate given, a sector that fails as pure erasures is tried again with these.
_RARE_FLIPS, _MANY_FLIPS = 0.001, 0.03


class Repaired(NamedTuple):
    """What is known of one sector so far."""

    read: Bits
    status: Status
    stage: Stage
    payload: Bits
    text: bytes
    doubtful: list[tuple[int, int]]  # spans of `text`
    risk_left: float  # every pass draws on the one allowance for false passes


class Task(NamedTuple):
    sectors: list[Repaired]
    familiar: tuple[bytes, ...]  # verified text from the same file


@dataclass
class Repairer:
    code: Code
    decoder: Decoder
    model: Model
    flip_rate: float | None
    _familiar: dict[tuple[bytes, ...], Model] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.sector = SectorFormat(self.code.payload_bits)

    def by_code(self, read: Bits) -> Repaired:
        rescue = Rescue(self.code, self.sector)
        for rate in (0, _RARE_FLIPS) if self.flip_rate is None else (self.flip_rate,):
            if recovery := rescue.by_code(frozen(to_llr(read, flip_strength(rate)))):
                return self._described(read, recovery, rescue)
        unread = read[: self.sector.size]
        return Repaired(read, Status.FAILED, Stage.NONE, unread, b"", [], rescue.verifier.risk_left)

    def work(self, task: Task, watch: Watch) -> list[Repaired]:
        who = f"decoder {self.decoder.name!r}"
        if task.familiar not in self._familiar:
            watch.pulse("learning from the file")
            model = self.model.familiar_with(task.familiar) if task.familiar else self.model
            self._familiar = {task.familiar: model}
        repaired = []
        for sector in task.sectors:
            with watch.blaming(who):
                repaired.append(self._by_language(sector, self._familiar[task.familiar]))
        return repaired

    def _by_language(self, sector: Repaired, model: Model) -> Repaired:
        rescue = Rescue(self.code, self.sector)
        rescue.verifier.risk_left = sector.risk_left
        guesses = []
        for rate in self._flip_rates(sector.read):
            strength = flip_strength(rate)
            recovery = rescue.by_language(
                frozen(to_llr(sector.read, strength)), self.decoder, model, explain=True
            )
            guesses.append((self._described(sector.read, recovery, rescue), strength))
            if recovery.status == Status.VERIFIED:
                return guesses[-1][0]
        best, _ = (
            guesses[0]
            if len(guesses) == 1
            else min(guesses, key=lambda guess: self._surprise(guess[0], guess[1], model))
        )
        return best._replace(risk_left=rescue.verifier.risk_left)

    def _flip_rates(self, read: Bits) -> tuple[float, ...]:
        if self.flip_rate is not None:
            return (self.flip_rate,)
        # Erasures that the code could have filled, and did not, prove that bits have flipped.
        few_erasures = (
            np.count_nonzero(read == ERASED) < (self.code.stored_bits - self.code.payload_bits + 1) / 2
        )
        return (_MANY_FLIPS,) if few_erasures else (0, _MANY_FLIPS)

    def _surprise(self, guess: Repaired, strength: float, model: Model) -> tuple[Status, float]:
        """How unlikely a guess is, in bits, as text and as the source of the read."""
        read = guess.read[: self.sector.size]
        kept = read != ERASED
        flips = np.count_nonzero(guess.payload[kept] != read[kept])
        noise = (flips * min(strength, CERTAIN) + kept.sum() * np.log1p(np.exp(-strength))) / np.log(2)
        return guess.status, model.cost(guess.text) + float(noise)

    def _described(self, read: Bits, recovery: Recovery, rescue: Rescue) -> Repaired:
        huffman = self.model.huffman
        text = huffman.decode(self.sector.text_bits(recovery.payload))
        doubtful = []
        if recovery.status == Status.UNVERIFIED:
            doubtful = doubtful_words(text, [0, *np.cumsum(huffman.lengths(text))], doubt_of(recovery.repair))
        status, stage, payload = recovery[:3]
        return Repaired(read, status, stage, payload, text, doubtful, rescue.verifier.risk_left)
