"""The read path: a hard read and the code, then softer re-reads, then the language decoder."""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from unerase.plugins import Decoder, Exposure, Plugin
from unerase.plugins.decoder import checked_llr
from unerase.simulator.device.flash import Die, Process
from unerase.simulator.recovery.layering import Recovery, Rescue, Stage
from unerase.simulator.running.stock import Stock, Written
from unerase.simulator.running.watch import Watch
from unerase.simulator.scenario.setup import Setup
from unerase.text.bits import Bits, Llr, frozen, to_llr
from unerase.text.jit import loop
from unerase.text.model.model import Model


class Fetched(NamedTuple):
    """A sector after the device and the code alone have done what they can."""

    written: Written
    llr: Llr
    rescue: Rescue
    recovery: Recovery | None
    seconds: float
    latency_us: float


def role(plugin: Plugin, label: str = "") -> str:
    """How faults name a plug-in."""
    return f"{plugin.kind} {label or plugin.name!r}"


def gets_boundaries(setup: Setup, decoder: Decoder) -> bool:
    return decoder.wants_boundaries() or (setup.boundaries and decoder.name != "none")


class ReadPath:
    def __init__(self, setup: Setup, model: Model, watch: Watch) -> None:
        self.setup, self.model, self.watch = setup, model, watch
        self._steps = setup.channel.sensing_steps()
        self._own_channel = _is_built_in(setup.channel)
        # Announcing every switch between a built-in code and channel would cost more than their work.
        own = self._own_channel and _is_built_in(setup.ecc)
        self.code_role, self._channel_role = (
            ("the read",) * 2 if own else (role(setup.ecc), role(setup.channel))
        )

    def encode(self, stock: Stock, numbers: Iterable[int]) -> list[Written]:
        with self.watch.blaming(self.code_role):
            sectors = []
            for number in numbers:
                self.watch.pulse(self.code_role)
                sectors.append(stock[number])
            return sectors

    def by_code(
        self, die: Die, page: Sequence[Written], wanted: Sequence[int], size: int, exposure: Exposure
    ) -> Process[list[Fetched]]:
        """The `wanted` sectors of a page, `size` bytes in all. A re-read moves only those that failed."""
        code, costs, asked_us = self.setup.ecc, self.setup.decoding, die.env.now
        length = page[0].codeword.size
        bits = page[0].codeword if len(page) == 1 else frozen(np.concatenate([one.codeword for one in page]))
        rescues = {
            at: Rescue(code.knowing(page[at].codeword) if code.is_model else code, page[at].sector)
            for at in wanted
        }
        reads: dict[int, tuple[Llr, Recovery | None]] = {}
        failing, seconds = wanted, 0.0
        for level, steps in enumerate(self._steps):
            yield from die.sense(size * len(failing) // len(wanted), steps)
            with self.watch.blaming(self._channel_role):
                llr = self._sense(bits, page[0], exposure._replace(level=level) if level else exposure)
            with self.watch.blaming(self.code_role):
                loaded, began = self.watch.loads, time.perf_counter()
                stage = Stage.REREAD if level else Stage.CODE
                for at in failing:
                    part = llr[at * length : (at + 1) * length]
                    reads[at] = part, rescues[at].by_code(part, stage)
                seconds += (time.perf_counter() - began) * (loaded == self.watch.loads)
            tried, failing = len(failing), [at for at in failing if reads[at][1] is None]
            yield die.env.timeout(
                costs.code_us * (tried - len(failing)) + costs.failed_code_us * len(failing)
            )
            if not failing:
                break
        each, latency_us = seconds / len(wanted), die.env.now - asked_us
        return [Fetched(page[at], reads[at][0], rescues[at], reads[at][1], each, latency_us) for at in wanted]

    def by_language(
        self, sector: Fetched, decoder: Decoder, who: str, explain: bool = False
    ) -> tuple[Recovery, float]:
        """The recovery, and the seconds that it took. The caller blames `who` for exceptions."""
        side = sector.written.side if gets_boundaries(self.setup, decoder) else None
        # Loading code and models is not decoding, so a sector that caused any is timed again.
        for _ in range(2):
            self.watch.pulse(who)
            loaded, began = self.watch.loads + self.model.loads, time.perf_counter()
            recovery = sector.rescue.fork().by_language(sector.llr, decoder, self.model, side, explain)
            seconds = time.perf_counter() - began
            if loaded == self.watch.loads + self.model.loads:
                break
        return recovery, seconds

    def _sense(self, bits: Bits, first: Written, exposure: Exposure) -> Llr:
        channel = self.setup.channel
        if not channel.spares_delimiters:
            llr = channel.read(bits, exposure)
            # Checking and copying a page costs half as much as reading it.
            return (
                frozen(llr)
                if self._own_channel and bits is not first.codeword
                else checked_llr(llr, bits.size)
            )
        llr, words = to_llr(bits), first.word_bits
        if words.size:
            llr[words] = checked_llr(channel.read(bits[words], exposure), words.size)
        return np.frombuffer(llr.tobytes(), np.float32)


@loop
def count_damage(llr: Llr, codeword: Bits) -> tuple[int, int]:
    """The erased bits and the flipped bits."""
    erased = flipped = np.int32(0)
    for bit in range(llr.size):
        erased = np.int32(erased + (llr[bit] == 0))
        flipped = np.int32(flipped + ((llr[bit] != 0) & ((llr[bit] < 0) != (codeword[bit] != 0))))
    return int(erased), int(flipped)


def _is_built_in(plugin: Plugin) -> bool:
    return type(plugin).__module__.startswith("unerase.")
