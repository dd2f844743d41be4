"""Intervals and tests, all at 95%."""

import math

import numpy as np
from numpy.typing import ArrayLike

from unerase.text.bits import Floats

_TAIL = 0.025
_NORMAL_QUANTILE = 1.959964


def exact_interval(failures: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """Clopper and Pearson's interval for a rate. With no failures it is an upper bound.

    >>> [round(float(end), 4) for end in exact_interval(0, 100)]
    [0.0, 0.0362]
    """
    # SciPy is slow to import, and workers never need it.
    from scipy.special import betaincinv

    failed = np.asarray(failures, float)
    passed = np.asarray(trials, float) - failed
    return (
        np.where(failed > 0, betaincinv(np.maximum(failed, 1), passed + 1, _TAIL), 0.0),
        np.where(passed > 0, betaincinv(failed + 1, np.maximum(passed, 1), 1 - _TAIL), 1.0),
    )


def paired_p_value(only_first: int, only_second: int) -> float:
    """McNemar's exact two-sided test, from the trials that only one of two decoders recovered.

    >>> paired_p_value(6, 0)
    0.03125
    """
    from scipy.special import betainc

    fewer, more = sorted((only_first, only_second))
    return min(1.0, 2 * float(betainc(more, fewer + 1, 0.5))) if more else 1.0


def ratio_interval(
    count: int, top: int, bottom: int, top_top: int, top_bottom: int, bottom_bottom: int
) -> tuple[float, float]:
    """An approximate interval for sum(top) / sum(bottom), given sums and sums of products over sectors.

    Bit errors come in clumps, so the sector is the independent unit. With no errors, the bound is that
    of the share of sectors that could have had any.
    """
    if top == 0 or count < 2:
        return 0.0, 1.0 if top else float(exact_interval(0, count)[1])
    ratio = top / bottom
    spread = max(top_top - 2 * ratio * top_bottom + ratio * ratio * bottom_bottom, 0) * count / (count - 1)
    # On a log scale, because a rate made of few clumps is skewed.
    factor = math.exp(_NORMAL_QUANTILE * math.sqrt(spread) / top)
    return ratio / factor, min(1.0, ratio * factor)
