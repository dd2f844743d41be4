"""The one exception that means "the input is wrong", and helpers for wording it."""

import difflib
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """Bad input. The message names the file, the key or line, and the fix."""


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or all of them.

    >>> suggest("sead", ["seed", "text"])
    "Did you mean 'seed'?"
    """
    names = sorted(valid)
    nearest = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "Remove it."


def printable(text: str) -> str:
    """Spell out control characters, so that users' text cannot drive a terminal.

    >>> print(printable("red\\x1b[31m"))
    red\\x1b[31m
    """
    return re.sub(
        "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]",
        lambda found: ascii(found[0])[1:-1],
        text,
    )


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn the system's complaints about `path` into an InputError."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: this is not UTF-8 text. Save it as UTF-8.") from None
    except UnicodeEncodeError:
        raise InputError(f"{path}: this locale cannot spell the name. Set LC_ALL=C.UTF-8.") from None
