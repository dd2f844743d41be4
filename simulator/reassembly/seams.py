"""How well one fragment's last words lead into another's first (Nagalavi and Hanumanthappa, section 4)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from unerase.text.bits import Bytes, Floats, Ints
from unerase.text.jit import kernel, loop, signed
from unerase.text.model.model import Model
from unerase.text.model.predictor import Context, Predictor, Scratch, make_scratch, no_context, predict

_TAIL_BYTES, _HEAD_BYTES = 64, 16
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
    """The log of how much likelier a fragment's first bytes are after another fragment than after any text."""

    def __init__(self, fragments: Sequence[bytes], model: Model) -> None:
        # Without their edges, which must not vouch for themselves, and in an order that says nothing.
        insides = sorted({fragment[_HEAD_BYTES:-_HEAD_BYTES] for fragment in fragments} - {b""})
        insides = insides[:: 1 + sum(map(len, insides)) // _MOST_LEARNT_BYTES]
        self._fragments = fragments
        # A name that a seam cuts in two is known from its other mentions.
        self._predictor = (model.familiar_with(insides) if insides else model).predictor()
        self._scratch = make_scratch(self._predictor)
        self._heads = _sorted_heads([fragment[:_HEAD_BYTES] for fragment in fragments])
        _read_alone(self._predictor, self._scratch, self._heads)

        # Text usually does better than no context at all, so the yardstick is text that ends at random.
        text = b" ".join(insides or sorted(fragments))
        ends = np.random.default_rng(0).integers(len(text), size=_RANDOM_TAILS) + 1
        usual = sum(np.exp(self._gains(text[max(end - _TAIL_BYTES, 0) : end])) for end in ends)
        self._usual = np.log((usual / _RANDOM_TAILS + 1) / 2)

    def after(self, fragment: int) -> Floats:
        """For each fragment, as the successor of this one."""
        score: Floats = self._gains(self._fragments[fragment][-_TAIL_BYTES:]) - self._usual
        return score

    def _gains(self, tail: bytes) -> Floats:
        return _read_after(self._predictor, self._scratch, np.frombuffer(tail, np.uint8), self._heads)


def _sorted_heads(heads: list[bytes]) -> Heads:
    order = sorted(range(len(heads)), key=heads.__getitem__)
    text = np.array([list(heads[fragment].ljust(_HEAD_BYTES)) for fragment in order], np.uint8)
    size = np.array([len(heads[fragment]) for fragment in order], np.int32)
    shared = np.zeros_like(size)
    shared[1:] = np.minimum(
        (text[1:] == text[:-1]).cumprod(axis=1).sum(axis=1), np.minimum(size[1:], size[:-1])
    )
    return Heads(np.array(order, np.int32), text, size, shared, np.zeros(text.shape))


@loop
def _next(predictor: Predictor, scratch: Scratch, context: Context, byte: int) -> tuple[float, Context]:
    probability, context = predict(predictor, scratch, context, byte, 0, 0.0)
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
def _read_after(predictor: Predictor, scratch: Scratch, tail: Bytes, heads: Heads) -> Floats:
    context = no_context()
    for byte in tail:
        context = _next(predictor, scratch, context, signed(byte))[1]
    # By place, along the latest head. The first `known` + 1 are up to date.
    contexts, gain, known = [context] * (_HEAD_BYTES + 1), np.zeros(_HEAD_BYTES + 1), 0
    gains = np.empty(heads.size.size)
    for head in range(gains.size):
        known = min(known, heads.shared[head])
        while known < heads.size[head] and gain[known] > _HOPELESS:
            chance, contexts[known + 1] = _next(
                predictor, scratch, contexts[known], signed(heads.text[head, known])
            )
            gain[known + 1] = gain[known] + chance - heads.alone[head, known]
            known += 1
        gains[heads.fragment[head]] = max(gain[known], _HOPELESS)
    return gains
