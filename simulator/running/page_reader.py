"""Reading whole pages for the controller, with one decoder on a limited pool of engines."""

from collections import deque

import simpy

from unerase.plugins import Exposure
from unerase.simulator.device.flash import Die, Process
from unerase.simulator.device.lock import Lock
from unerase.simulator.device.pages import CORRUPT, LOST, Content, Outcome, Reading, sectors_of
from unerase.simulator.recovery.layering import Recovery, Stage, Status
from unerase.simulator.running.read_path import Fetched, ReadPath, count_damage, role
from unerase.simulator.running.stock import Stock
from unerase.simulator.running.watch import Watch
from unerase.simulator.scenario.setup import Setup

DEVICE = "the device"


class PageReader:
    """It also scores what it reads, but the controller learns only what the checks said."""

    def __init__(
        self, env: simpy.Environment, setup: Setup, index: int, label: str, stock: Stock, watch: Watch
    ) -> None:
        self.env, self.stock, self.watch, self.costs = env, stock, watch, setup.decoding
        self.path, self.decoder = ReadPath(setup, stock.model, watch), setup.decoders[index]
        self.who = role(self.decoder, label)
        self.noiseless = setup.channel.noiseless
        self.sectors_per_page = max(1, round(8 * setup.device.page_bytes / setup.ecc.payload_bits))
        self.seconds = 0.0
        """Of the wall clock, spent decoding."""
        self.harshest = Exposure()
        """The most of each kind of wear that any read has met."""
        self._engines = Lock(env, setup.decoding.engines)
        self._perfect = [
            Outcome(sensed_bits=setup.ecc.stored_bits * count) for count in range(self.sectors_per_page + 1)
        ]

    def read(
        self, die: Die, content: Content, wanted: range, size: int, exposure: Exposure
    ) -> Process[Reading]:
        if not self.noiseless:
            return self._read_bits(die, content, wanted, size, exposure)
        self.watch.pulse(DEVICE)
        return self._read_perfectly(die, content, len(wanted), size)

    def _read_perfectly(self, die: Die, content: Content, count: int, size: int) -> Process[Reading]:
        yield from die.sense(size)
        if self.costs.code_us:
            yield self.env.timeout(count * self.costs.code_us)
        return Reading(content, self._perfect[count])

    def _read_bits(
        self, die: Die, content: Content, wanted: range, size: int, exposure: Exposure
    ) -> Process[Reading]:
        self.harshest = Exposure._make(map(max, self.harshest, exposure))
        sectors = list(sectors_of(content, self.sectors_per_page))
        # What was lost has been replaced by filler.
        page = self.path.encode(self.stock, [sector if sector > 0 else 0 for sector in sectors])
        gone = [_already_gone(sectors[at], page[at].text_bits) for at in wanted if sectors[at] < 0]
        if not (present := [at for at in wanted if sectors[at] >= 0]):
            yield from die.sense(size)
            return Reading(content, Outcome.together(gone))
        fetched = yield from self.path.by_code(die, page, present, size, exposure)
        self.seconds += fetched[0].seconds * len(fetched)
        rescues = deque(self.env.process(self._by_language(one)) for one in fetched if one.recovery is None)
        recoveries = []
        for sector in fetched:
            recoveries.append(sector.recovery or (yield rescues.popleft()))
        outcome, marks = _score(fetched, recoveries)
        for place, mark in marks.items():
            sectors[present[place]] = mark
        return Reading(tuple(sectors) if marks else content, Outcome.together([*gone, outcome]))

    def _by_language(self, sector: Fetched) -> Process[Recovery]:
        if turn := self._engines.take():
            yield turn
        with self.watch.blaming(self.who):
            recovery, seconds = self.path.by_language(sector, self.decoder, self.who)
        self.watch.pulse(DEVICE)
        self.seconds += seconds
        yield self.env.timeout(
            float(self.costs.language_us(self.decoder.name, recovery.turns, recovery.efforts))
        )
        self._engines.release()
        return recovery


def _score(fetched: list[Fetched], recoveries: list[Recovery]) -> tuple[Outcome, dict[int, int]]:
    """Also, by their places in the list, the marks of the sectors that did not survive."""
    marks = {}
    wrong, text_bits, bad_text_bits, erased, flipped = False, 0, 0, 0, 0
    for place, ((written, llr, *_), recovery) in enumerate(zip(fetched, recoveries, strict=True)):
        if not written.equals(recovery.payload):
            wrong, marks[place] = True, CORRUPT
            bad_text_bits += written.bad_text_bits(recovery.payload)
        if recovery.stage == Stage.NONE:
            marks[place] = LOST
        damage = count_damage(llr, written.codeword)
        text_bits, erased, flipped = text_bits + written.text_bits, erased + damage[0], flipped + damage[1]
    status, stage, *_ = zip(*recoveries, strict=True)
    sensed = len(fetched) * fetched[0].llr.size
    return Outcome(max(status), max(stage), wrong, text_bits, bad_text_bits, sensed, erased, flipped), marks


def _already_gone(mark: int, text_bits: int) -> Outcome:
    status, stage = (Status.FAILED, Stage.NONE) if mark == LOST else (Status.VERIFIED, Stage.CODE)
    return Outcome(status, stage, True, text_bits, text_bits)
