"""Which repaired words are probably wrong: the neural network of Angle, Mishra and Sharma (section 3.8)."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from unerase.decoders.panel import Panel
from unerase.text.bits import Floats, Ints, frozen, to_llr
from unerase.text.search import dictionary, find_candidates, over_bits

WEIGHTS = Path(__file__).with_name("detector.json")
"""Made by recipes/detector.py."""


def features(panel: Panel, proposer: Ints) -> Floats:
    """[token, feature]. They are statistics over the members, so one network serves any ensemble."""
    piece = panel.piece_of_token
    chosen = proposer[piece]
    support, agrees = panel.support[:, chosen, piece], panel.agrees[:, chosen, piece]
    own = np.einsum("mmp->mp", panel.support)[:, piece]
    rival = (panel.support[:, :, piece].mean(axis=0) * (1 - agrees)).max(axis=0)
    # How many bits the device would be expected to have got wrong, if each erasure were a guess.
    damage = np.add.reduceat(1 / (1 + np.exp(np.abs(panel.read.raw))), panel.starts)[piece]
    length = panel.tokens[:, 1] - panel.tokens[:, 0]
    model, taken = panel.read.model, frozen(to_llr(panel.bits_of(proposer)))
    found = find_candidates(model.derive(dictionary), panel.tokens, taken, taken, 0, 1)
    word = found.word[found.first[:-1]]
    known = word != model.lexicon.unknown
    confidences = [support.mean(axis=0), support.min(axis=0), support.max(axis=0), own.mean(axis=0)]
    return np.stack(
        [
            *(-np.log10(1.0001 - confidence) / 2 for confidence in confidences),
            support.mean(axis=0) - rival,
            agrees.mean(axis=0),
            panel.whole[:, piece].mean(axis=0),
            np.log1p(damage),
            np.sqrt(damage / length),
            np.log(length / 20),
            known,
            known * np.log(model.lexicon.counts_with_unknown[word]) / 5,
        ],
        axis=-1,
    )


def forward(layers: Sequence[Floats], inputs: Floats) -> tuple[Floats, Floats]:
    """The hidden layer, and the log odds that each token is wrong. A layer's last row is its bias."""
    first, second = layers
    hidden = np.tanh(inputs @ first[:-1] + first[-1])
    return hidden, hidden @ second[:-1] + second[-1]


def doubts(panel: Panel, proposer: Ints) -> Floats:
    """For each bit, the probability that the token around it is wrong."""
    wrong = 1 / (1 + np.exp(-forward(_layers(), features(panel, proposer))[1]))
    # A word left with an erased bit is certainly not the one that was stored.
    wrong[~panel.complete(proposer)] = 1
    return over_bits(panel.tokens, wrong, panel.read.llr.size)


@cache
def _layers() -> list[Floats]:
    return [np.array(layer) for layer in json.loads(WEIGHTS.read_text())["layers"]]
