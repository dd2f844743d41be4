"""Sector trials: write a sector to a page, read it back, and let every decoder try the same read."""

import time
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import simpy

from unerase.plugins import Channel, Decoder, Exposure, Plugin
from unerase.plugins.decoder import checked_llr
from unerase.simulator.device.flash import Flash, Process
from unerase.simulator.device.noise import noise_key
from unerase.simulator.recovery.doubts import doubt_of
from unerase.simulator.recovery.layering import Recovery, Rescue, Stage
from unerase.simulator.results.excerpt import Excerpt, damage_of, repair_of
from unerase.simulator.running.stock import Stock, Written
from unerase.simulator.running.store import RECORD, Outcomes
from unerase.simulator.running.watch import Watch
from unerase.simulator.scenario.setup import Setup
from unerase.text.bits import Llr, to_llr


class Batch(NamedTuple):
    """Consecutive trials at one point, for some of its decoders."""

    point: int
    start: int
    size: int
    decoders: tuple[int, ...]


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


def gets_boundaries(setup: Setup, decoder: Decoder) -> bool:
    return decoder.wants_boundaries() or (setup.boundaries and decoder.name != "none")


def sense(channel: Channel, written: Written, exposure: Exposure) -> Llr:
    if not channel.spares_delimiters:
        return checked_llr(channel.read(written.codeword, exposure), written.codeword.size)
    llr, words = to_llr(written.codeword), written.word_bits
    if words.size:
        llr[words] = checked_llr(channel.read(written.codeword[words], exposure), words.size)
    return np.frombuffer(llr.tobytes(), np.float32)


class Trials:
    """The trials of one point."""

    def __init__(self, setup: Setup, stock: Stock, watch: Watch) -> None:
        self.setup, self.stock, self.watch = setup, stock, watch
        self.labels = decoder_labels(setup.decoders)
        conditions = setup.model_dump_json(include={"seed", "channel", "device"}, context={"contents": True})
        self._point_key = noise_key(conditions)
        # Announcing every switch between a built-in code and channel would cost more than their work.
        own = all(type(plugin).__module__.startswith("unerase.") for plugin in (setup.ecc, setup.channel))
        self._code_role, self._channel_role = (
            ("the read",) * 2 if own else (role(setup.ecc), role(setup.channel))
        )

    def run(self, batch: Batch) -> dict[int, tuple[Outcomes, Excerpt | None]]:
        """For each decoder its outcomes, and an excerpt if the batch has the first trial."""
        fetched = self.fetch(range(batch.start, batch.start + batch.size))
        shared = np.zeros(batch.size, RECORD)
        shared["text_bits"] = [sector.written.text_bits for sector in fetched]
        shared["latency_us"] = [sector.latency_us for sector in fetched]
        shared["erased_share"] = [1 - np.count_nonzero(sector.llr) / sector.llr.size for sector in fetched]
        shared["flipped_share"] = [_flipped_share(sector) for sector in fetched]
        code_seconds = sum(sector.seconds for sector in fetched)
        results = {}
        for index in batch.decoders:
            recoveries, seconds = zip(*self.decode(index, fetched), strict=True)
            records = shared.copy()
            records["status"] = [recovery.status for recovery in recoveries]
            records["stage"] = [recovery.stage for recovery in recoveries]
            for place, (sector, recovery) in enumerate(zip(fetched, recoveries, strict=True)):
                if not sector.written.equals(recovery.payload):
                    size = sector.written.text_bits
                    records["wrong"][place] = True
                    records["bad_text_bits"][place] = np.count_nonzero(
                        recovery.payload[:size] != sector.written.payload[:size]
                    )
            excerpt = self.excerpt(index, fetched[0]) if batch.start == 0 else None
            results[index] = Outcomes(records, code_seconds + sum(seconds)), excerpt
        return results

    def fetch(self, trials: range) -> list[Fetched]:
        env = simpy.Environment()
        flash = Flash(env, self.setup.device)
        fetched: list[Fetched] = []

        def host() -> Process[None]:
            for trial in trials:
                fetched.append((yield from self._write_then_read(flash, trial)))

        env.run(env.process(host()))
        return fetched

    def decode(
        self, index: int, fetched: list[Fetched], explain: bool = False
    ) -> Iterator[tuple[Recovery, float]]:
        """Each sector's recovery by one decoder, and the seconds that it took."""
        decoder, model = self.setup.decoders[index], self.stock.model
        who, sided = role(decoder, self.labels[index]), gets_boundaries(self.setup, decoder)
        with self.watch.blaming(who):
            for sector in fetched:
                if sector.recovery is not None:
                    yield sector.recovery, 0.0
                    continue
                side = sector.written.side if sided else None
                # Loading code and models is not decoding, so a sector that caused any is timed again.
                for _ in range(2):
                    self.watch.pulse(who)
                    loaded, began = self.watch.loads + model.loads, time.perf_counter()
                    recovery = sector.rescue.fork().by_language(sector.llr, decoder, model, side, explain)
                    seconds = time.perf_counter() - began
                    if loaded == self.watch.loads + model.loads:
                        break
                yield recovery, seconds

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

    def _write_then_read(self, flash: Flash, trial: int) -> Process[Fetched]:
        code, channel = self.setup.ecc, self.setup.channel
        with self.watch.blaming(self._code_role):
            written = self.stock[trial]
        key = noise_key(self._point_key, trial)
        page, size = key % flash.pages, written.codeword.size // 8
        yield from flash.program(page, size)

        asked = flash.env.now
        rescue = Rescue(code.knowing(written.codeword) if code.is_model else code, written.sector)
        seconds = 0.0
        for level, steps in enumerate(channel.sensing_steps()):
            yield from flash.sense(page, size, steps)
            with self.watch.blaming(self._channel_role):
                llr = sense(channel, written, flash.exposure(page, key, level))
            with self.watch.blaming(self._code_role):
                loaded, began = self.watch.loads, time.perf_counter()
                recovery = rescue.by_code(llr, Stage.REREAD if level else Stage.CODE)
                seconds += (time.perf_counter() - began) * (loaded == self.watch.loads)
            if recovery is not None:
                break
        return Fetched(written, llr, rescue, recovery, seconds, flash.env.now - asked)


def _flipped_share(sector: Fetched) -> float:
    signed: Any = sector.llr * (0.5 - sector.written.codeword)
    return float(np.count_nonzero(signed < 0) / signed.size)
