import itertools

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from ldpc import BpDecoder
from scipy.stats import fisher_exact

from unerase.ecc.ldpc.belief import propagate
from unerase.ecc.ldpc.code import Ldpc
from unerase.ecc.ldpc.erasures import peel
from unerase.ecc.ldpc.matrix import from_columns, pack
from unerase.plugins import Registry
from unerase.text.bits import ERASED, flip_strength, frozen, to_llr
from unerase.text.errors import InputError

HAMMING = """7 3
3 4
1 1 2 1 2 2 3
4 4 4
1 0 0
2 0 0
1 2 0
3 0 0
1 3 0
2 3 0
1 2 3
1 3 5 7
2 3 6 7
4 5 6 7
"""


@pytest.fixture(scope="module")
def code():
    return Ldpc()


def sparse(code):
    matrix = code.systematic.matrix
    ones = np.ones(matrix.check.size, np.uint8)
    return scipy.sparse.csc_matrix((ones, matrix.check.astype(int), matrix.first_edge)).tocsr()


def codeword(code, rng):
    return code.encode(rng.integers(2, size=code.payload_bits, dtype=np.uint8))


def erased(word, rng, share):
    return frozen(to_llr(np.where(rng.random(word.size) < share, ERASED, word).astype(np.uint8)))


def small_code(rng):
    """A random matrix, with redundant rows at times, and all of its codewords."""
    dense = rng.random((7, 13)) < 0.35
    dense[:, 0] = True
    code = Ldpc(packed=pack(from_columns(dense.sum(axis=0), np.nonzero(dense.T)[1], 7)))
    words = np.array(list(itertools.product((0, 1), repeat=13)), np.uint8)
    return code, words[~(words @ dense[:, code.systematic.order].T % 2).any(axis=1)]


def from_alist(tmp_path, text):
    (tmp_path / "code.alist").write_bytes(text.encode())
    return Registry.discover().create_or_explain(
        "code", {"name": "ldpc", "alist": str(tmp_path / "code.alist")}
    )


def test_the_default_code_is_short_and_of_high_rate(code):
    assert code.stored_bits <= 4400 and code.payload_bits / code.stored_bits >= 0.93


@pytest.mark.parametrize(("bits", "rate"), [(4400, 0.93), (256, 0.5), (800, 0.99), (32768, 0.93)])
def test_codewords_are_systematic_and_pass_every_check(bits, rate):
    code, rng = Ldpc(bits=bits, rate=rate), np.random.default_rng(1)
    payload = rng.integers(2, size=code.payload_bits, dtype=np.uint8)
    word = code.encode(payload)
    assert code.payload_bits >= rate * bits and code.systematic.parity.pivots.size == bits - code.payload_bits
    assert (word[: payload.size] == payload).all() and not (sparse(code) @ word % 2).any()
    assert (
        Ldpc(**{key: value for key, value in code.portable().items() if key != "name"}).encode(payload)
        == word
    ).all()


@given(st.integers(0, 2**32))
def test_erasure_decoding_is_optimal(seed):
    rng = np.random.default_rng(seed)
    code, words = small_code(rng)
    assert len(words) == 2**code.payload_bits
    llr = erased(codeword(code, rng), rng, 0.35)
    fitting = words[(words == (llr < 0))[:, llr != 0].all(axis=1)]
    decoded = code.decode(llr)
    assert decoded is None if len(fitting) > 1 else (decoded == fitting[0]).all()


@given(st.integers(0, 2**32))
def test_guesses_are_distinct_codewords_in_order_of_likelihood(seed):
    rng = np.random.default_rng(seed)
    code, words = small_code(rng)
    llr = ((1 - 2.0 * codeword(code, rng)) * rng.normal(2.5, 2, 13)).astype(np.float32)
    guesses = list(code.guesses(llr, 10))
    costs = [float(guess @ llr.astype(float)) for guess in guesses]
    assert len({guess.tobytes() for guess in guesses} & {word.tobytes() for word in words}) == 10
    assert costs == sorted(costs) and costs[0] == pytest.approx((words @ llr.astype(float)).min())


def peer_decoder(code, iterations):
    options = {"bp_method": "product_sum", "schedule": "parallel", "input_vector_type": "received_vector"}
    return BpDecoder(sparse(code), error_rate=0.1, max_iter=iterations, **options)


def test_peeling_matches_the_ldpc_package_frame_by_frame(code):
    rng, peer, outcomes = np.random.default_rng(1), peer_decoder(code, 100), []
    for _ in range(40):
        word = codeword(code, rng)
        llr = erased(word, rng, 0.055)
        bits = (llr < 0).astype(np.uint8)
        peer.update_channel_probs(np.where(llr == 0, 0.5, 1e-12))
        theirs = (peer.decode(bits.copy()) == word).all()
        outcomes.append(peel(code.systematic.matrix, llr, bits)[0].size == 0)
        assert outcomes[-1] == theirs == (bits == word).all()
    assert 5 < sum(outcomes) < 35


def test_belief_propagation_matches_the_ldpc_package_frame_by_frame(code):
    rng, peer, outcomes = np.random.default_rng(2), peer_decoder(code, 15), []
    peer.update_channel_probs(np.full(code.stored_bits, 0.004))
    matrix = code.systematic.matrix
    for _ in range(40):
        bits = codeword(code, rng) ^ (rng.random(code.stored_bits) < 0.004)
        theirs = peer.decode(bits.copy())
        llr = frozen(to_llr(bits, flip_strength(0.004)))
        outcomes.append(propagate(matrix, llr, np.ones(matrix.check.size), bits, 15)[0])
        assert outcomes[-1] == peer.converge and (bits == theirs).all()
    assert 5 < sum(outcomes) < 35


@pytest.mark.parametrize("flips", [0, 1, 2, 5])
def test_a_few_flips_are_corrected_with_or_without_erasures(code, flips):
    rng = np.random.default_rng(flips)
    for share in (0, 0.01) * 10:
        word = codeword(code, rng)
        llr = to_llr(word, 7.0) * (rng.random(word.size) >= share)
        llr[rng.permutation(word.size)[:flips]] *= -1
        assert (code.decode(llr) == word).all()


def test_peeling_matches_the_published_curve(public_codes):
    """AFF3CT's reference run stopped at about 100 failures a point."""
    code, rng = Ldpc(alist=public_codes / "Peeling_PureIRA_2400_3000.alist"), np.random.default_rng(1)
    for share, published in [(0.14, 0.0015), (0.15, 0.064), (0.16, 0.44), (0.17, 0.83)]:
        word, trials = codeword(code, rng), round(min(20_000, 400 / published))
        reads = (erased(word, rng, share) for _ in range(trials))
        failures = sum(
            peel(code.systematic.matrix, llr, (llr < 0).astype(np.uint8))[0].size > 0 for llr in reads
        )
        assert (
            fisher_exact([[failures, trials - failures], [100, round(100 / published) - 100]]).pvalue > 0.01
        )


@pytest.mark.parametrize(
    ("name", "payload"),
    [("4376.282.4.9598", 4095), ("10GBPS-ETHERNET_1723_2048", 1723), ("WIMAX_480_576", 480)],
)
def test_k_comes_from_the_rank(public_codes, name, payload):
    code, rng = Ldpc(alist=public_codes / f"{name}.alist"), np.random.default_rng(1)
    word = codeword(code, rng)
    assert code.payload_bits == payload and not (sparse(code) @ word % 2).any()
    assert (code.decode(erased(word, rng, 0.03)) == word).all()


@pytest.mark.parametrize(
    "text", [HAMMING, "\ufeff# Hamming\r\n\r\n" + HAMMING.replace("\n", " \r\n"), HAMMING.replace(" 0", "")]
)
def test_an_alist_as_people_save_it(tmp_path, text):
    code = from_alist(tmp_path, text)
    words = [code.encode(np.array(payload, np.uint8)) for payload in itertools.product((0, 1), repeat=4)]
    assert sorted(int(word.sum()) for word in words) == [0, *[3] * 7, *[4] * 7, 7]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "ends before"),
        (HAMMING[:-8], "line 13: the file ends before the columns of row 3"),
        (HAMMING.replace("1 3 0", "1 x 0"), "line 9.*'x'"),
        (HAMMING.replace("1 3 0", "1 9 0"), "line 9.*up to 3"),
        (HAMMING.replace("1 3 0", "1 1 0"), "line 9.*twice"),
        (HAMMING.replace("2 3 6 7", "2 3 5 7"), "line 13.*disagrees"),
        (HAMMING.replace("7 3", "3 7", 1), "line 1.*columns comes first"),
        (HAMMING + "1 2", "line 15.*more after"),
    ],
)
def test_a_malformed_alist_names_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=f"code.alist.*{message}"):
        from_alist(tmp_path, text)


def test_options_that_would_do_nothing_are_refused(code):
    with pytest.raises(ValueError, match="`rate` would do nothing"):
        Ldpc(packed=code.portable()["packed"], rate=0.9)
    with pytest.raises(ValueError, match="damaged"):
        Ldpc(packed=code.portable()["packed"][:-40])
