"""Turning a corpus's tokens back into ordinary prose."""

import re
from collections.abc import Iterable

_JOINS_LEFT = re.compile(r"[.,;:!?%)\]}”’…।]+|(?i:n['’]t|['’](s|m|d|ll|re|ve))|'")
_JOINS_RIGHT = re.compile(r"[$#(\[{“‘]|\w+-")
_JOINS_BOTH = {"-", "/"}


def detokenize(tokens: Iterable[str]) -> str:
    """One sentence, spaced as people write it.

    >>> detokenize(["``", "Do", "n't", "!", "!", "''", "she", "said", "."])
    '"Don\\'t!" she said.'
    """
    pieces: list[str] = []
    previous, glued, quoting = "", True, False
    for token in tokens:
        # Brown doubles these marks.
        if token == previous and token in {";", "?", "!", ":"}:
            continue
        previous = token
        if token in {"``", "''", '"'}:
            quoting = not quoting if token == '"' else token == "``"
            token, joins_left, joins_right = '"', not quoting, quoting
        else:
            joins_left = token in _JOINS_BOTH or bool(_JOINS_LEFT.fullmatch(token))
            joins_right = token in _JOINS_BOTH or bool(_JOINS_RIGHT.fullmatch(token))
        pieces.append(token if glued or joins_left else " " + token)
        glued = joins_right
    return "".join(pieces)
