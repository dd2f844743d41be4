"""Everything that speaks for or against one fragment following another."""

import re
from collections.abc import Sequence

import numpy as np

from unerase.simulator.reassembly.seams import Seams
from unerase.simulator.reassembly.vocabulary import Vocabulary
from unerase.text.bits import Floats
from unerase.text.model.layout import flatten
from unerase.text.model.model import Model

CLUES = ("seam", "near words", "far words", "quotation goes on", "quotation breaks off", "constant")
# Text further than this from both ends of a fragment says little about its neighbours.
_EDGE_BYTES = 2048
_QUOTE = re.compile(rb'(?P<opens>(?<![\w.,?!])"(?=\w))|(?<=\S)"')


class Clues:
    def __init__(self, fragments: Sequence[bytes], model: Model) -> None:
        edges = [text[:_EDGE_BYTES] + text[_EDGE_BYTES:][-_EDGE_BYTES:] for text in fragments]
        self._seams, self._vocabulary = Seams(edges, model), Vocabulary(edges, model)
        opening = [[bool(mark["opens"]) for mark in _QUOTE.finditer(flatten(text))] for text in edges]
        self._ends_quoting = np.array([marks[-1:] == [True] for marks in opening])
        self._starts_quoting = np.array([marks[:1] == [False] for marks in opening])

    def after(self, rows: range) -> Floats:
        """[fragment in `rows`, any fragment as its successor, clue in `CLUES`]"""
        seam = np.array([self._seams.after(row) for row in rows])
        # The first shared word says more than the tenth.
        words = np.sqrt(self._vocabulary.after(slice(rows.start, rows.stop)))
        ends, starts = self._ends_quoting[rows, None], self._starts_quoting
        return np.stack([seam, *words, ends & starts, ends ^ starts, np.ones_like(seam)], axis=-1)
