import os
from typing import ClassVar

import numpy as np
import pytest
from pydantic import ConfigDict, Field

import unerase
from unerase import Channel, Code, Decoder, Repair, decide, to_llr
from unerase.plugins import PluginError
from unerase.plugins.conformance import checks_for, example_options
from unerase.simulator.running.checking import candidates, examine


def failing(plugin):
    """The checks that it fails, in this process."""
    names = []
    for name, check in checks_for(plugin).items():
        try:
            check(plugin)
        except PluginError:
            names.append(name)
    return names


def made(base, **members):
    return type(base)("Made", (base,), {"__doc__": "Made up.", "__module__": __name__, **members})()


class Parity(Code):
    """One parity bit."""

    payload_bits: ClassVar[int] = 200
    stored_bits: ClassVar[int] = 201

    def encode(self, payload):
        return np.append(payload, payload.sum() % 2).astype(np.uint8)

    def decode(self, llr):
        bits, erased = (llr < 0).astype(np.uint8), llr == 0
        bits[erased] = bits.sum() % 2
        return bits if erased.sum() <= 1 and bits.sum() % 2 == 0 else None


def test_every_built_in_passes():
    registry = unerase.Registry.discover()
    built_in = [entry.plugin for entry in registry.entries.values() if entry.origin == "built-in"]
    findings = list(examine([plugin for one in built_in for plugin in candidates(one, {}, registry)], 120))
    assert [str(finding) for finding in findings if finding.problem] == []
    assert len({finding.plugin for finding in findings}) == len(built_in) > 20


def test_plain_plugins_pass():
    assert failing(made(Decoder, decode=lambda self, read: read.llr < 0)) == []
    assert failing(made(Channel, read=lambda self, bits, exposure: to_llr(bits))) == []
    assert failing(Parity()) == []


def noise(size):
    return np.frombuffer(os.urandom(size), np.uint8) % 2


@pytest.mark.parametrize(
    ("decode", "check"),
    [
        (lambda self, read: np.zeros(read.llr.size, int), "clean read"),
        (lambda self, read: (read.llr < 0)[read.llr != 0], "fully erased read"),
        (lambda self, read: (read.llr < 0) & read.llr.all(), "intact bits stay intact"),
        (lambda self, read: Repair(decide(read.raw), -read.llr), "clean read"),
        (lambda self, read: Repair(decide(read.raw), read.llr * np.nan), "clean read"),
        (lambda self, read: (read.llr < 0) * 1.0, "clean read"),
        (lambda self, read: Repair(decide(read.raw), can_try_harder=True), "turns with a code"),
        (lambda self, read: np.where(read.raw, read.raw < 0, noise(read.raw.size)), "same read, same answer"),
    ],
)
def test_a_faulty_decoder_fails(decode, check):
    assert check in failing(made(Decoder, decode=decode))


@pytest.mark.parametrize(
    ("read", "check"),
    [
        (lambda self, bits, exposure: to_llr(bits)[:4400], "any size"),
        (lambda self, bits, exposure: -to_llr(bits), "certain bits are right"),
        (lambda self, bits, exposure: to_llr(bits) * noise(bits.size), "same exposure, same read"),
        (lambda self, bits, exposure: to_llr(bits) * (exposure.pe_cycles == 0), "declares its wear"),
    ],
)
def test_a_faulty_channel_fails(read, check):
    assert check in failing(made(Channel, read=read))


@pytest.mark.parametrize(
    ("members", "check"),
    [
        ({"encode": lambda self, payload: Parity.encode(self, payload)[::-1]}, "payload, then parity"),
        ({"decode": lambda self, llr: None}, "clean read"),
        ({"decode": lambda self, llr: decide(llr)}, "fully erased read"),
        ({"decode": lambda self, llr: np.zeros(201, np.uint8)}, "intact bits stay intact"),
        ({"guesses": lambda self, llr, most: [np.zeros(201, np.uint8)] * 9}, "turns with a decoder"),
        ({"__doc__": None}, "options"),
    ],
)
def test_a_faulty_code_fails(members, check):
    assert check in failing(made(Parity, **members))


def test_options_that_are_not_checked_fail():
    lax = made(Parity, model_config=ConfigDict(extra="ignore"), _knows_every_key=classmethod(lambda _, x: x))
    assert failing(lax) == ["options"]


def test_check_raises_for_answers_that_depend_on_the_process():
    class Moody(Decoder):
        """Steady within a process."""

        def decode(self, read):
            guess = np.random.default_rng(os.getpid()).integers(0, 2, read.raw.size)
            return np.where(read.raw == 0, guess, read.raw < 0)

    with pytest.raises(
        AssertionError, match=r"^decoder 'moody': same in another process: its answers differ"
    ):
        unerase.check(Moody)


def test_needed_options_get_examples():
    class Needy(Parity):
        share: float = Field(ge=0, le=50)
        count: int
        word: str
        check_with: ClassVar[dict] = {"word": "this"}

    assert example_options(Needy) == [{"share": 5.0, "count": 1, "word": "this"}]
