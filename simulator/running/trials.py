"""Sector trials: write a sector to a page, read it back, and let every decoder try the same read."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import simpy

from unerase.plugins import Decoder
from unerase.simulator.device.flash import Die, Process
from unerase.simulator.device.lock import Lock
from unerase.simulator.device.noise import noise_key
from unerase.simulator.recovery.doubts import doubt_of
from unerase.simulator.recovery.layering import Recovery
from unerase.simulator.results.excerpt import Excerpt, damage_of, repair_of
from unerase.simulator.running.read_path import Fetched, ReadPath, count_damage, role
from unerase.simulator.running.stock import Stock
from unerase.simulator.running.store import RECORD, Outcomes
from unerase.simulator.running.watch import Watch
from unerase.simulator.scenario.setup import Setup


class Batch(NamedTuple):
    """Consecutive trials at one point, for some of its decoders."""

    point: int
    start: int
    size: int
    decoders: tuple[int, ...]


def decoder_labels(decoders: list[Decoder]) -> list[str]:
    """Names, with the options that tell namesakes apart."""
    described = [decoder.describe() for decoder in decoders]
    labels = []
    for own in described:
        namesakes = [other for other in described if other["name"] == own["name"]]
        options = [
            f"{key}={value}" for key, value in own.items() if any(o.get(key) != value for o in namesakes)
        ]
        labels.append(f"{own['name']}({', '.join(options)})" if options else own["name"])
    return [
        f"{label} #{labels[:place].count(label) + 1}" if label in labels[:place] else label
        for place, label in enumerate(labels)
    ]


class Trials:
    """The trials of one point. Each has a block of its own on an idle die, so trials are independent."""

    def __init__(self, setup: Setup, stock: Stock, watch: Watch) -> None:
        self.setup, self.stock, self.watch = setup, stock, watch
        self.labels = decoder_labels(setup.decoders)
        self._wear, self._path = setup.wear(), ReadPath(setup, stock.model, watch)

    def run(self, batch: Batch) -> dict[int, tuple[Outcomes, Excerpt | None]]:
        """For each decoder its outcomes, and an excerpt if the batch has the first trial."""
        fetched = self.fetch(range(batch.start, batch.start + batch.size))
        shared = np.zeros(batch.size, RECORD)
        shared["text_bits"] = [sector.written.text_bits for sector in fetched]
        shared["latency_us"] = [sector.latency_us for sector in fetched]
        damage = np.array([count_damage(sector.llr, sector.written.codeword) for sector in fetched])
        shared["erased_share"], shared["flipped_share"] = damage.T / [sector.llr.size for sector in fetched]
        code_seconds = sum(sector.seconds for sector in fetched)
        results = {}
        for index in batch.decoders:
            recoveries, seconds = zip(*self.decode(index, fetched), strict=True)
            records, name = shared.copy(), self.setup.decoders[index].name
            records["status"], records["stage"], payloads, _, turns, efforts = zip(*recoveries, strict=True)
            records["latency_us"] += self.setup.decoding.language_us(name, np.array(turns), np.array(efforts))
            for place, (sector, payload) in enumerate(zip(fetched, payloads, strict=True)):
                if not sector.written.equals(payload):
                    records["wrong"][place] = True
                    records["bad_text_bits"][place] = sector.written.bad_text_bits(payload)
            excerpt = self.excerpt(index, fetched[0]) if batch.start == 0 else None
            results[index] = Outcomes(records, code_seconds + sum(seconds)), excerpt
        return results

    def fetch(self, trials: range) -> list[Fetched]:
        env, device = simpy.Environment(), self.setup.device
        die = Die(env, device, Lock(env))
        sectors = self._path.encode(self.stock, trials)
        fetched: list[Fetched] = []

        def host() -> Process[None]:
            for trial, written in zip(trials, sectors, strict=True):
                key = noise_key(self._wear.key, trial)
                exposure = self._wear.exposure(key, trial, 0, 0, device.retention_days, device.reads_per_page)
                size = written.codeword.size // 8
                fetched.extend((yield from self._path.by_code(die, [written], [0], size, exposure)))

        env.run(env.process(host()))
        return fetched

    def decode(
        self, index: int, fetched: list[Fetched], explain: bool = False
    ) -> Iterator[tuple[Recovery, float]]:
        """Each sector's recovery by one decoder, and the seconds that it took."""
        decoder = self.setup.decoders[index]
        who = role(decoder, self.labels[index])
        with self.watch.blaming(who):
            for sector in fetched:
                if sector.recovery is None:
                    yield self._path.by_language(sector, decoder, who, explain)
                else:
                    yield sector.recovery, 0.0

    def excerpt(self, index: int, sector: Fetched) -> Excerpt:
        ((recovery, _),) = self.decode(index, [sector], explain=True)
        written, code = sector.written, self.stock.model.huffman
        return Excerpt(
            stored=written.text.decode(errors="replace"),
            damage=damage_of(code, written.text, sector.llr),
            repair=repair_of(
                code, written.text, written.sector.text_bits(recovery.payload), doubt_of(recovery.repair)
            ),
            status=recovery.status.name.lower(),
        )
