"""How many telling words one fragment's end shares with another's start."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from unerase.text.bits import Floats
from unerase.text.model.model import Model
from unerase.text.tokens import TOKEN

REACHES = (150, 900)
"""A word's say falls by a factor of e over this many bytes from the seam: for the sentence, and the topic."""
# Cutting words short makes one of "governor" and "governors", in any language that inflects by endings.
_STEM_BYTES = 6
_WORDS_A_FRAGMENT = 170
# A word in more fragments than this tells little, and would cost time for every pair of them.
_MOST_FRAGMENTS_A_WORD = 300


class Vocabulary:
    """Cosines between bags of words, which weigh a word by its rarity and its nearness to the seam."""

    def __init__(self, fragments: Sequence[bytes], model: Model) -> None:
        numbers: dict[bytes, int] = {}
        sightings = [
            np.array(
                [
                    (row, numbers.setdefault(_stem(word[0]), len(numbers)), *word.span())
                    for word in TOKEN.finditer(text)
                ],
                np.int32,
            ).reshape(-1, 4)
            for row, text in enumerate(fragments)
        ]
        row, stem, start, end = np.concatenate(sightings).T
        shape = (len(fragments), len(numbers))
        holders = np.bincount(csr_array((np.ones(row.size), (row, stem)), shape).indices, minlength=shape[1])
        known = model.derive(_stem_counts)
        expected = _WORDS_A_FRAGMENT * (np.array([known[key] for key in numbers]) + 3) / known.total()
        # Rare both among these fragments and in the language: a few fragments alone cannot say what is rare.
        rarity = np.log((len(fragments) + 1) / holders) + 0.7 * np.log1p(1 / expected)
        telling = diags_array((holders <= _MOST_FRAGMENTS_A_WORD).astype(float))

        def bags(distance: Floats) -> csr_array:
            weights = csr_array((np.exp(-distance), (row, stem)), shape)
            weights.data = np.log1p(2 * weights.data) * rarity[weights.indices]
            length = np.sqrt((weights * weights).sum(axis=1)) + 1e-9
            return csr_array(diags_array(1 / length) @ weights @ telling)

        to_end = np.array([len(text) for text in fragments])[row] - end
        self._bags = [(bags(to_end / reach), bags(start / reach).T.tocsr()) for reach in REACHES]

    def after(self, rows: slice) -> list[Floats]:
        """For each of `REACHES`, [fragment in `rows`, any fragment as its successor]."""
        return [(ends[rows] @ starts).toarray() for ends, starts in self._bags]


def _stem(word: bytes) -> bytes:
    return word[: _STEM_BYTES if word.isascii() else 3 * _STEM_BYTES].lower()


def _stem_counts(model: Model) -> Counter[bytes]:
    counts: Counter[bytes] = Counter()
    for word, count in zip(model.lexicon.words, model.lexicon.counts.tolist(), strict=True):
        counts[_stem(word)] += count
    return counts
