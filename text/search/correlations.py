"""Which words stand near which, up to four places apart (Matykiewicz and Duch, section 2.1)."""

from typing import NamedTuple

import numpy as np

from unerase.text.bits import Floats, Ints
from unerase.text.jit import inlined, kernel, loop
from unerase.text.model.model import Model
from unerase.text.model.table import Table, look_up, make_table
from unerase.text.search.candidates import Candidates
from unerase.text.search.word_choice import likeliest

# By distance, from 1. Sightings are imagined on both sides of a ratio, so that an unseen pair is not
# impossible. Far neighbours mostly repeat what near ones say, so they count for less.
_IMAGINED = np.array([0.3, 2.0, 2.0, 2.0])
_SAY = np.array([0.8, 0.5, 0.3, 0.2])


class Correlations(NamedTuple):
    counts: Table  # by distance, first word and second word
    unigram: Floats  # [word], including `lexicon.unknown`
    total: float  # how many pairs were counted at each distance


def correlations(model: Model) -> Correlations:
    """Use as `model.derive(correlations)`."""
    distance, first, second, count = model.lexicon.pairs.astype(np.int64)
    counts = model.lexicon.counts_with_unknown
    return Correlations(
        make_table(((distance << 56) + (first << 28) + second).astype(np.uint64), count.astype(np.float32)),
        counts / counts.sum(),
        float(count[distance == 1].sum()),
    )


@kernel
def correlated_posteriors(model: Correlations, found: Candidates, reach: int) -> Floats:
    """Each candidate's probability, given the words chosen up to `reach` places before and after it.

    Every token starts as its commonest reading. Each is then chosen afresh among its neighbours, in turn.
    """
    probability = np.empty(found.word.size)
    for candidate in range(probability.size):
        probability[candidate] = found.likelihood[candidate] * model.unigram[found.word[candidate]]
    _sweep(model, found, reach, likeliest(found, probability), probability)
    return probability


@loop
def _sweep(model: Correlations, found: Candidates, reach: int, chosen: Ints, probability: Floats) -> None:
    for token in range(chosen.size):
        first, end, total = found.first[token], found.first[token + 1], 0.0
        for candidate in range(first, end):
            word, support = found.word[candidate], 0.0
            for distance in range(1, reach + 1 if end - first > 1 else 1):
                lift = 1.0
                if token >= distance:
                    lift *= _lift(model, found.word[chosen[token - distance]], word, distance)
                if token + distance < chosen.size:
                    lift *= _lift(model, word, found.word[chosen[token + distance]], distance)
                if lift != 1:
                    support += _SAY[distance - 1] * np.log(lift)
            probability[candidate] = found.likelihood[candidate] * model.unigram[word] * np.exp(support)
            total += probability[candidate]
        for candidate in range(first, end):
            probability[candidate] /= total
        for candidate in range(first, end):
            if probability[candidate] > probability[chosen[token]]:
                chosen[token] = candidate


@inlined
def _lift(model: Correlations, first: int, second: int, distance: int) -> float:
    """How much more often two words were seen at this distance than chance would have it."""
    if max(first, second) == model.unigram.size - 1:
        return 1.0
    seen = look_up(model.counts, np.uint64((distance << 56) + (first << 28) + second))
    by_chance = model.total * model.unigram[first] * model.unigram[second]
    lift: float = (seen + _IMAGINED[distance - 1]) / (by_chance + _IMAGINED[distance - 1])
    return lift
