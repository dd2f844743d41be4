"""Conformance of error-correcting codes."""

import itertools
import json

import numpy as np

from unerase.plugins.base import PluginError
from unerase.plugins.code import Code
from unerase.plugins.decoder import checked_bits, checked_llr
from unerase.text.bits import Bits, Llr, decide, flip_strength, frozen, to_llr
from unerase.text.sector import SectorFormat

_MOST_GUESSES = 4


def _systematic(code: Code) -> bytes:
    SectorFormat(code.payload_bits)
    payload = _payload(code, 0)
    codeword = _encode(code, payload)
    if not np.array_equal(codeword[: payload.size], payload):
        raise PluginError("a codeword must be the payload, then parity")
    return codeword.tobytes()


def _clean_read(code: Code) -> None:
    judge, codeword, llr = _read(code)
    decoded = _decode(judge, llr)
    if code.stored_bits > code.payload_bits and (decoded is None or not np.array_equal(decoded, codeword)):
        raise PluginError("it did not give back the codeword from a read without damage")


def _fully_erased_read(code: Code) -> None:
    judge, _, llr = _read(code, erased=1)
    _decode(judge, llr)


def _intact_bits_stay_intact(code: Code) -> bytes:
    spare, seen = 1 - code.payload_bits / code.stored_bits, b""
    for seed, share in enumerate((1 / code.stored_bits, spare / 10, spare / 2, spare, 0.5)):
        judge, _, llr = _read(code, erased=share, seed=seed)
        if (decoded := _decode(judge, llr)) is not None:
            if np.any((llr != 0) & (decoded != decide(llr))):
                raise PluginError("it changed bits that were read as certain")
            seen += decoded.tobytes()
    return seen


def _turns_with_a_decoder(code: Code) -> bytes:
    judge, _, llr = _read(code, erased=0.01, flipped=0.01)
    notes: dict[object, object] = {}
    seen = b""
    for _ in range(2):
        codeword, hints, unsettled = judge.exchange(llr, notes)
        _check_codeword(judge, codeword)
        seen += b"" if hints is None else checked_llr(hints, llr.size).tobytes()
        if not unsettled >= 0:
            raise PluginError(f"`unsettled` must be a number from 0, not {unsettled!r}")
    guesses = list(itertools.islice(judge.guesses(llr, _MOST_GUESSES), _MOST_GUESSES + 1))
    if len(guesses) > _MOST_GUESSES:
        raise PluginError("it made more guesses than it was allowed, which would make a false pass likelier")
    for guess in guesses:
        _check_codeword(judge, guess)
    return seen


def _same_read_same_answer(code: Code) -> None:
    first, _, again = (_encode(code, _payload(code, seed)) for seed in (1, 2, 1))
    if not np.array_equal(first, again) or _intact_bits_stay_intact(code) != _intact_bits_stay_intact(code):
        raise PluginError("it gave two answers to one input")


def _portable(code: Code) -> None:
    if code.is_model:
        return
    options = json.loads(json.dumps(code.portable()))
    rebuilt = type(code).model_validate({key: value for key, value in options.items() if key != "name"})
    if _systematic(rebuilt) != _systematic(code):
        raise PluginError("`portable` describes another code")


CHECKS = {
    "payload, then parity": _systematic,
    "clean read": _clean_read,
    "fully erased read": _fully_erased_read,
    "intact bits stay intact": _intact_bits_stay_intact,
    "turns with a decoder": _turns_with_a_decoder,
    "same read, same answer": _same_read_same_answer,
    "rebuilt from an image": _portable,
}


def _payload(code: Code, seed: int) -> Bits:
    return frozen(np.random.default_rng(seed).integers(0, 2, code.payload_bits, np.uint8))


def _encode(code: Code, payload: Bits) -> Bits:
    return checked_bits(code.encode(payload), code.stored_bits)


def _read(code: Code, erased: float = 0, flipped: float = 0, seed: int = 0) -> tuple[Code, Bits, Llr]:
    """The code that is to judge the read, what was written, and the read."""
    codeword, rng = _encode(code, _payload(code, seed)), np.random.default_rng([seed, 1])
    llr = to_llr(codeword ^ (rng.random(codeword.size) < flipped), flip_strength(flipped))
    llr[rng.permutation(llr.size)[: round(erased * llr.size)]] = 0
    return code.knowing(codeword) if code.is_model else code, codeword, checked_llr(llr, llr.size)


def _decode(code: Code, llr: Llr) -> Bits | None:
    decoded = code.decode(llr)
    _check_codeword(code, decoded)
    return decoded


def _check_codeword(code: Code, word: Bits | None) -> None:
    if word is not None:
        word = checked_bits(word, code.stored_bits)
        if not np.array_equal(word, _encode(code, word[: code.payload_bits])):
            raise PluginError("it returned a word that is not a codeword; return None when decoding fails")
