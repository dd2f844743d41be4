"""Comments in users' tables and traces."""

import re

_COMMENT = re.compile(r"#(?!n/a\b|[a-z/0]+[!?])", re.IGNORECASE)


def is_comment(line: str) -> bool:
    """A spreadsheet's error starts with `#` too, and its row must not vanish unnoticed.

    >>> [is_comment(line) for line in ("# cycles", "#DIV/0!,3", "#N/A", "3,4")]
    [True, False, False, False]
    """
    return _COMMENT.match(line) is not None
