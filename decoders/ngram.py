"""The decoder for real files: soft in, soft out, over raw bits, with no dictionary or boundaries needed."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from unerase.plugins import Decoder, Read, Repair
from unerase.text.bits import decide, frozen
from unerase.text.model.layout import fit_layout
from unerase.text.model.mixing import with_guess
from unerase.text.model.model import Depth
from unerase.text.model.predictor import Predictor
from unerase.text.search import Reading, build_lattice, missing_information, read_lattice


class Rung(NamedTuple):
    """One level of effort."""

    depth: Depth
    width: int
    beam: float
    trust: float  # the most that it may add to an LLR: a narrow search is often sure and wrong
    learns: bool  # whether it learns repeats and layout from the previous level's guess
    reach: float  # it is skipped if more than this share of the read's information is missing


# A tight beam with a loose cap recovers more in the same time than the reverse: the truth is lost in crowds.
LADDER = [
    Rung("quick", 12, 5e-3, 5, False, 0.17),
    Rung("letters", 48, 2.5e-4, 6, False, 0.28),
    Rung("letters", 128, 3e-5, 7, False, 1),
    Rung("full", 128, 3e-5, 7, True, 1),
    Rung("full", 400, 5e-6, 8, True, 1),
    Rung("full", 1200, 2e-7, 9, True, 1),
]
# Past this, a read holds less information than English needs, and a search would only invent text.
_HOPELESS = 0.8
# With this much still missing under the full model, a wider search would only find more rival texts.
_LOST = 0.2
# A bare sector is one whole sentence.
_END_OF_SENTENCE = b". "


class Ngram(Decoder):
    """Recommended: a byte and word n-gram over raw bits. Any vocabulary, erasures and flips."""

    effort: int = Field(5, ge=1, le=len(LADDER))
    """The most work to spend on a sector whose checks keep failing. Each level costs about 3 times more."""

    def decode(self, read: Read) -> Repair:
        if not read.notes:
            read.notes["rungs"] = self._plan(read)
        rungs: list[Rung] = read.notes["rungs"]
        if not rungs:
            return Repair(decide(read.raw))
        effort = min(read.effort, len(rungs) - 1)
        rung = rungs[effort]
        reading: Reading | None = read.notes.get("reading")
        if reading is not None and read.notes["effort"] == effort:
            lattice = reading.lattice
        else:
            lattice = build_lattice(
                _predictor(read, rung, reading), read.model.huffman, read.sector, read.llr,
                width=rung.width, beam=rung.beam, boundaries=read.boundaries,
                lead=_END_OF_SENTENCE if read.sector.bare else b"",
            )  # fmt: skip
        reading = read_lattice(lattice, read.model.huffman, read.sector, read.llr, rung.trust)
        read.notes.update(reading=reading, effort=effort)
        lost = rung.learns and missing_information(frozen(reading.llr)) > _LOST * read.llr.size
        return Repair(reading.bits, reading.llr, can_try_harder=effort + 1 < len(rungs) and not lost)

    def _plan(self, read: Read) -> list[Rung]:
        missing = missing_information(read.raw) / read.raw.size
        if missing > _HOPELESS and not read.sector.bare:
            return []
        allowed = LADDER[: self.effort]
        return [rung for rung in allowed[:-1] if read.checked and missing <= rung.reach] + allowed[-1:]


def _predictor(read: Read, rung: Rung, previous: Reading | None) -> Predictor:
    predictor = read.model.predictor(rung.depth)
    if not rung.learns or previous is None or previous.starts.size == 0:
        return predictor
    guess = read.model.huffman.decode(previous.bits[: previous.starts[-1]])
    predictor = with_guess(predictor, guess, np.append(previous.starts[:-1], np.int32(read.sector.size)))
    return predictor if predictor.file_memory.keys.size > 1 else predictor._replace(layout=fit_layout(guess))
