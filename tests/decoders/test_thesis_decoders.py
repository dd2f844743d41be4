import numpy as np
import pytest

import unerase
from unerase.plugins import Read, Registry, repair_by
from unerase.text.bits import ERASED, frozen, to_llr
from unerase.text.sector import SectorFormat
from unerase.text.tokens import find_boundaries

THESIS = ["word-count", "hmm1", "hmm2", "hmm2-bigram", "bcjr-direct", "bcjr-most-probable"]


def repaired(model, name, text, erase):
    bits = model.huffman.encode(text)
    boundaries = find_boundaries(model.huffman, text)
    llr = to_llr(bits)
    erase(llr, boundaries.words)
    llr = frozen(llr)
    read = Read(llr, llr, model, SectorFormat(bits.size, bare=True), boundaries, {})
    return bits, llr, repair_by(Registry.discover().create("decoder", name), read)


@pytest.mark.parametrize("name", THESIS)
def test_ordinary_text_with_punctuation_comes_back(model, name):
    def every_fifth(llr, words):
        for start, end in words:
            llr[start + 2 : end : 5] = 0

    bits, llr, repair = repaired(
        model, name, b'"Nothing," she answered;\nthe government couldn\'t.', every_fifth
    )
    assert (repair.bits == bits).all()
    assert ((repair.llr < 0) == bits).all() and (repair.llr[llr != 0] == llr[llr != 0]).all()


@pytest.mark.parametrize("name", THESIS)
def test_a_word_outside_the_dictionary_keeps_what_was_read(model, name):
    def two_bits(llr, words):
        llr[[words[1, 0] + 3, words[2, 0] + 3]] = 0

    bits, llr, repair = repaired(model, name, b"the Xqzvykjw government", two_bits)
    unknown, _ = np.flatnonzero(llr == 0)
    bits[unknown] = ERASED
    assert (repair.bits == bits).all() and repair.llr[unknown] == 0


def test_the_emission_option_changes_the_choice(model, sample):
    def half(llr, words):
        for start, end in words:
            llr[start:end:2] = 0

    by_count, by_emission = (
        repaired(model, {"name": "hmm2", "emission": emission}, sample[:5000], half)
        for emission in (False, True)
    )
    assert (by_emission[2].bits != by_emission[0]).sum() < (by_count[2].bits != by_count[0]).sum()


def test_the_thesis_tables_are_reproduced(brown):
    """PEB 40 to 50 erase the same share as 35."""
    scenario = unerase.Scenario.load(
        "thesis", {"channel.peb": [5, 10, 15, 20, 25, 30, 35], "decoders": THESIS}
    )
    rows = unerase.run(scenario).rows
    assert len(rows) == 42
    for row in rows:
        gap = 100 * (1 - row["failure_rate"]) - row["published_percent"]
        assert row["trials"] == 16249
        assert gap >= 0 if row["decoder"].startswith("bcjr") else abs(gap) <= 2.5, row


def test_on_unseen_text_ngram_beats_every_thesis_decoder(brown):
    rows = unerase.run(unerase.Scenario.load("thesis-held-out", {"channel.peb": [5, 20, 30, 50]})).rows
    for peb in (5, 20, 30, 50):
        wrong = {row["decoder"]: row["failures"] for row in rows if row["peb"] == peb}
        ours, best = wrong.pop("ngram"), min(wrong.values())
        assert ours <= best / 2 if peb <= 20 else ours < best
