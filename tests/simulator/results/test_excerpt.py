import numpy as np

from unerase import ERASED, to_llr
from unerase.simulator.results.excerpt import damage_of, repair_of
from unerase.text.huffman import HuffmanCode

# Every codeword has two bits, so byte n is bits 2n and 2n + 1.
CODE = HuffmanCode({ord("a"): "00", ord("b"): "01", ord("c"): "10", ord(" "): "11"})
TEXT = b"ab cab ba"


def test_a_byte_with_an_erased_or_flipped_bit_is_blotted_out():
    llr = to_llr(CODE.encode(TEXT))
    llr[2], llr[9] = 0, -llr[9]
    assert damage_of(CODE, TEXT, llr) == [
        ("a", "ok"),
        ("░", "lost"),
        (" c", "ok"),
        ("░", "lost"),
        ("b ba", "ok"),
    ]


def test_wrong_lost_and_doubtful_words_are_marked():
    bits, doubt = CODE.encode(b"ab cbb ba"), np.zeros(18)
    bits[16] = ERASED
    assert repair_of(CODE, TEXT, bits) == [("ab ", "ok"), ("cbb", "wrong"), (" b", "ok"), ("░", "lost")]
    doubt[[0, 7]] = 0.9
    assert repair_of(CODE, TEXT, bits, doubt)[:3] == [
        ("ab", "ok doubtful"),
        (" ", "ok"),
        ("cbb", "wrong doubtful"),
    ]
