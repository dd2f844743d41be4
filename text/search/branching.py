"""The bytes that could come next: those that fit the read, and that the byte n-gram does not rule out."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Bytes, Floats, Ints, Keys
from unerase.text.huffman import CodeTable
from unerase.text.jit import inlined, kernel, lowest_bit, signed
from unerase.text.model.automaton import MASKED, common_arc
from unerase.text.model.predictor import Context, Predictor, first_estimate
from unerase.text.search.evidence import Evidence

# The thesis's words may hold full stops.
_IS_ASCII_DELIMITER = np.array(
    [byte < 128 and not chr(byte).isalnum() and chr(byte) != "." for byte in range(256)]
)
_TWIG = np.dtype(
    [("weight", np.float64), ("likelihood", np.float64), ("node", np.int32), ("length", np.int32)]
)
_BRANCH = np.dtype(
    [("probability", np.float64), ("node", np.int32), ("letters", np.int32), ("byte", np.int64)]
)


class Branching(NamedTuple):
    """Working space. Sets of common bytes are masks over their ranks in the byte n-gram."""

    byte_of_rank: Bytes
    plain: Keys  # [layout state]: the common bytes that the language sees as they are
    twigs: NDArray[Any]  # of the Huffman tree, still to be walked
    weight: Floats  # [byte]: if it fits, its likelihood over that of random bits
    rare: Ints  # the rare bytes that fit
    branches: NDArray[Any]  # a node, a byte, and the byte n-gram's probability and state for it


class Fits(NamedTuple):
    common: np.uint64
    rare: int  # how many
    heaviest: float


@kernel
def make_branching(predictor: Predictor, width: int) -> Branching:
    byte_of_rank, plain = np.empty(256, np.uint8), np.zeros(len(predictor.layout.meaning), np.uint64)
    for byte in range(256):
        rank = predictor.letters.rank[byte]
        byte_of_rank[rank] = byte
        for state in range(plain.size if rank < MASKED else 0):
            plain[state] |= np.uint64(predictor.layout.meaning[state, byte] == byte) << np.uint64(rank)
    twigs, branches = np.empty(64, _TWIG), np.empty(256 * width + 1, _BRANCH)
    return Branching(byte_of_rank, plain, twigs, np.empty(256), np.empty(257, np.int32), branches)


@inlined
def find_fits(
    work: Branching,
    predictor: Predictor,
    code: CodeTable,
    evidence: Evidence,
    position: int,
    room: int,
    in_word: bool,
    least: float,
) -> Fits:
    """Walk the Huffman tree along the read, and against it while the likelihood stays over `least`."""
    ones, common, heaviest = evidence.ones[position], np.uint64(0), 0.0
    rare = depth = node = length = 0
    weight = likelihood = 1.0
    while True:
        while node >= 0 and length < room:
            likelier, other = (ones >> length) & 1, evidence.doubt[np.uint32(position + length)]
            weight *= 2 / (1 + other)
            # Written whether or not it is kept, since the processor cannot foresee where erasures fall.
            twig = work.twigs[np.uint32(depth)]
            twig["node"], twig["length"] = code.child[np.uint32(node), np.uint32(1 - likelier)], length + 1
            twig["weight"], twig["likelihood"] = weight * other, likelihood * other
            depth += likelihood * other > least
            node, length = signed(code.child[np.uint32(node), np.uint32(likelier)]), length + 1
        if node < 0 and not (in_word and _IS_ASCII_DELIMITER[~node]):
            byte = np.uint8(~node)
            rank = predictor.letters.rank[byte]
            work.weight[byte], work.rare[np.uint32(rare)], heaviest = weight, byte, max(heaviest, weight)
            common |= np.uint64(rank < MASKED) << np.uint64(rank & 63)
            rare += rank >= MASKED
        if depth == 0:
            return Fits(common, rare, heaviest)
        depth -= 1
        twig = work.twigs[np.uint32(depth)]
        node, length = signed(twig["node"]), signed(twig["length"])
        weight, likelihood = twig["weight"], twig["likelihood"]


@inlined
def add_branches(
    work: Branching, predictor: Predictor, fits: Fits, node: int, context: Context, least: float, count: int
) -> int:
    """Append the bytes whose weight times first estimate is over `least`. Returns the new `count`.

    One walk down the shorter and shorter contexts serves all the plain bytes.
    """
    letters, state, rest = predictor.letters, np.uint32(context.letters), 1.0
    wanted = fits.common & work.plain[np.uint32(context.layout)]
    others = fits.common ^ wanted
    while wanted and rest * fits.heaviest > least:
        here = letters.states[state]
        found = wanted & here["has"]
        wanted ^= found
        while found:
            rank = np.uint64(lowest_bit(found))
            found &= found - np.uint64(1)
            arc, byte = letters.arcs[common_arc(here, rank)], work.byte_of_rank[rank]
            _note(work, count, node, signed(byte), rest * arc["probability"], arc["target"])
            count += rest * arc["probability"] * work.weight[byte] > least
        if state == 0:
            others |= wanted
            break
        state, rest = np.uint32(here["shorter"]), rest * here["rest"]
    rare = fits.rare
    while others or rare:
        rare -= others == 0
        byte = signed(work.byte_of_rank[lowest_bit(others)]) if others else signed(work.rare[rare])
        others &= others - np.uint64(1)
        probability, target = first_estimate(predictor, context, byte, least / work.weight[byte])
        _note(work, count, node, byte, probability, target)
        count += probability > 0
    return count


@inlined
def _note(work: Branching, index: int, node: int, byte: int, probability: float, letters: int) -> None:
    branch = work.branches[np.uint32(index)]
    branch["node"], branch["byte"], branch["probability"], branch["letters"] = (
        node,
        byte,
        probability,
        letters,
    )
