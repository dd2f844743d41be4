"""Building an irregular repeat-accumulate matrix.

Parity bits get no help from language, so they form a chain of weight 2: an erased one merely joins two
checks. Payload bits have weight 3, the lowest that leaves the code alone strong; heavier columns crowd
the checks and delay the start of joint decoding.
"""

import numpy as np

from unerase.ecc.ldpc.matrix import Matrix, from_columns
from unerase.text.bits import Ints
from unerase.text.jit import inlined, kernel, scatter, signed

PAYLOAD_WEIGHT = 3
_TRIES = 200


def construct(bits: int, checks: int, seed: int) -> Matrix:
    payload = bits - checks
    chain = np.stack([np.arange(checks), np.arange(checks) + 1], axis=1).ravel()[:-1]
    degrees = np.repeat([PAYLOAD_WEIGHT, 2, 1], [payload, checks - 1, 1]).astype(np.int32)
    check = np.concatenate([_payload_columns(payload, checks, seed).ravel(), chain])
    return from_columns(degrees, check.astype(np.int32), checks)


@kernel
def _payload_columns(payload: int, checks: int, seed: int) -> Ints:
    """Each edge goes to a light check that, if possible, shares no other bit with this bit's other checks.

    The random numbers are a hash of a counter, so that no library's version can change the code.
    """
    columns = np.empty((payload, PAYLOAD_WEIGHT), np.int32)
    load = np.zeros(checks, np.int32)
    paired = np.zeros((checks, checks // 8 + 1), np.uint8)
    draws = seed << 32
    for bit in range(payload):
        for edge in range(PAYLOAD_WEIGHT):
            best, best_cost = 0, 1 << 40
            for _ in range(_TRIES):
                draws += 1
                check = signed(scatter(scatter(np.uint64(draws))) % np.uint64(checks))
                cost = load[check] + _crowding(paired, columns[bit, :edge], check)
                if cost < best_cost:
                    best, best_cost = check, cost
            columns[bit, edge] = best
            load[best] += 1
            for other in columns[bit, :edge]:
                paired[best, other >> 3] |= 1 << (other & 7)
                paired[other, best >> 3] |= 1 << (best & 7)
    return columns


@inlined
def _crowding(paired: np.ndarray, others: Ints, check: int) -> int:
    """Checks that are close along the parity chain would make a light codeword."""
    cost = 0
    for other in others:
        cost += 1000 * (paired[check, other >> 3] >> (other & 7) & 1)
        cost += 1_000_000 if other == check else 100 * max(0, 4 - abs(other - check))
    return cost
