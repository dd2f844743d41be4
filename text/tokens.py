"""Words and the delimiters between them."""

import re
from typing import NamedTuple

import numpy as np

from unerase.text.bits import Ints, frozen
from unerase.text.huffman import HuffmanCode

# Sectors are cut between bytes, so this works on UTF-8 without decoding it. Beyond ASCII, the marks are
# Latin-1's, General Punctuation, CJK and full-width marks, the dandas and the byte order mark.
_WIDE_MARK = (
    rb"\xc2[\xa0-\xbf]|\xe2[\x80\x81][\x80-\xbf]|\xe3\x80[\x80-\xbf]|\xef\xbc[\x81-\x8f\x9a-\x9f]"
    rb"|\xe0\xa5[\xa4\xa5]|\xef\xbb\xbf"
)
TOKEN = re.compile(rb"((?:[A-Za-z0-9]+|(?!%s)[\x80-\xff])+)|%s|\S" % (_WIDE_MARK, _WIDE_MARK))
"""Matches a word (as group 1) or one punctuation mark."""
_BETWEEN_SPACES = re.compile(rb"(\S+)")


def tokenize(text: bytes) -> list[bytes]:
    """Words and punctuation marks, without white space.

    >>> tokenize(b"It's 9:30.")
    [b'It', b"'", b's', b'9', b':', b'30', b'.']
    """
    return [found[0] for found in TOKEN.finditer(text)]


def is_word(token: bytes) -> bool:
    found = TOKEN.match(token)
    return found is not None and found[1] is not None


class Boundaries(NamedTuple):
    """Where the tokens of a sector lie, in bits. This is side information that a real device lacks."""

    tokens: Ints  # [token, (start, end)]: words and punctuation marks, in order
    words: Ints  # the rows of `tokens` that are words


def find_boundaries(code: HuffmanCode, text: bytes, spaces_only: bool = False) -> Boundaries:
    """In the thesis's sentences only spaces delimit, so that `Mr.` is one word."""
    offsets = np.zeros(len(text) + 1, np.int32)
    np.cumsum(code.lengths(text), out=offsets[1:])
    found = list((_BETWEEN_SPACES if spaces_only else TOKEN).finditer(text))
    tokens = offsets[np.array([token.span() for token in found], np.int32).reshape(-1, 2)]
    return Boundaries(frozen(tokens), frozen(tokens[np.array([bool(token[1]) for token in found], bool)]))
