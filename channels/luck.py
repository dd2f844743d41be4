"""Each cell's luck: a hash of a key and the cell's number, so it is the same on every read.

Damage is the luck compared with a rate, so more wear only adds to the damage that was there.
"""

import numpy as np

from unerase.text.bits import Bits, Llr, flip_strength, frozen
from unerase.text.jit import inlined, kernel


@inlined
def luck(key: np.uint64, cell: int) -> np.uint64:
    """64 random bits: output number `cell` of SplitMix64."""
    mixed = key + np.uint64(cell + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@inlined
def uniform(random_bits: np.uint64) -> float:
    """From 0 to just under 1. It leaves the low 11 bits for other uses."""
    return float(np.int64(random_bits >> np.uint64(11))) * 2.0**-53


def flip_and_erase(bits: Bits, key: int, flip_rate: float, erased_share: float = 0.0) -> Llr:
    """A read by someone who knows `flip_rate`, the rate among the bits that are not erased."""
    flipped_share = flip_rate * (1 - erased_share)
    return _damaged(
        frozen(bits), np.uint64(key), flipped_share, float(erased_share), flip_strength(flip_rate)
    )


@kernel
def _damaged(bits: Bits, key: np.uint64, flipped_share: float, erased_share: float, strength: float) -> Llr:
    llr = np.empty(bits.size, np.float32)
    for cell in range(bits.size):
        draw = uniform(luck(key, cell))
        seen = -strength if (bits[cell] != 0) != (draw < flipped_share) else strength
        llr[cell] = 0.0 if draw >= 1 - erased_share else seen
    return llr
