"""Huffman codes over bytes (thesis, section 4.1.1)."""

import heapq
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from unerase.text.bits import Bits, Bytes, Ints, frozen
from unerase.text.errors import InputError
from unerase.text.jit import kernel

LONGEST_CODEWORD = 31
# Gives unseen bytes codewords of about 18 bits, at no measurable cost to the rest.
_RAREST_SHARE = 2.0**-18


class CodeTable(NamedTuple):
    """A code as kernels see it."""

    length: Ints  # [byte]; 0 if the code lacks that byte
    bits: Bits  # [byte, place]
    packed: Ints  # [byte]: the same bits, the first lowest
    child: Ints  # [node, bit]: a node, or ~byte at a leaf; the root is 0


class HuffmanCode:
    """A complete prefix code.

    >>> code = HuffmanCode.from_counts({65: 5, 66: 6, 67: 1, 68: 2})
    >>> code.codewords[67], code.decode(code.encode(b"CAB"))
    ('100', b'CAB')
    """

    def __init__(self, codewords: Mapping[int, str]) -> None:
        self.codewords = dict(sorted(codewords.items()))
        if not _is_complete_prefix_code(self.codewords):
            raise InputError("the Huffman table is not a complete prefix code over bytes")
        self.table = _tabulate(self.codewords)

    @classmethod
    def from_counts(cls, counts: Mapping[int, float]) -> Self:
        """The code for exactly these bytes, with the lighter subtree as 0."""
        heap = [(count, byte, {byte: ""}) for byte, count in counts.items()]
        heapq.heapify(heap)
        while len(heap) > 1:
            light, heavy = heapq.heappop(heap), heapq.heappop(heap)
            merged = {byte: "0" + word for byte, word in light[2].items()}
            merged |= {byte: "1" + word for byte, word in heavy[2].items()}
            heapq.heappush(heap, (light[0] + heavy[0], min(light[1], heavy[1]), merged))
        return cls(heap[0][2])

    @classmethod
    def for_text(cls, text: bytes) -> Self:
        """The code that suits `text` and still covers all 256 bytes."""
        counts = np.bincount(np.frombuffer(text, np.uint8), minlength=256)
        floor = max(len(text), 1) * _RAREST_SHARE
        return cls.from_counts({byte: max(float(count), floor) for byte, count in enumerate(counts)})

    def lengths(self, text: bytes) -> Ints:
        """The number of bits that each byte of `text` takes."""
        lengths = self.table.length[np.frombuffer(text, np.uint8)]
        if not lengths.all():
            at = int(lengths.argmin())
            raise InputError(
                f"the model's Huffman code has no codeword for byte {text[at]:#04x} ({chr(text[at])!r}). "
                "Use a model that covers all bytes, such as the default."
            )
        return lengths

    def encode(self, text: bytes) -> Bits:
        return _encode(self.table, np.frombuffer(text, np.uint8), int(self.lengths(text).sum()))

    def decode(self, bits: Bits) -> bytes:
        """The whole symbols that come before the first erased bit."""
        return _decode(self.table, frozen(bits)).tobytes()


def _is_complete_prefix_code(codewords: dict[int, str]) -> bool:
    words = sorted(codewords.values())
    return (
        all(0 <= byte < 256 for byte in codewords)
        and all(0 < len(word) <= LONGEST_CODEWORD and set(word) <= {"0", "1"} for word in words)
        and not any(words[i + 1].startswith(words[i]) for i in range(len(words) - 1))
        and sum(2.0 ** -len(word) for word in words) == 1
    )


def _tabulate(codewords: dict[int, str]) -> CodeTable:
    table = CodeTable(
        np.zeros(256, np.int32),
        np.zeros((256, LONGEST_CODEWORD + 1), np.uint8),
        np.zeros(256, np.int32),
        np.zeros((256, 2), np.int32),
    )
    nodes = {"": 0}
    for byte, word in codewords.items():
        table.length[byte], table.packed[byte] = len(word), int(word[::-1], 2)
        for place, bit in enumerate(word):
            table.bits[byte, place] = int(bit)
            prefix = word[: place + 1]
            target = ~byte if prefix == word else nodes.setdefault(prefix, len(nodes))
            table.child[nodes[word[:place]], int(bit)] = target
    return table


@kernel
def _encode(table: CodeTable, text: Bytes, size: int) -> Bits:
    bits = np.empty(size, np.uint8)
    at = 0
    for byte in text:
        for place in range(table.length[byte]):
            bits[at] = table.bits[byte, place]
            at += 1
    return bits


@kernel
def _decode(table: CodeTable, bits: Bits) -> Bytes:
    text = np.empty(bits.size, np.uint8)
    size = node = 0
    for bit in bits:
        if bit > 1:
            break
        node = table.child[node, bit]
        if node < 0:
            text[size] = ~node
            size += 1
            node = 0
    return text[:size]
