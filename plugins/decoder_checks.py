"""Conformance of decoders."""

import numpy as np

from unerase.plugins.base import PluginError
from unerase.plugins.decoder import Decoder, Read, Repair, checked_llr, repair_by
from unerase.text.bits import CERTAIN, Bits, Llr, decide, flip_strength, to_llr
from unerase.text.model.model import Model
from unerase.text.sector import SectorFormat
from unerase.text.tokens import find_boundaries

_PROSE = (
    b"The ferry left at half past nine, and nobody on the quay thought to ask where it was going. "
    b'"It will be back by Thursday," said Mrs. Quillfeather, who had not been asked either.\n'
)
_AWKWARD = [b"a", b" \n ", "Grüße, 世界! x=f(y)".encode() + bytes([0, 255, 27])]
_SECTOR = SectorFormat(1024)
_MOST_EFFORTS = 16


def _clean_read(decoder: Decoder) -> None:
    for text in (_PROSE, *_AWKWARD):
        _decode(decoder, _read(decoder, text))


def _fully_erased_read(decoder: Decoder) -> bytes:
    return _outcome(_decode(decoder, _read(decoder, _PROSE, erased=1)))


def _intact_bits_stay_intact(decoder: Decoder) -> bytes:
    reads = [_read(decoder, _PROSE, erased=share, seed=seed) for share in (0.05, 0.3) for seed in range(3)]
    reads += [_read(decoder, text, erased=0.2) for text in _AWKWARD]
    reads += [_read(decoder, _PROSE, erased=0.2, bare=True)]
    return b"".join(_outcome(_decode(decoder, read)) for read in reads)


def _soft_read(decoder: Decoder) -> bytes:
    """Bits that may have flipped are not certain, so the decoder is free to change them."""
    return _outcome(_decode(decoder, _read(decoder, _PROSE, erased=0.05, flipped=0.02)))


def _turns_with_a_code(decoder: Decoder) -> bytes:
    read = _read(decoder, _PROSE, erased=0.25)
    truth = _read(decoder, _PROSE).raw
    hinted = checked_llr(read.raw + np.sign(truth) * (np.arange(truth.size) % 3 == 0), truth.size)
    for effort in range(_MOST_EFFORTS):
        _decode(decoder, read._replace(effort=effort))
        if not (repair := _decode(decoder, read._replace(llr=hinted, effort=effort))).can_try_harder:
            return _outcome(repair)
    raise PluginError(f"it still offers to try harder at effort {_MOST_EFFORTS}, the most that is asked for")


def _same_read_same_answer(decoder: Decoder) -> None:
    first, _, again = (
        _outcome(_decode(decoder, _read(decoder, _PROSE, erased=0.35, seed=seed))) for seed in (1, 2, 1)
    )
    if first != again:
        raise PluginError(
            "it gave two answers to one read. Seed randomness from the read; keep state in `read.notes`"
        )


CHECKS = {
    "clean read": _clean_read,
    "fully erased read": _fully_erased_read,
    "intact bits stay intact": _intact_bits_stay_intact,
    "soft read with flips": _soft_read,
    "turns with a code": _turns_with_a_code,
    "same read, same answer": _same_read_same_answer,
}


def _read(
    decoder: Decoder, text: bytes, erased: float = 0, flipped: float = 0, seed: int = 0, bare: bool = False
) -> Read:
    model, rng = Model.default(), np.random.default_rng(seed)
    bits = model.huffman.encode(text)
    sector = SectorFormat(bits.size, bare=True) if bare else _SECTOR
    payload: Bits = sector.frame(bits)
    llr: Llr = to_llr(payload ^ (rng.random(payload.size) < flipped), flip_strength(flipped))
    llr *= rng.random(payload.size) >= erased
    boundaries = find_boundaries(model.huffman, text, bare) if decoder.wants_boundaries() else None
    if boundaries is not None:
        known = np.arange(payload.size) < sector.crc_start
        for start, end in boundaries.words:
            known[start:end] = False
        llr[known] = to_llr(payload[known])
    llr = checked_llr(llr, llr.size)
    return Read(llr, llr, model, sector, boundaries, {}, wants_confidence=not bare, checked=not bare)


def _decode(decoder: Decoder, read: Read) -> Repair:
    """Whatever else it does, no decoder may contradict a bit that was read as certain."""
    repair, certain = repair_by(decoder, read), np.abs(read.raw) == CERTAIN
    opinions = {"bits": repair.bits} | ({} if repair.llr is None else {"LLRs": decide(repair.llr)})
    for what, bits in opinions.items():
        if (changed := np.flatnonzero(certain & (bits != decide(read.raw)))).size:
            raise PluginError(
                f"its {what} change {changed.size} bits that were read as certain, first at {changed[0]}"
            )
    return repair


def _outcome(repair: Repair) -> bytes:
    return repair.bits.tobytes() + (b"" if repair.llr is None else repair.llr.tobytes())
