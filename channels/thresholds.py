"""Where to read Gaussian states. Thresholds cut the voltage axis into regions."""

import math

import numpy as np

from unerase.text.bits import Floats
from unerase.text.jit import inlined, kernel, loop

NEVER = 1e-300
"""Stands for a probability of 0, so that logarithms stay finite."""
_FIRST_SPACING = 0.3  # of the narrower state's deviation
_HALVINGS = 6
_MOST_SWEEPS = 30


@inlined
def chance_between(low: float, high: float, mean: float, deviation: float) -> float:
    """Measured from the nearer tail, where it is precise."""
    scale = 1 / (deviation * math.sqrt(2))
    if low > mean:
        return (math.erfc((low - mean) * scale) - math.erfc((high - mean) * scale)) / 2
    return (math.erfc((mean - high) * scale) - math.erfc((mean - low) * scale)) / 2


@kernel
def best_thresholds(means: Floats, deviations: Floats, reads: int) -> Floats:
    """One read a boundary gives the fewest errors; more reads give the most mutual information."""
    thresholds = np.empty((means.size - 1) * reads)
    narrowest, highest = math.inf, -math.inf
    for state in range(means.size - 1):
        centre = _crossing(means[state], deviations[state], means[state + 1], deviations[state + 1])
        spacing = _FIRST_SPACING * min(deviations[state], deviations[state + 1])
        narrowest = min(narrowest, spacing)
        for read in range(reads):
            # States that have drifted into one another must not put thresholds out of order.
            highest = max(highest, centre + (read - (reads - 1) / 2) * spacing)
            thresholds[state * reads + read] = highest
    if reads > 1:
        maximise_information(thresholds, means, deviations, narrowest)
    return thresholds


@inlined
def _crossing(low_mean: float, low_deviation: float, high_mean: float, high_deviation: float) -> float:
    """Where the upper state becomes the likelier, which minimises the sum of the two tails."""
    gap = high_mean - low_mean
    square = (1 / high_deviation**2 - 1 / low_deviation**2) / 2
    linear = gap / high_deviation**2
    constant = gap * linear / 2 + math.log(high_deviation / low_deviation)
    divisor = linear + math.sqrt(max(linear**2 - 4 * square * constant, 0.0))
    return low_mean + (2 * constant / divisor if divisor > 0 else gap / 2)


@loop
def maximise_information(thresholds: Floats, means: Floats, deviations: Floats, step: float) -> None:
    """Move one threshold at a time while that helps, in ever smaller steps."""
    for _ in range(_HALVINGS):
        for _ in range(_MOST_SWEEPS):
            moved = False
            for at in range(thresholds.size):
                below = thresholds[at - 1] if at else -math.inf
                above = thresholds[at + 1] if at + 1 < thresholds.size else math.inf
                here, least = thresholds[at], math.inf
                for tried in (here, here - step, here + step):
                    if below <= tried <= above:
                        doubt = _doubt(below, tried, means, deviations) + _doubt(
                            tried, above, means, deviations
                        )
                        if doubt < least:
                            least, thresholds[at] = doubt, tried
                moved |= thresholds[at] != here
            if not moved:
                break
        step /= 2


@loop
def _doubt(low: float, high: float, means: Floats, deviations: Floats) -> float:
    """One region's part of H(state | region), up to a constant factor."""
    total = doubt = 0.0
    for state in range(means.size):
        chance = max(chance_between(low, high, means[state], deviations[state]), NEVER)
        total += chance
        doubt -= chance * math.log(chance)
    return doubt + total * math.log(total)
