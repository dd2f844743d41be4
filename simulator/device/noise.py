"""Where every random number of a run comes from."""

import hashlib
import math


def noise_key(*what: object) -> int:
    """64 bits that depend on `what` alone, so that results do not depend on workers or order."""
    return int.from_bytes(hashlib.blake2b(repr(what).encode(), digest_size=8).digest())


def scattering_stride(count: int) -> int:
    """A step that visits each of `count` places in a ring once, with early visits far apart."""
    stride = int(count * 0.618) + 1
    while math.gcd(stride, count) > 1:
        stride += 1
    return stride
