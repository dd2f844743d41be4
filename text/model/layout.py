"""How files look: line breaks, indentation and typographic punctuation.

A small transducer stands between a file's bytes and the language. To the language, any run of white
space is one space, a curly quote is a quote and a dash is a hyphen. The transducer prices the difference.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Bytes, Floats, Ints
from unerase.text.jit import kernel

SILENT = -1
_BROKEN_UTF8 = 1e-5

WORD, STOP, SPACE, SPACES, RETURN, LINE, BLANK_LINE, INDENT1, INDENT2, INDENT3, INDENT4, DEEP = range(12)
LEAD, PUNCTUATION, STATES = 12, 13, 14

# A byte is white space of one of four kinds, the lead byte of typographic punctuation, or anything else.
_SPACE, _FEED, _RETURN, _TAB, _LEAD, _PLAIN = range(6)
_KIND = np.full(256, _PLAIN, np.uint8)
_KIND[list(b" \n\r\t\xe2")] = _SPACE, _FEED, _RETURN, _TAB, _LEAD

# The last byte of U+2010 to U+2026 in UTF-8, and what the language sees in its place.
_TYPOGRAPHIC = dict(zip(b"\x90\x91\x93\x94\x98\x99\x9c\x9d\xa6", b"----''\"\".", strict=True))

# Before any text is seen, in sightings: enough for each style to be cheap, few enough for a page to outweigh.
_PRIOR = np.array(
    [
        # space, feed, return, tab, lead, plain
        [19.2, 0.5, 0.25, 0.05, 0.2, 200],  # WORD
        [4.0, 1.3, 0.5, 0.02, 0.2, 8],  # STOP
        [0.3, 0.08, 0.03, 0.01, 0.05, 20],  # SPACE
        [0.8, 0.1, 0.05, 0.02, 0.02, 1],  # SPACES
        [0.01, 2, 0.01, 0.01, 0.01, 0.02],  # RETURN
        [0.4, 0.5, 0.2, 0.1, 0.04, 1],  # LINE
        [0.3, 0.15, 0.05, 0.1, 0.06, 1.4],  # BLANK_LINE
        [0.9, 0.04, 0.02, 0.01, 0.01, 0.15],  # INDENT1
        [0.7, 0.01, 0.01, 0.01, 0.01, 0.3],  # INDENT2
        [0.8, 0.01, 0.01, 0.01, 0.01, 0.2],  # INDENT3
        [0.4, 0.01, 0.01, 0.1, 0.01, 0.6],  # INDENT4
        [1.6, 0.01, 0.01, 0.02, 0.01, 0.4],  # DEEP
        [1, 1, 1, 1, 1, 1],  # LEAD
        [1, 1, 1, 1, 1, 1],  # PUNCTUATION
    ]
)


class Layout(NamedTuple):
    """Each array is indexed [state, byte]."""

    weight: NDArray[np.float32]  # multiplies the language's probability
    meaning: NDArray[np.int16]  # the byte that the language sees, or SILENT
    target: Bytes


def fit_layout(text: bytes = b"") -> Layout:
    """The layout of files in general, drawn towards that of `text`."""
    seen = _walk(_TARGET, _MEANING, np.frombuffer(text, np.uint8))[1]
    counts = _PRIOR + seen @ np.eye(6)[_KIND]
    chance = counts / counts.sum(axis=1, keepdims=True)
    lead = chance[: SPACES + 1, _LEAD].mean()
    # After a word the language has priced the gap already, and only its style is left to pay for.
    chance[[WORD, STOP], :_LEAD] /= chance[[WORD, STOP], :_LEAD].sum(axis=1, keepdims=True)
    chance[[WORD, STOP], _PLAIN] = 1
    weight = chance[:, _KIND]

    weight[LEAD:] = _BROKEN_UTF8
    marks = list(_TYPOGRAPHIC)
    curly, straight = seen[PUNCTUATION, marks].sum() + 0.25, seen[:LEAD, list(b"\"'")].sum() + 0.75
    weight[:LEAD, list(b"\"'")] *= straight / (curly + straight)
    # The language prices the mark at its last byte, so the advance paid at the lead byte comes back.
    weight[PUNCTUATION, marks] = curly / (curly + straight) / 2 / chance[:LEAD, _LEAD].max(initial=lead)
    weight[LEAD, 0x80] = 0.9
    weight[LEAD, 0x81:0xC0] = 0.1 / 63
    weight[PUNCTUATION, (_MEANING[PUNCTUATION] == SILENT) & (_KIND == _PLAIN)] = 0.02 / 64
    return Layout(weight.astype(np.float32), _MEANING, _TARGET)


def flatten(text: bytes) -> bytes:
    """`text` as the language sees it.

    >>> flatten("“Yes,”\\r\\n    she said.".encode())
    b'"Yes," she said.'
    """
    meanings = meanings_of(text)
    return bytes(meanings[meanings != SILENT].astype(np.uint8))


def meanings_of(text: bytes) -> Ints:
    """For each byte of `text`, the byte that the language sees, or SILENT."""
    return _walk(_TARGET, _MEANING, np.frombuffer(text, np.uint8))[0]


def _build() -> tuple[Bytes, NDArray[np.int16]]:
    target = np.full((STATES, 256), WORD, np.uint8)
    meaning = np.tile(np.arange(256, dtype=np.int16), (STATES, 1))
    target[:, list(b'.!?:"')] = STOP
    target[:, [ord("\r"), ord("\n"), 0xE2]] = RETURN, LINE, LEAD
    target[:, list(b" \t")] = SPACE
    target[[SPACE, SPACES], ord(" ")] = SPACES
    target[[RETURN, LINE, BLANK_LINE], ord(" ")] = INDENT1
    target[INDENT1 : DEEP + 1, ord(" ")] = INDENT2, INDENT3, INDENT4, DEEP, DEEP
    target[RETURN : DEEP + 1, ord("\t")] = INDENT4
    target[[LINE, BLANK_LINE], ord("\n")] = BLANK_LINE
    target[LEAD, 0x80] = PUNCTUATION
    target[PUNCTUATION, 0x9D] = STOP

    meaning[:, _KIND < _LEAD] = ord(" ")
    meaning[SPACE:LEAD, _KIND < _LEAD] = SILENT
    meaning[:, 0xE2] = meaning[LEAD:, 0x80:0xC0] = SILENT
    meaning[PUNCTUATION, list(_TYPOGRAPHIC)] = list(_TYPOGRAPHIC.values())
    return target, meaning


_TARGET, _MEANING = _build()


@kernel
def _walk(target: Bytes, meaning: NDArray[np.int16], text: Bytes) -> tuple[Ints, Floats]:
    meanings = np.empty(text.size, np.int32)
    seen = np.zeros((STATES, 256))
    state = WORD
    for at, byte in enumerate(text):
        meanings[at] = meaning[state, byte]
        seen[state, byte] += 1
        state = target[state, byte]
    return meanings, seen
