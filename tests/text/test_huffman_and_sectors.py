import itertools
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from unerase.text.bits import ERASED, notation
from unerase.text.corpora.thesis import thesis_code
from unerase.text.errors import InputError
from unerase.text.huffman import HuffmanCode
from unerase.text.sector import SectorFormat
from unerase.text.tokens import find_boundaries, tokenize

TABLE_1_1 = {
    b"It": "1110010011011",
    b"was": "01110010010100",
    b"one": "10000101001",
    b"of": "1000111000",
    b"a": "1001",
    b"by": "1111111000111",
    b"the": "101111110001",
}


def test_the_thesis_code_matches_its_table():
    code = thesis_code()
    assert {word: notation(code.encode(word)) for word in TABLE_1_1} == TABLE_1_1
    assert len(code.codewords) == 87
    assert (len(code.codewords[ord(" ")]), max(map(len, code.codewords.values()))) == (3, 22)


def test_a_byte_outside_the_code_is_named():
    with pytest.raises(InputError, match="0x23"):
        thesis_code().encode(b"#1")


@given(st.lists(st.integers(1, 50), min_size=2, max_size=5))
def test_no_prefix_code_is_shorter(counts):
    code = HuffmanCode.from_counts(dict(enumerate(counts)))
    feasible = (
        lengths
        for lengths in itertools.product(range(1, 5), repeat=len(counts))
        if sum(2.0**-length for length in lengths) <= 1
    )
    assert np.dot(counts, code.table.length[: len(counts)]) == min(
        np.dot(counts, lengths) for lengths in feasible
    )


@pytest.mark.parametrize("words", [{0: "0", 1: "01", 2: "11"}, {0: "0", 1: "10"}, {0: "0", 1: "2"}, {}])
def test_a_table_that_is_no_complete_prefix_code_is_refused(words):
    with pytest.raises(InputError):
        HuffmanCode(words)


@given(st.binary(max_size=3000), st.integers(128, 5000), st.integers(1, 700))
def test_any_bytes_round_trip_through_sectors(model, data, size, chunk):
    code, sector = model.huffman, SectorFormat(size)
    texts = list(sector.cut(code, (data[at : at + chunk] for at in range(0, len(data), chunk))))
    payloads = [sector.frame(code.encode(text)) for text in texts]
    assert all(sector.crc_matches(payload) and payload.size == size for payload in payloads)
    assert b"".join(code.decode(sector.text_bits(payload)) for payload in payloads) == data
    for text, following in itertools.pairwise(texts):
        assert code.encode(text + following[:1]).size > sector.capacity


def test_the_crc_is_crc32_and_notices_every_single_flip(model):
    sector = SectorFormat(256)
    payload = sector.frame(model.huffman.encode(b"A short text."))
    packed = np.packbits(payload).tobytes()
    assert int.from_bytes(packed[-4:]) == zlib.crc32(packed[:-4])
    assert not any(sector.crc_matches(payload ^ flip) for flip in np.eye(256, dtype=np.uint8))


def test_decoding_stops_at_an_erasure(model):
    bits = model.huffman.encode(b"abc")
    bits[-1] = ERASED
    assert model.huffman.decode(bits) == b"ab"


def test_tokens_beyond_ascii():
    assert [token.decode() for token in tokenize("“Café”—भारत।".encode())] == [
        "“",
        "Café",
        "”",
        "—",
        "भारत",
        "।",
    ]


def test_boundaries_are_in_bits(model):
    bits = model.huffman.encode(b"Hi,  you.")
    tokens, words = find_boundaries(model.huffman, b"Hi,  you.")
    assert [model.huffman.decode(bits[start:end]) for start, end in tokens] == [b"Hi", b",", b"you", b"."]
    assert words.tolist() == tokens[[0, 2]].tolist()
