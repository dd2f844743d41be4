"""Fits how much each clue counts in `unerase reassemble`. It never reads Brown.

python recipes/reassembly_weights.py
"""

import json

import numpy as np
from corpora import split_documents
from scipy.optimize import brentq, minimize
from scipy.special import expit

from unerase.simulator.reassembly.clues import CLUES, Clues
from unerase.simulator.reassembly.order import WEIGHTS
from unerase.text.corpora.sources import read_text
from unerase.text.model.model import Model

FRAGMENTS = 60
SIZES = [500, 701, 900, 1103]
LINKED, ITSELF = np.eye(FRAGMENTS - 1), np.eye(FRAGMENTS - 1, k=-1, dtype=bool)


def examples(text: bytes) -> np.ndarray:
    """[run of consecutive fragments, fragment, successor, clue], with the true links on the diagonal."""
    runs = [
        [text[at : at + size] for at in range(start, start + FRAGMENTS * size, size)]
        for size in SIZES
        for start in range(0, len(text) - FRAGMENTS * size, FRAGMENTS * size // 3 + 97)
    ]
    # With so few fragments every seam is read in full, whatever the weights.
    unweighted = np.ones(len(CLUES))
    return np.array(
        [Clues(run, Model.default()).after(range(FRAGMENTS), unweighted)[:-1, 1:] for run in runs]
    )


def swaps(clues: np.ndarray) -> np.ndarray:
    """[swap, clue]: the gain when two fragments trade successors. What is true of one end cancels."""
    true = np.einsum("riic->ric", clues)
    gains = clues + clues.swapaxes(1, 2) - true[:, :, None] - true[:, None]
    # Neighbours cannot trade, as one of them would follow itself.
    return gains[:, np.triu(np.ones_like(ITSELF), k=2)].reshape(-1, clues.shape[-1])


def loss(weights: np.ndarray, gains: np.ndarray) -> tuple[float, np.ndarray]:
    """Logistic regression of the true order against each swap, and its gradient."""
    return np.logaddexp(0, gains @ weights).sum(), expit(gains @ weights) @ gains


def constant(scores: np.ndarray) -> float:
    """What makes a score a likelihood ratio: with it, as many links are expected as there are."""
    prior = -np.log(FRAGMENTS - 2)
    return brentq(lambda shift: (expit(scores + prior + shift) - LINKED)[:, ~ITSELF].sum(), -50, 50)


def main() -> None:
    clues = examples(b"".join(split_documents()[1]) + read_text("sample"))[..., :-1]
    fitted = minimize(loss, np.ones(clues.shape[-1]), (swaps(clues),), jac=True, method="L-BFGS-B").x
    weights = np.round([*fitted, constant(clues @ fitted)], 2).tolist()
    WEIGHTS.write_text(
        json.dumps({"format": 1, "weights": dict(zip(CLUES, weights, strict=True))}, indent=1) + "\n"
    )
    print(WEIGHTS.read_text())


if __name__ == "__main__":
    main()
