import numpy as np
import pytest

import unerase
from unerase.ecc import Ldpc, NoCode, Stub
from unerase.plugins import Decoder, Registry, Repair
from unerase.simulator.recovery.layering import Rescue, Stage, Status
from unerase.simulator.recovery.verification import FALSE_PASS, Verifier
from unerase.simulator.running.stock import Written
from unerase.text.bits import ERASED, decide, frozen, to_llr
from unerase.text.sector import SectorFormat


def sectors(model, text, code):
    sector = SectorFormat(code.payload_bits)
    return [Written(piece, model, code, sector) for piece in sector.cut(model.huffman, [text])]


def recover(model, code, written, decoder, share, seed):
    llr = frozen(to_llr(written.codeword) * (np.random.default_rng(seed).random(code.stored_bits) >= share))
    rescue = Rescue(code.knowing(written.codeword), written.sector)
    return rescue.recover(llr, decoder, model, written.side if decoder.needs_boundaries else None)


def decoder(name):
    return Registry.discover().create("decoder", name)


class Liar(Decoder):
    def decode(self, read):
        bits = np.where(read.raw == 0, 1, decide(read.raw))
        return Repair(bits, to_llr(bits.astype(np.uint8), 20), can_try_harder=True)


@pytest.mark.parametrize(("code", "share"), [(Ldpc(), 0.063), (Stub(), 0.01)])
def test_no_decoder_loses_a_sector_that_the_code_recovers(model, sample, code, share):
    none, liar, outcomes = decoder("none"), Liar(), set()
    for seed, written in enumerate(sectors(model, sample, code)):
        alone, layered = (recover(model, code, written, one, share, seed) for one in (none, liar))
        outcomes.add(alone.status)
        assert layered.status <= alone.status
        assert layered.status != Status.VERIFIED or written.equals(layered.payload)
    assert outcomes == {Status.VERIFIED, Status.FAILED}


def test_the_thesis_decoders_gain_from_taking_turns(model, sample):
    class HardOnly(Decoder):
        needs_boundaries = True

        def decode(self, read):
            return bcjr.decode(read).bits

    code, bcjr = Ldpc(), decoder("bcjr-most-probable")
    soft, hard = (
        [
            recover(model, code, written, one, 0.5, seed).stage
            for seed, written in enumerate(sectors(model, sample, code))
        ]
        for one in (bcjr, HardOnly())
    )
    assert Stage.JOINT in soft and soft.count(Stage.NONE) < hard.count(Stage.NONE) - 10


def test_erasing_the_least_certain_bits_rescues_the_stub(model, sample):
    code = Stub(distance=11)
    written = sectors(model, sample, code)[0]

    class UnsureWhereWrong(Decoder):
        def decode(self, read):
            llr = to_llr(written.payload)
            llr[:8] *= -0.01
            return Repair(decide(llr), llr)

    llr = to_llr(written.codeword)
    llr[:100] = 0
    recovery = Rescue(code.knowing(written.codeword), written.sector).recover(
        frozen(llr), UnsureWhereWrong(), model
    )
    assert recovery.stage == Stage.GUESS and written.equals(recovery.payload)


@pytest.mark.parametrize(
    ("lost", "status"), [(0, Status.VERIFIED), (11, Status.VERIFIED), (12, Status.UNVERIFIED)]
)
def test_lost_crc_bits_count_against_verification(model, lost, status):
    code = NoCode(bits=256)
    written = sectors(model, b"Some text.", code)[0]
    llr = to_llr(written.codeword)
    llr[256 - lost :] = 0
    assert Rescue(code, written.sector).recover(frozen(llr), decoder("none"), model).status == status


def test_guesses_tried_count_against_verification(model):
    written = sectors(model, b"Some text.", NoCode(bits=256))[0]
    verifier, wrong = Verifier(written.sector), written.payload ^ 1
    assert verifier.accepts_codeword(written.payload)
    for _ in range(int(FALSE_PASS * 2**32) - 1):
        assert not verifier.accepts_codeword(wrong)
    assert not verifier.accepts_codeword(written.payload)


def test_the_false_pass_rate_stays_within_the_allowance(model):
    """With an allowance large enough to observe, and a decoder that never stops guessing."""
    rng, passes, allowance, trials = np.random.default_rng(1), 0, 0.05, 2000
    written = sectors(model, b"Some text.", NoCode(bits=128))[0]
    llr = to_llr(written.payload, 3.0)
    llr[-20:] = 0
    for _ in range(trials):
        verifier = Verifier(written.sector)
        verifier.risk_left = allowance
        passes += any(
            verifier.completed(guess, llr) is not None
            for guess in rng.integers(2, size=(40, 128), dtype=np.uint8)
        )
    assert 0 < passes <= 1.25 * allowance * trials


def test_a_fully_erased_sector_is_not_invented(model, sample):
    code = Ldpc()
    recovery = recover(model, code, sectors(model, sample, code)[0], decoder("ngram"), 1.0, 1)
    assert recovery.status == Status.FAILED and (recovery.payload == ERASED).all()


def test_demo_has_a_wear_level_that_only_layering_survives():
    rows = unerase.run("demo").rows
    alone = {row["pe_cycles"]: row["failure_rate"] for row in rows if row["decoder"] == "none"}
    assert any(
        alone[row["pe_cycles"]] > 0.95 and row["failure_rate"] < 0.2
        for row in rows
        if row["decoder"] == "hmm2"
    )
    assert all(row["failure_rate"] <= alone[row["pe_cycles"]] and not row["silent"] for row in rows)
