"""Which words of an unverified sector the decoder itself is unsure of."""

from collections.abc import Sequence

import numpy as np

from unerase.plugins import Repair
from unerase.text.bits import Floats
from unerase.text.tokens import TOKEN

DOUBTFUL = 0.2
"""A word is marked when it is at least this likely to be wrong."""


def doubt_of(repair: Repair | None) -> Floats | None:
    """For each bit: the decoder's own figure for its word, or else the chance that the bit is wrong."""
    if repair is None or repair.doubt is not None or repair.llr is None:
        return None if repair is None else repair.doubt
    support = np.where(repair.bits == 1, -1.0, 1.0) * repair.llr
    doubt: Floats = 1 / (1 + np.exp(support))
    return doubt


def doubtful_words(text: bytes, starts: Sequence[int], doubt: Floats | None) -> list[tuple[int, int]]:
    """Spans of bytes in `text`. `starts` has the first bit of each byte, and then the end of the last."""
    if doubt is None:
        return []
    spans = (token.span() for token in TOKEN.finditer(text))
    return [
        (start, end) for start, end in spans if doubt[starts[start] : starts[end]].max(initial=0) >= DOUBTFUL
    ]
