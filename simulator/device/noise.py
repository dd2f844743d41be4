"""Where every random number of a run comes from."""

import hashlib


def noise_key(*what: object) -> int:
    """64 bits that depend on `what` alone, so that results do not depend on workers or order."""
    return int.from_bytes(hashlib.blake2b(repr(what).encode(), digest_size=8).digest())
