"""What several decoders made of one read, set side by side word by word."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from unerase.plugins import Read, Repair
from unerase.text.bits import ERASED, Bits, Floats, Ints, decide
from unerase.text.tokens import find_boundaries

# The LLR lent to each bit that a member changes without stating a confidence.
_UNSTATED = 3.0


class Panel:
    """Each member's proposal for each piece of the payload: a token, or a single bit between tokens."""

    def __init__(self, read: Read, repairs: Sequence[Repair]) -> None:
        self.read = read
        self.bits: Bits = np.array([repair.bits for repair in repairs])
        self.llr: Floats = np.array([_stated(read, repair) for repair in repairs], float)
        self._doubts = [repair.doubt for repair in repairs]
        self.tokens = read.tokens if read.boundaries else _tokens_spelt(read, self.bits)
        # Steps up one bit into each token and down at its end, so the running sum marks its later bits.
        steps = np.zeros(read.llr.size + 1, int)
        steps[self.tokens[:, 0] + 1] += 1
        steps[self.tokens[:, 1]] -= 1
        begins = steps.cumsum()[:-1] == 0
        self.starts, self.piece_of_bit = np.flatnonzero(begins), begins.cumsum() - 1
        self.piece_of_token = self.piece_of_bit[self.tokens[:, 0]]

    @cached_property
    def whole(self) -> Floats:
        """[proposer, piece]: 1 if the proposal has no erased bit, else 0."""
        return 1.0 - np.logical_or.reduceat(self.bits == ERASED, self.starts, axis=-1)

    @cached_property
    def agrees(self) -> Floats:
        """[member, proposer, piece]: 1 if the two propose the same, else 0."""
        return 1.0 - np.logical_or.reduceat(self.bits[:, None] != self.bits, self.starts, axis=-1)

    @cached_property
    def support(self) -> Floats:
        """[member, proposer, piece]: the member's probability for the proposal.

        Members give probabilities of bits. A word's bits stand or fall together, so its weakest one decides,
        unless the member doubts its own word more than that.
        """
        towards = self.llr[:, None] * np.array([1.0, -1.0, 0.0])[self.bits]
        support: Floats = 1 / (1 + np.exp(-np.minimum.reduceat(towards, self.starts, axis=-1)))
        for member, doubt in enumerate(self._doubts):
            if doubt is not None:
                trust = 1 - self.agrees[member] * np.maximum.reduceat(doubt, self.starts).clip(0, 1)
                support[member] = np.minimum(support[member], trust)
        return support

    def best(self, merit: Floats) -> Ints:
        """For each piece, the proposer of the highest merit (0 to 1). Whole proposals go first."""
        proposer: Ints = (merit + 2 * self.whole).argmax(axis=0).astype(np.int32)
        return proposer

    def complete(self, proposer: Ints) -> NDArray[np.bool_]:
        """For each token, whether its proposer has left no bit of it erased."""
        complete: NDArray[np.bool_] = self.whole[proposer[self.piece_of_token], self.piece_of_token] == 1
        return complete

    def bits_of(self, proposer: Ints) -> Bits:
        bits: Bits = self.bits[proposer[self.piece_of_bit], np.arange(self.piece_of_bit.size)]
        return bits


def _stated(read: Read, repair: Repair) -> Floats:
    if repair.llr is not None:
        return repair.llr.astype(float)
    changed = np.array([_UNSTATED, -_UNSTATED, 0.0])[repair.bits]
    return np.where(repair.bits == decide(read.raw), read.llr, changed)


def _tokens_spelt(read: Read, proposals: Bits) -> Ints:
    """Without boundaries, the tokens are those of the member whose text can be read furthest."""
    code = read.model.huffman
    return find_boundaries(
        code, max((code.decode(read.sector.text_bits(bits)) for bits in proposals), key=len)
    ).tokens
