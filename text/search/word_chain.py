"""Choosing among candidates by the word before: the word bigram and its trellis."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Floats, Ints
from unerase.text.jit import helper, kernel, loop
from unerase.text.model.model import Model
from unerase.text.model.table import Table, look_up, make_table
from unerase.text.search.candidates import Candidates
from unerase.text.search.trellis import Trellis

_DISCOUNT = 0.8


class Bigram(NamedTuple):
    """Absolute discounting with Kneser-Ney's lower order. Arrays by word include `lexicon.unknown`."""

    counts: Table  # by `pair_key`
    per_count: Floats  # [word]: 1 over how often anything followed it
    rest: Floats  # [word]: the probability that it leaves for pairs never seen
    novelty: Floats  # [word]: its probability as the second of such a pair
    unigram: Floats  # [word]
    total: float  # how many pairs were counted


def bigram(model: Model) -> Bigram:
    """Use as `model.derive(bigram)`."""
    lexicon = model.lexicon
    _, first, second, count = lexicon.pairs[:, : lexicon.pairs[0].searchsorted(2)].astype(np.int64)
    size = lexicon.unknown + 1
    followed = np.bincount(first, count, size)
    per_count = 1 / np.maximum(followed, 1)
    novelty = np.bincount(second, minlength=size) + 0.5
    novelty[-1] = lexicon.counts_with_unknown[-1]
    return Bigram(
        counts=make_table(((first << 32) + second + 1).astype(np.uint64), count.astype(np.float32)),
        per_count=per_count,
        rest=np.where(followed > 0, _DISCOUNT * np.bincount(first, minlength=size) * per_count, 1),
        novelty=novelty / novelty.sum(),
        unigram=lexicon.counts_with_unknown / lexicon.counts_with_unknown.sum(),
        total=float(max(count.sum(), 1)),
    )


@loop
def pair_count(model: Bigram, first: int, second: int) -> float:
    return look_up(model.counts, np.uint64((first << 32) + second + 1))


@loop
def following(model: Bigram, first: int, second: int) -> float:
    """P(second | first)."""
    seen = max(pair_count(model, first, second) - _DISCOUNT, 0.0)
    probability: float = seen * model.per_count[first] + model.rest[first] * model.novelty[second]
    return probability


@kernel
def word_trellis(model: Bigram, found: Candidates) -> Trellis:
    """Node c + 1 is candidate c, and so is label c. The edges into the last node have the label after those.

    Weigh it with `label_weights(found.likelihood)`.
    """
    tokens, size = found.first.size - 1, found.word.size
    edges, before = 0, 1
    for token in range(tokens):
        edges += before * (found.first[token + 1] - found.first[token])
        before = found.first[token + 1] - found.first[token]
    edges += before
    weight: NDArray[np.float32] = np.empty(edges, np.float32)
    trellis = Trellis(
        np.zeros(size + 3, np.int32), np.empty(edges, np.int32), np.empty(edges, np.int32), weight
    )
    _connect(model, found.first, found.word, trellis)
    return trellis


@kernel
def label_weights(of_candidate: Floats) -> Floats:
    """The candidates' weights, and 1 for the closing label."""
    weights = np.ones(of_candidate.size + 1)
    for candidate in range(of_candidate.size):
        weights[candidate] = of_candidate[candidate]
    return weights


@helper
def _connect(model: Bigram, first: Ints, word: Ints, trellis: Trellis) -> None:
    edge, previous_first = 0, -1
    for token in range(first.size):
        closing = token == first.size - 1
        for candidate in range(first[token], first[token] + 1 if closing else first[token + 1]):
            for previous in range(previous_first, first[token]):
                trellis.source[edge], trellis.label[edge] = previous + 1, candidate
                if closing:
                    trellis.weight[edge] = 1.0
                elif previous < 0:
                    trellis.weight[edge] = model.unigram[word[candidate]]
                else:
                    trellis.weight[edge] = following(model, word[previous], word[candidate])
                edge += 1
            trellis.first_edge[candidate + 2] = edge
        previous_first = first[token]
