"""Words left wrong by the companion papers' decoders, on Brown without a code (word boundaries given)"""

import time
from functools import cache
from typing import Any

import numpy as np

from unerase import Model, Read, Registry, Repair, flip_strength, repair_by, to_llr
from unerase.simulator.results.statistics import paired_p_value, ratio_interval
from unerase.simulator.running.stock import Material, Stock, Written
from unerase.text.bits import frozen
from unerase.text.corpora.sources import read_documents

NEW = ["noisy-channel", "correlation", "interpolated", "vote", "average"]
UNSPELT = {"name": "correlation", "spell": False}
ABLATIONS = [UNSPELT, UNSPELT | {"reach": 1}, *({"name": "interpolated", "weight": w} for w in (0.0, 1.0))]


@cache
def brown() -> bytes:
    """Without every tenth document from the sixth, on which constants were tuned."""
    return b"\n".join(
        document.text for place, document in enumerate(read_documents("nltk:brown")) if place % 10 != 5
    )


def damaged(
    text: bytes, model: Model, sectors: int, erased: float = 0, flipped: float = 0
) -> list[tuple[Written, Read]]:
    """Sectors from all over `text`, each with a read of it in which only the words are damaged."""
    stock = Stock(Material(model, text, False), Registry.discover().create("code", "none"))
    rng, reads = np.random.default_rng(1), []
    for written in (stock[trial] for trial in range(min(sectors, len(stock)))):
        llr, at = to_llr(written.payload), written.word_bits
        seen = to_llr(written.payload[at] ^ (rng.random(at.size) < flipped), flip_strength(flipped))
        llr[at] = seen * (rng.random(at.size) >= erased)
        llr = frozen(llr)
        reads.append(
            (written, Read(llr, llr, model, written.sector, written.side.boundaries, {}, checked=False))
        )
    return reads


def repairs(
    spec: Any, reads: list[tuple[Written, Read]], confident: bool = False
) -> tuple[list[Repair], float]:
    """A decoder's answers, and the seconds that they took once it was warm."""
    decoder = Registry.discover().create("decoder", spec)
    for some in (reads[:10], reads):
        began = time.process_time()
        answers = [
            repair_by(decoder, read._replace(notes={}, wants_confidence=confident)) for _, read in some
        ]
    return answers, time.process_time() - began


def wrong_words(reads: list[tuple[Written, Read]], answers: list[Repair]) -> list[np.ndarray]:
    """For each sector, which of its words are wrong."""
    return [
        worst_in_words(written, answer.bits != written.payload)
        for (written, _), answer in zip(reads, answers, strict=True)
    ]


def worst_in_words(written: Written, of_bit: np.ndarray) -> np.ndarray:
    return np.maximum.reduceat(of_bit, written.side.boundaries.words.ravel())[::2]


def ratio(top: np.ndarray, bottom: np.ndarray) -> str:
    """A percentage with its 95% interval, from counts for independent units, within which errors clump."""
    low, high = ratio_interval(top.size, top.sum(), bottom.sum(), top @ top, top @ bottom, bottom @ bottom)
    return f"{100 * top.sum() / bottom.sum():.2f} ({100 * low:.2f} to {100 * high:.2f})"


def share(hits: list[np.ndarray], among: list[np.ndarray] | None = None) -> str:
    """The percentage that are true, of all or of those in `among`. Each array is one unit."""
    hits = hits if among is None else [hit[mask] for hit, mask in zip(hits, among, strict=True)]
    return ratio(*np.array([(hit.sum(), hit.size) for hit in hits]).T)


def versus(wrong: list[np.ndarray], other: list[np.ndarray]) -> str:
    """The sign test over sectors."""
    lead = np.array([theirs.sum() - ours.sum() for ours, theirs in zip(wrong, other, strict=True)])
    better, worse = int((lead > 0).sum()), int((lead < 0).sum())
    return tested(better, worse)


def tested(better: int, worse: int) -> str:
    chance = paired_p_value(better, worse)
    return f"{better} / {worse}, " + (f"p = {chance:.1g}" if chance > 1e-9 else "p < 1e-9")


def label(spec: Any) -> str:
    if isinstance(spec, str):
        return spec
    return f"{spec['name']}({', '.join(f'{key}={value}' for key, value in spec.items() if key != 'name')})"


def measure(quick: bool) -> list[dict]:
    model, sectors = Model.default(), 60 if quick else 1500
    erased, flipped = (
        damaged(brown(), model, sectors, erased=0.3),
        damaged(brown(), model, sectors, flipped=0.01),
    )
    hit = wrong_words(flipped, repairs("none", flipped)[0])
    rivals = {name: wrong_words(erased, repairs(name, erased)[0]) for name in ("word-count", "correlation")}
    rows = []
    for spec in ["word-count", "hmm2", "bcjr-most-probable", *NEW, *ABLATIONS]:
        answers, seconds = repairs(spec, erased)
        pace = repairs("hmm2", erased)[1] / seconds
        wrong, left = wrong_words(erased, answers), wrong_words(flipped, repairs(spec, flipped)[0])
        rows.append(
            {
                "Decoder": label(spec),
                "30% erased: words wrong, %": share(wrong),
                "Sectors better / worse than word-count": versus(wrong, rivals["word-count"]),
                "than correlation": versus(wrong, rivals["correlation"]),
                "Speed, hmm2 = 1 (target 0.2; none for ensembles)": round(pace, 2),
                "1% flipped: wrong words left, % of none's (noisy-channel's target: 30)": _left(left, hit),
                "Intact words spoilt, % (its target: 1)": share(left, [~words for words in hit]),
            }
        )
    return rows


def _left(left: list[np.ndarray], hit: list[np.ndarray]) -> str:
    """Words that the decoder spoils count against it too."""
    return ratio(np.array([words.sum() for words in left]), np.array([words.sum() for words in hit]))
