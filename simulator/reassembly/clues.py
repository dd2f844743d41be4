"""Everything that speaks for or against one fragment following another."""

import re
from collections.abc import Sequence

import numpy as np

from unerase.simulator.reassembly.seams import HEAD_BYTES, Seams, familiar_predictor
from unerase.simulator.reassembly.vocabulary import Vocabulary
from unerase.text.bits import Floats
from unerase.text.model.layout import flatten
from unerase.text.model.model import Model

CLUES = ("seam", "near words", "far words", "quotation goes on", "quotation breaks off", "constant")
# Text further than this from both ends of a fragment says little about its neighbours.
_EDGE_BYTES = 2048
_GLANCE_BYTES, _READ_IN_FULL = 3, 128
_QUOTE = re.compile(rb'(?P<opens>(?<![\w.,?!])"(?=\w))|(?<=\S)"')


class Clues:
    def __init__(self, fragments: Sequence[bytes], model: Model) -> None:
        edges = [text[:_EDGE_BYTES] + text[_EDGE_BYTES:][-_EDGE_BYTES:] for text in fragments]
        predictor = familiar_predictor(edges, model)
        self._glances, self._seams = (Seams(edges, predictor, depth) for depth in (_GLANCE_BYTES, HEAD_BYTES))
        self._vocabulary = Vocabulary(edges, model)
        opening = [[bool(mark["opens"]) for mark in _QUOTE.finditer(flatten(text))] for text in edges]
        self._ends_quoting = np.array([marks[-1:] == [True] for marks in opening])
        self._starts_quoting = np.array([marks[:1] == [False] for marks in opening])

    def after(self, rows: range, weights: Floats) -> Floats:
        """[fragment in `rows`, any fragment as its successor, clue in `CLUES`]

        Reading seams is the cost, so each gets a glance, and only the best by `weights` are read in full.
        """
        glance = np.array([self._glances.after(row) for row in rows])
        # The first shared word says more than the tenth.
        words = np.sqrt(self._vocabulary.after(slice(rows.start, rows.stop)))
        ends, starts = self._ends_quoting[rows, None], self._starts_quoting
        clues = np.stack([glance, *words, ends & starts, ends ^ starts, np.ones_like(glance)], axis=-1)
        for row, own, scores in zip(rows, clues, clues @ weights, strict=True):
            own[:, 0] = self._seams.after(row, scores >= np.sort(scores)[-_READ_IN_FULL:][0])
        return clues
