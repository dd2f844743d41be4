"""Finding the wrongly repaired words, on Brown at 30% erasures without a code (word boundaries given)"""

import numpy as np
from papers_words import brown, damaged, repairs, share, worst_in_words, wrong_words
from scipy.stats import mannwhitneyu

from unerase import Model
from unerase.simulator.recovery.doubts import DOUBTFUL, doubt_of

THESIS_PANEL = {"name": "average", "members": ["word-count", "hmm2", "bcjr-most-probable"]}
JUDGES = [
    ("average", "average", "detector"),
    ("average", "average", "its LLRs"),
    ("vote", "vote", "detector"),
    ("vote", "vote", "its LLRs"),
    ("average of word-count, hmm2, bcjr-most-probable", THESIS_PANEL, "detector"),
    ("average of word-count, hmm2, bcjr-most-probable", THESIS_PANEL, "its LLRs"),
    ("correlation", "correlation", "its trust score"),
    ("noisy-channel", "noisy-channel", "its trust score"),
]
_RESAMPLES = 100


def measure(quick: bool) -> list[dict]:
    reads, rows = damaged(brown(), Model.default(), 60 if quick else 600, erased=0.3), []
    for title, spec, judge in JUDGES:
        answers = repairs(spec, reads, confident=True)[0]
        wrong = wrong_words(reads, answers)
        doubt = [
            worst_in_words(written, doubt_of(answer._replace(doubt=None) if judge == "its LLRs" else answer))
            for (written, _), answer in zip(reads, answers, strict=True)
        ]
        flagged = [of_word >= DOUBTFUL for of_word in doubt]
        rows.append(
            {
                "Decoder": title,
                "Judged by": judge,
                "Words wrong, %": share(wrong),
                "AUC (detector's target: 0.92)": _area_with_interval(wrong, doubt),
                f"Precision at a doubt of {DOUBTFUL}, %": share(wrong, flagged),
                "Recall, %": share(flagged, wrong),
            }
        )
    return rows


def _area_with_interval(wrong: list[np.ndarray], doubt: list[np.ndarray]) -> str:
    """The interval is a bootstrap over sectors."""

    def area(sectors: np.ndarray) -> float:
        truth, score = (np.concatenate([part[sector] for sector in sectors]) for part in (wrong, doubt))
        return mannwhitneyu(score[truth], score[~truth]).statistic / truth.sum() / (~truth).sum()

    draws = np.random.default_rng(1).integers(len(wrong), size=(_RESAMPLES, len(wrong)))
    low, high = np.quantile([area(sectors) for sectors in draws], [0.025, 0.975])
    return f"{area(np.arange(len(wrong))):.3f} ({low:.3f} to {high:.3f})"
