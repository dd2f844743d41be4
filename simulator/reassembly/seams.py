"""How well one fragment's last words lead into another's first (Nagalavi and Hanumanthappa, section 4)."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Bytes, Floats, Ints
from unerase.text.jit import kernel, loop, signed
from unerase.text.model.model import Model
from unerase.text.model.predictor import Context, Predictor, Scratch, make_scratch, no_context, predict

Mask: TypeAlias = NDArray[np.bool_]

HEAD_BYTES = 16
_TAIL_BYTES = 64
# A seam that has fallen this far behind, in nats, is not read to the end.
_HOPELESS = -14.0
_MOST_LEARNT_BYTES = 2**20
_RANDOM_TAILS = 200


class Heads(NamedTuple):
    """The fragments' first bytes, sorted, so that neighbours share the work on what they have in common."""

    fragment: Ints  # [head]
    text: Bytes  # [head, place]
    size: Ints  # [head]
    shared: Ints  # [head]: how many bytes it has in common with the one before
    alone: Floats  # [head, place]: the log probability of each byte when what came before is not known


class Seams:
    """The log of how much likelier a fragment's first `depth` bytes are after another than after any text."""

    def __init__(self, fragments: Sequence[bytes], predictor: Predictor, depth: int) -> None:
        self._fragments, self._predictor, self._scratch = fragments, predictor, make_scratch(predictor)
        # Then either the text was cut between lines, or whatever saved the fragments added the breaks.
        self._all_end_lines = all(fragment.endswith(b"\n") for fragment in fragments)
        self._heads = _sorted_heads([fragment[:depth] for fragment in fragments], depth)
        _read_alone(predictor, self._scratch, self._heads)
        # Text usually does better than no context at all, so the yardstick is text that ends at random.
        text = b" ".join(fragments)
        ends = np.random.default_rng(0).integers(len(text), size=_RANDOM_TAILS) + 1
        usual = sum(np.exp(self.gains(text[max(end - _TAIL_BYTES, 0) : end])) for end in ends)
        self._usual = np.log((usual / _RANDOM_TAILS + 1) / 2)

    def after(self, fragment: int, wanted: Mask | None = None) -> Floats:
        """For each fragment, as the successor of this one. Those that are not wanted score as hopeless."""
        tail = self._fragments[fragment][-_TAIL_BYTES:]
        gains = self.gains(tail, wanted)
        if self._all_end_lines:
            bare = tail.removesuffix(b"\n").removesuffix(b"\r")
            gains = np.logaddexp(gains, self.gains(bare, wanted)) - np.log(2)
        score: Floats = gains - self._usual
        return score

    def gains(self, tail: bytes, wanted: Mask | None = None) -> Floats:
        """The log of how much likelier each head is after `tail` than after nothing."""
        wanted = np.ones(len(self._fragments), bool) if wanted is None else wanted
        return _read_after(self._predictor, self._scratch, np.frombuffer(tail, np.uint8), self._heads, wanted)


def familiar_predictor(fragments: Sequence[bytes], model: Model) -> Predictor:
    """A name that a seam cuts in two is known from other mentions. Edges must not vouch for themselves."""
    insides = sorted({fragment[HEAD_BYTES:-HEAD_BYTES] for fragment in fragments} - {b""})
    insides = insides[:: 1 + sum(map(len, insides)) // _MOST_LEARNT_BYTES]
    return (model.familiar_with(insides) if insides else model).predictor()


def _sorted_heads(heads: list[bytes], depth: int) -> Heads:
    order = sorted(range(len(heads)), key=heads.__getitem__)
    text = np.array([list(heads[fragment].ljust(depth)) for fragment in order], np.uint8)
    size = np.array([len(heads[fragment]) for fragment in order], np.int32)
    shared = np.zeros_like(size)
    shared[1:] = np.minimum(
        (text[1:] == text[:-1]).cumprod(axis=1).sum(axis=1), np.minimum(size[1:], size[:-1])
    )
    return Heads(np.array(order, np.int32), text, size, shared, np.zeros(text.shape))


@loop
def _next(predictor: Predictor, scratch: Scratch, context: Context, byte: int) -> tuple[float, Context]:
    probability, context = predict(predictor, scratch, context, byte, 0)
    return np.log(probability + 1e-30), context


@loop
def _read_alone(predictor: Predictor, scratch: Scratch, heads: Heads) -> None:
    for head in range(heads.size.size):
        context = no_context()
        for place in range(heads.size[head]):
            heads.alone[head, place], context = _next(
                predictor, scratch, context, signed(heads.text[head, place])
            )


@kernel
def _read_after(predictor: Predictor, scratch: Scratch, tail: Bytes, heads: Heads, wanted: Mask) -> Floats:
    context = no_context()
    for byte in tail:
        context = _next(predictor, scratch, context, signed(byte))[1]
    # By place, along the latest head. The first `known` + 1 are up to date.
    contexts, gain, known = [context] * (HEAD_BYTES + 1), np.zeros(HEAD_BYTES + 1), 0
    gains = np.full(wanted.size, _HOPELESS)
    for head in range(gains.size):
        known = min(known, heads.shared[head])
        if not wanted[heads.fragment[head]]:
            continue
        while known < heads.size[head] and gain[known] > _HOPELESS:
            chance, contexts[known + 1] = _next(
                predictor, scratch, contexts[known], signed(heads.text[head, known])
            )
            gain[known + 1] = gain[known] + chance - heads.alone[head, known]
            known += 1
        gains[heads.fragment[head]] = max(gain[known], _HOPELESS)
    return gains
