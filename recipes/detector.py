"""Trains the network with which the ensembles flag wrong words. It never reads Brown.

python recipes/detector.py
"""

import json

import numpy as np
from corpora import split_documents
from scipy.optimize import minimize
from scipy.special import expit

from unerase.decoders.detector import WEIGHTS, features, forward
from unerase.decoders.ensemble import Average
from unerase.decoders.panel import Panel
from unerase.plugins import Read, Registry
from unerase.text.bits import flip_strength, frozen, to_llr
from unerase.text.model.model import Model
from unerase.text.search import over_bits
from unerase.text.sector import SectorFormat
from unerase.text.tokens import find_boundaries

HIDDEN = 12
DECAY = 0.1
PASSAGE_BYTES = 900
# Users choose their own members, so the network meets many ensembles, and the default most often.
ENSEMBLES = [
    *[{}] * 4,
    {"members": ["word-count", "hmm2", "bcjr-most-probable"]},
    {"members": ["hmm2", "correlation", "interpolated"]},
    {"members": ["noisy-channel", "correlation"]},
    {"members": [member.without_boundaries() for member in Average().members]},
    {"members": [{"name": "ngram", "effort": 1}, "correlation", "noisy-channel"]},
    {"members": [{"name": "ngram", "effort": 1}, {"name": "ngram", "effort": 2}]},
]
DAMAGE = [
    (0.1, 0),
    (0.2, 0),
    (0.3, 0),
    (0.3, 0),
    (0.4, 0),
    (0, 0.01),
    (0, 0.03),
    (0.15, 0.01),
]  # erased, flipped


def examples(text: bytes) -> tuple[np.ndarray, np.ndarray]:
    """The features of the tokens of simulated repairs, and whether each token is wrong."""
    model, registry, rng = Model.default(), Registry.discover(), np.random.default_rng(1)
    inputs, wrong = [], []
    for erased, flipped in DAMAGE:
        for at in range(0, len(text), PASSAGE_BYTES):
            options = ENSEMBLES[rng.integers(len(ENSEMBLES))]
            ensemble = registry.create("decoder", {"name": str(rng.choice(["vote", "average"])), **options})
            passage = text[at : at + PASSAGE_BYTES]
            stored = model.huffman.encode(passage)
            llr = to_llr(stored ^ (rng.random(stored.size) < flipped), flip_strength(flipped))
            llr *= rng.random(stored.size) >= erased
            boundaries = find_boundaries(model.huffman, passage) if ensemble.wants_boundaries() else None
            if boundaries:
                llr = np.where(
                    over_bits(boundaries.words, np.ones(len(boundaries.words)), llr.size), llr, to_llr(stored)
                )
            read = Read(
                frozen(llr),
                frozen(llr),
                model,
                SectorFormat(llr.size, bare=True),
                boundaries,
                {},
                checked=False,
            )
            panel = Panel(read, ensemble.consult(read))
            proposer = ensemble.choose(panel)
            piece, whole = panel.piece_of_token, panel.complete(proposer)
            inputs.append(features(panel, proposer)[whole])
            wrong.append(
                np.logical_or.reduceat(panel.bits_of(proposer) != stored, panel.starts)[piece][whole]
            )
    return np.concatenate(inputs), np.concatenate(wrong)


def unpacked(weights: np.ndarray) -> list[np.ndarray]:
    return [weights[: -HIDDEN - 1].reshape(-1, HIDDEN), weights[-HIDDEN - 1 :]]


def loss(weights: np.ndarray, inputs: np.ndarray, wrong: np.ndarray) -> tuple[float, np.ndarray]:
    """Cross-entropy with weight decay, and its gradient by back-propagation."""
    layers = unpacked(weights)
    hidden, odds = forward(layers, inputs)
    error = expit(odds) - wrong
    back = np.outer(error, layers[1][:-1]) * (1 - hidden**2)
    gradient = np.concatenate([(inputs.T @ back).ravel(), back.sum(axis=0), hidden.T @ error, [error.sum()]])
    return (
        np.logaddexp(0, odds) - wrong * odds
    ).sum() + DECAY * weights @ weights, gradient + 2 * DECAY * weights


def main() -> None:
    inputs, wrong = examples(b"".join(split_documents()[1]))
    start = np.random.default_rng(2).normal(0, 0.3, (inputs.shape[1] + 2) * HIDDEN + 1)
    fit = minimize(loss, start, (inputs, wrong), method="L-BFGS-B", jac=True, options={"maxiter": 300})
    WEIGHTS.write_text(
        json.dumps({"format": 1, "layers": [layer.tolist() for layer in unpacked(fit.x.round(4))]}) + "\n"
    )
    print(
        f"{wrong.size:,} tokens, {wrong.mean():.1%} of them wrong; cross-entropy {fit.fun / wrong.size:.4f}"
    )


if __name__ == "__main__":
    main()
