"""Conformance of channels."""

from typing import Any

import numpy as np

from unerase.plugins.base import PluginError
from unerase.plugins.channel import Channel, Exposure
from unerase.plugins.decoder import checked_llr
from unerase.text.bits import BEYOND_DOUBT, Bits, Llr, decide, frozen
from unerase.text.sector import LARGEST_SECTOR

_SIZE = 4400
_WEAR: dict[str, Any] = {"pe_cycles": 5000.0, "retention_hours": 2000.0, "reads": 50_000.0}
_FRESH = Exposure(2**64 - 3, 5)
_WORN = Exposure(7, 2**63 + 11, **_WEAR)


def _any_size(channel: Channel) -> bytes:
    return b"".join(_read(channel, _bits(size), _WORN).tobytes() for size in (1, 7, 129, LARGEST_SECTOR))


def _every_read_level(channel: Channel) -> bytes:
    steps = channel.sensing_steps()
    if not steps or not all(isinstance(count, int) and count >= 0 for count in steps):
        raise PluginError(f"`sensing_steps` gave {steps!r}, not a whole number for each read level")
    reads = (_read(channel, _bits(_SIZE), _WORN._replace(level=level)) for level in range(len(steps)))
    return b"".join(llr.tobytes() for llr in reads)


def _certain_bits_are_right(channel: Channel) -> None:
    for bits in (_bits(_SIZE), frozen(np.zeros(_SIZE, np.uint8)), frozen(np.ones(_SIZE, np.uint8))):
        for exposure in (_FRESH, _WORN):
            llr = _read(channel, bits, exposure)
            if wrong := np.count_nonzero((np.abs(llr) >= BEYOND_DOUBT) & (decide(llr) != bits)):
                raise PluginError(
                    f"it read {wrong} wrong bits as certain. An LLR is positive for 0; "
                    "for flips, use to_llr(bits, flip_strength(rate))"
                )


def _declares_its_wear(channel: Channel) -> None:
    declared = channel.responds_to()
    if unknown := set(declared) - _WEAR.keys():
        raise PluginError(f"`responds_to` names {sorted(unknown)}; choose from {', '.join(_WEAR)}")
    if not all(isinstance(caveat, str) for caveat in channel.caveats(_WORN)):
        raise PluginError("`caveats` must give a list of sentences")
    worn = _read(channel, _bits(_SIZE), _WORN)
    for key in _WEAR.keys() - declared:
        spared = _WORN._replace(**dict.fromkeys([key], 0))
        if not np.array_equal(worn, _read(channel, _bits(_SIZE), spared)):
            raise PluginError(f"its read changes with `{key}`, which `responds_to` does not name")


def _same_exposure_same_read(channel: Channel) -> None:
    first, _, again = (_read(channel, _bits(_SIZE), exposure) for exposure in (_WORN, _FRESH, _WORN))
    if not np.array_equal(first, again):
        raise PluginError("it gave two reads for one exposure. Take all randomness from `exposure.rng()`")


CHECKS = {
    "any size": _any_size,
    "every read level": _every_read_level,
    "certain bits are right": _certain_bits_are_right,
    "same exposure, same read": _same_exposure_same_read,
    "declares its wear": _declares_its_wear,
}


def _bits(size: int) -> Bits:
    return frozen(np.random.default_rng(size).integers(0, 2, size, np.uint8))


def _read(channel: Channel, bits: Bits, exposure: Exposure) -> Llr:
    return checked_llr(channel.read(bits, exposure), bits.size)
