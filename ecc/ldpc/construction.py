"""Building an irregular repeat-accumulate matrix.

Parity bits get no help from language, so they form a chain of weight 2: an erased one merely joins two
checks. Most payload bits have weight 3, since heavier columns crowd the checks and delay the start of
joint decoding, and lighter ones cost the code alone dearly. A tenth have weight 6, which halves the
failures of the code alone and costs joint decoding nothing that can be measured.
"""

import numpy as np

from unerase.ecc.ldpc.matrix import Matrix, from_columns
from unerase.text.bits import Ints
from unerase.text.jit import inlined, kernel, scatter, signed

_LIGHT, _HEAVY, _HEAVY_EVERY = 3, 6, 10
_TRIES = 200


def construct(bits: int, checks: int, seed: int) -> Matrix:
    weights = np.where(np.arange(bits - checks) % _HEAVY_EVERY, _LIGHT, min(_HEAVY, checks // 2)).astype(
        np.int32
    )
    chain = np.stack([np.arange(checks), np.arange(checks) + 1], axis=1).ravel()[:-1]
    degrees = np.concatenate([weights, np.full(checks - 1, 2), [1]]).astype(np.int32)
    return from_columns(
        degrees, np.concatenate([_payload_edges(weights, checks, seed), chain]).astype(np.int32), checks
    )


@kernel
def _payload_edges(weights: Ints, checks: int, seed: int) -> Ints:
    """Each edge goes to a light check that, if possible, shares no other bit with this bit's other checks.

    The random numbers are a hash of a counter, so that no library's version can change the code.
    """
    edges = np.empty(weights.size * _HEAVY, np.int32)
    load = np.zeros(checks, np.int32)
    paired = np.zeros((checks, checks // 8 + 1), np.uint8)
    draws, made = seed << 32, 0
    for weight in weights:
        first = made
        for _ in range(weight):
            best, best_cost = 0, 1 << 40
            for _ in range(_TRIES):
                draws += 1
                check = signed(scatter(scatter(np.uint64(draws))) % np.uint64(checks))
                cost = load[check] + _crowding(paired, edges[first:made], check)
                if cost < best_cost:
                    best, best_cost = check, cost
            for other in edges[first:made]:
                paired[best, other >> 3] |= 1 << (other & 7)
                paired[other, best >> 3] |= 1 << (best & 7)
            edges[made] = best
            load[best] += 1
            made += 1
    return edges[:made]


@inlined
def _crowding(paired: np.ndarray, others: Ints, check: int) -> int:
    """Checks that are close along the parity chain would make a light codeword."""
    cost = 0
    for other in others:
        cost += 1000 * (paired[check, other >> 3] >> (other & 7) & 1)
        cost += 1_000_000 if other == check else 100 * max(0, 4 - abs(other - check))
    return cost
