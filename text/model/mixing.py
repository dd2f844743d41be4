"""Teaching a predictor about the text at hand, and fitting how far it trusts each stage."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Floats, Ints, Keys
from unerase.text.jit import loop
from unerase.text.model.layout import SILENT, fit_layout, flatten, meanings_of
from unerase.text.model.memory import memorise, push
from unerase.text.model.predictor import BUCKETS, Predictor, trace

# A bucket with little data leans towards its stage's average by this many imagined bytes.
_LEAN = 20
# No stage may rule a byte out.
_MOST_TRUST = 0.98


def with_guess(predictor: Predictor, guess: bytes, positions: Ints) -> Predictor:
    """A predictor that has learnt repeats from a guess at a sector.

    `positions` says where each byte of the guess starts, and then how many positions there are.
    """
    history, following = np.zeros(positions[-1] + 1, np.uint64), np.zeros(positions[-1] + 1, np.int32)
    _note_guess(meanings_of(guess), positions, history, following)
    memory = memorise(flatten(guess))
    return predictor._replace(
        mixes=True, sector_memory=memory, guessed_history=history, guessed_next=following
    )


def with_file(predictor: Predictor, text: bytes) -> Predictor:
    """A predictor that has learnt the wording and layout of a file."""
    return predictor._replace(mixes=True, file_memory=memorise(flatten(text)), layout=fit_layout(text))


def fit_weights(
    weights: NDArray[np.float32], stages: Iterable[int], held_out: Sequence[tuple[Predictor, bytes]]
) -> NDArray[np.float32]:
    """Refit the weights of these stages, one by one, to make the held-out texts likeliest."""
    weights = weights.copy()

    def traced(stage: int, trust: float) -> tuple[Floats, Ints]:
        weights[stage] = trust
        traces = [trace(p._replace(weights=weights), np.frombuffer(text, np.uint8)) for p, text in held_out]
        return np.concatenate([t[0] for t in traces]), np.concatenate([t[1][:, stage] for t in traces])

    for stage in stages:
        # A probability is linear in each weight, so its two extremes say all there is to know.
        (without, buckets), (only, _) = traced(stage, 0), traced(stage, 1)
        spoke = without != only
        weights[stage] = _maximise(without[spoke], np.maximum(only[spoke], 0), buckets[spoke])
    return weights


def _maximise(without: Floats, only: Floats, buckets: Ints) -> Floats:
    """Expectation-maximisation for a mixture of two, with one weight a bucket."""
    trust = np.full(BUCKETS, 0.2)
    size = np.bincount(buckets, minlength=BUCKETS)
    for _ in range(40):
        theirs = trust[buckets] * only
        credit = np.bincount(buckets, theirs / (theirs + (1 - trust[buckets]) * without), BUCKETS)
        average = (credit.sum() + 0.2) / (size.sum() + 1)
        trust = np.minimum((credit + _LEAN * average) / (size + _LEAN), _MOST_TRUST)
    return trust


@loop
def _note_guess(meanings: Ints, positions: Ints, histories: Keys, following: Ints) -> None:
    history = np.uint64(0)
    for at in range(meanings.size):
        if meanings[at] != SILENT:
            histories[positions[at]], following[positions[at]] = history, meanings[at] + 1
            history = push(history, meanings[at])
