"""Stored text beside its damage and its repair, for people to read."""

from typing import NamedTuple, TypeAlias

import numpy as np

from unerase.simulator.recovery.doubts import doubtful_words
from unerase.text.bits import ERASED, Bits, Floats, Llr, decide
from unerase.text.huffman import HuffmanCode
from unerase.text.tokens import TOKEN

LOST = "░"

Marked: TypeAlias = list[tuple[str, str]]
"""Pieces of text, each marked `ok`, `wrong`, or `lost` (one LOST for each unreadable byte).

In an unverified repair, words that the decoder itself doubts are `ok doubtful` or `wrong doubtful`.
"""


class Excerpt(NamedTuple):
    stored: str
    damage: Marked
    repair: Marked
    status: str


def damage_of(code: HuffmanCode, text: bytes, llr: Llr) -> Marked:
    """The text with each byte blotted out that has an erased or flipped bit."""
    bits, starts = code.encode(text), _starts(code, text)
    spoilt = np.add.reduceat(decide(llr)[: bits.size] != bits, starts[:-1])
    return _pieces(text, ["lost" if count else "ok" for count in spoilt])


def repair_of(code: HuffmanCode, text: bytes, bits: Bits, doubt: Floats | None = None) -> Marked:
    """What `bits` spell, with wrong words marked.

    After an erased bit no reader could find the next symbol. For display, reading resumes where the
    stored text has one.
    """
    starts = _starts(code, text)
    stored = dict(zip(starts.tolist(), text, strict=False))
    spelled, marks, positions, position = bytearray(), [], [], 0
    while position < bits.size:
        for byte in code.decode(bits[position:]):
            spelled.append(byte)
            positions.append(position)
            marks.append("ok" if stored.get(position) == byte else "wrong")
            position += int(code.table.length[byte])
        if position >= starts[-1] or ERASED not in bits[position:]:
            break
        spelled.append(ord("x"))
        marks.append("lost")
        positions.append(position)
        position = int(starts[starts.searchsorted(position, "right")])
    for token in TOKEN.finditer(spelled):
        if "wrong" in marks[slice(*token.span())]:
            marks[slice(*token.span())] = [
                "lost" if mark == "lost" else "wrong" for mark in marks[slice(*token.span())]
            ]
    for start, end in doubtful_words(bytes(spelled), [*positions, position], doubt):
        marks[start:end] = [mark if mark == "lost" else f"{mark} doubtful" for mark in marks[start:end]]
    return _pieces(bytes(spelled), marks)


def _starts(code: HuffmanCode, text: bytes) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(code.lengths(text))])


def _pieces(text: bytes, marks: list[str]) -> Marked:
    pieces, start = [], 0
    for end in range(1, len(marks) + 1):
        if end == len(marks) or marks[end] != marks[start]:
            shown = (
                LOST * (end - start) if marks[start] == "lost" else text[start:end].decode(errors="replace")
            )
            pieces.append((shown, marks[start]))
            start = end
    return pieces
