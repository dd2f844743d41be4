"""Each search against brute force."""

import itertools
import math

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from hypothesis import given
from hypothesis import strategies as st

from unerase.text.bits import ERASED, frozen, to_llr
from unerase.text.huffman import HuffmanCode
from unerase.text.model.predictor import trace
from unerase.text.search import (
    Candidates,
    TagModel,
    Trellis,
    best_path,
    bigram,
    build_lattice,
    candidate_posteriors,
    dictionary,
    find_candidates,
    label_weights,
    posteriors,
    read_lattice,
    tag_model,
    tag_slots,
    tag_trellis,
    word_trellis,
)
from unerase.text.sector import SectorFormat
from unerase.text.tokens import find_boundaries

seeds = st.integers(0, 2**32)


def erased(bits, rng, share):
    return frozen(to_llr(np.where(rng.random(bits.size) < share, ERASED, bits).astype(np.uint8)))


def candidates(model, text, llr, flips=0, most=10**5):
    tokens = find_boundaries(model.huffman, text).tokens
    return find_candidates(model.derive(dictionary), tokens, llr, llr, flips, most)


def choices(found):
    return itertools.product(*(range(first, end) for first, end in itertools.pairwise(found.first)))


@given(seeds)
def test_viterbi_and_forward_backward_on_random_graphs(seed):
    rng = np.random.default_rng(seed)
    edges = [
        (rng.integers(node), node, rng.integers(5)) for node in range(1, 7) for _ in range(rng.integers(1, 4))
    ]
    source, target, label = np.array(edges, np.int32).T.copy()
    weight, label_weight = (
        rng.random(len(edges)).astype(np.float32),
        rng.random(5) * 10.0 ** rng.integers(-40, 40, 5),
    )
    trellis = Trellis(target.searchsorted(np.arange(8)).astype(np.int32), source, label, weight)

    def paths(node):
        if node == 0:
            return [[]]
        return [[*path, edge] for edge in np.flatnonzero(target == node) for path in paths(source[edge])]

    worth = [math.prod(float(weight[edge]) * label_weight[label[edge]] for edge in path) for path in paths(6)]
    expected = sum(
        value * np.bincount(label[path], minlength=5) for value, path in zip(worth, paths(6), strict=True)
    )
    assert posteriors(trellis, label_weight)[0] == pytest.approx(expected / sum(worth), abs=1e-9)
    assert best_path(trellis, label_weight).tolist() == label[paths(6)[np.argmax(worth)]].tolist()


def test_no_path_gives_no_labels():
    one = np.zeros(1, np.int32)
    trellis = Trellis(np.array([0, 0, 1], np.int32), one, one, np.ones(1, np.float32))
    assert best_path(trellis, np.zeros(1)).size == 0
    assert posteriors(trellis, np.zeros(1))[0].tolist() == [0]


@given(seeds, st.sampled_from([b"the", b"was", b"river", b"I", b"Congressional", b"responsibilities"]))
def test_candidates_are_the_fillings_that_spell_a_word(model, seed, word):
    rng, bits = np.random.default_rng(seed), model.huffman.encode(word)
    holes = rng.permutation(bits.size)[:10]
    llr = to_llr(bits)
    llr[holes] = 0
    expected = set()
    for filling in itertools.product((0, 1), repeat=holes.size):
        bits[holes] = filling
        spelled = model.huffman.decode(bits)
        if spelled in model.lexicon.numbers and model.huffman.lengths(spelled).sum() == bits.size:
            expected.add(model.lexicon.numbers[spelled])
    assert candidates(model, word, frozen(llr)).word.tolist() == [*sorted(expected), model.lexicon.unknown]


@pytest.mark.parametrize("word", [b"form", b"there", b"responsibilities"])
def test_candidates_within_two_flips_have_the_channels_likelihood(model, word):
    bits = model.huffman.encode(word)
    found = candidates(model, word, frozen(to_llr(bits, math.log(9))), flips=2)
    expected = {}
    for number, other in enumerate(model.lexicon.words):
        if abs(len(other) - len(word)) < 5 and (code := model.huffman.encode(other)).size == bits.size:
            flips = np.count_nonzero(code != bits)
            expected |= {number: 0.2**flips * 1.8 ** (bits.size - flips)} if flips <= 2 else {}
    assert dict(zip(found.word[:-1], found.likelihood[:-1], strict=True)) == pytest.approx(expected, rel=1e-4)


@given(seeds)
def test_the_word_trellis_is_the_bigram(model, seed):
    text = b"it was a long day"
    found = candidates(
        model, text, erased(model.huffman.encode(text), np.random.default_rng(seed), 0.5), most=3
    )
    pairs = model.derive(bigram)
    counted = model.lexicon.pairs[:, model.lexicon.pairs[0] == 1]
    near = counted[:, np.isin(counted[1], found.word) & np.isin(counted[2], found.word)]
    counts = {(first, second): count for _, first, second, count in near.T.tolist()}
    expected = np.zeros(found.word.size)
    for choice in map(list, choices(found)):
        words = found.word[choice].tolist()
        worth = pairs.unigram[words[0]] * found.likelihood[choice].prod()
        for first, second in itertools.pairwise(words):
            seen = max(counts.get((first, second), 0) - 0.8, 0)
            worth *= seen * pairs.per_count[first] + pairs.rest[first] * pairs.novelty[second]
        expected[choice] += worth
    actual = posteriors(word_trellis(pairs, found), label_weights(found.likelihood))[0]
    assert actual[:-1] == pytest.approx(5 * expected / expected.sum(), abs=1e-5)


@given(seeds, st.sampled_from([1, 2]))
def test_the_tag_trellis_is_the_hidden_markov_model(model, seed, order):
    text = b"the old man can"
    found = candidates(
        model, text, erased(model.huffman.encode(text), np.random.default_rng(seed), 0.4), most=1
    )
    tags = model.derive(tag_model)
    start = tags.transition.shape[3]
    options = [
        [(c, e) for c in range(first, end) for e in range(*tags.first_entry[found.word[c] :][:2])]
        for first, end in itertools.pairwise(found.first)
    ]
    expected, by_tags = np.zeros(found.word.size), {}
    for choice in itertools.product(*options):
        chosen, entries = map(list, zip(*choice, strict=True))
        path = [start, start, *tags.tag[entries]]
        worth = found.likelihood[chosen].prod() * tags.emission[entries].prod()
        worth *= tags.transition[order - 1, path[:-2], path[1:-1], path[2:]].astype(float).prod()
        expected[chosen] += worth
        by_tags[tuple(path[2:])] = by_tags.get(tuple(path[2:]), 0) + worth
    assert candidate_posteriors(tags, found, order) == pytest.approx(4 * expected / expected.sum(), abs=1e-6)
    slots = tag_slots(tags, found, False, True)
    best = best_path(tag_trellis(tags, slots, order), slots.weight)[:-1]
    assert tuple(slots.tag[best]) == max(by_tags, key=by_tags.get)


def test_a_long_chain_agrees_with_hmmlearn():
    rng, states, symbols, length = np.random.default_rng(1), 5, 7, 3000
    transition = rng.dirichlet(np.ones(states), states + 1).astype(np.float32)
    peer = CategoricalHMM(states, n_features=symbols)
    peer.startprob_, peer.transmat_ = transition[-1].astype(float), transition[:-1].astype(float)
    peer.emissionprob_ = rng.dirichlet(np.ones(symbols), states)
    seen = rng.integers(symbols, size=length, dtype=np.int32)
    tags = TagModel(
        np.arange(symbols + 1, dtype=np.int32) * states,
        np.tile(np.arange(states, dtype=np.int32), symbols),
        peer.emissionprob_.T.ravel(),
        np.ones(symbols),
        np.tile(transition, (2, states + 1, 1, 1)),
    )
    slots = tag_slots(
        tags, Candidates(np.arange(length + 1, dtype=np.int32), seen, np.ones(length)), False, True
    )
    trellis = tag_trellis(tags, slots, 1)
    path = slots.tag[best_path(trellis, slots.weight)[:-1]]
    # Long chains have ties, so compare the paths' worth.
    worth = np.log(transition[[states, *path[:-1]], path] * peer.emissionprob_[path, seen]).sum()
    assert worth == pytest.approx(peer.decode(seen[:, None])[0], abs=1e-6)
    assert np.allclose(posteriors(trellis, slots.weight)[0][:-1], peer.predict_proba(seen[:, None]).ravel())


def enumerate_posterior(predictor, code, sector, llr, holes, bits):
    """Try every value of the bits at `holes`."""
    odds, best = np.zeros((holes.size, 2)), (0, None)
    for filling in itertools.product((0, 1), repeat=holes.size):
        bits[holes] = filling
        length = sector.text_length(bits)
        text = code.decode(sector.text_bits(bits))
        if length is None or code.lengths(text).sum() != length or bits[length : sector.capacity].any():
            continue
        worth = trace(predictor, np.frombuffer(text, np.uint8))[0].prod() * np.exp(-llr[holes] @ filling)
        worth *= 1 if sector.capacity - length < 31 else 1e-3
        odds[np.arange(holes.size), filling] += worth
        best = max(best, (worth, text))
    return odds[:, 1] / odds.sum(axis=1), best[1]


@given(seeds, st.sampled_from(["quick", "letters", "full"]), st.booleans(), st.booleans())
def test_an_unpruned_lattice_gives_exact_posteriors(model, seed, depth, soft, framed):
    rng = np.random.default_rng(seed)
    text = [b"we saw it.\n", "he’s in".encode(), b"of the 12"][seed % 3]
    bits = model.huffman.encode(text)
    sector = SectorFormat(128) if framed else SectorFormat(bits.size, bare=True)
    bits = sector.frame(bits)
    holes = rng.permutation(sector.crc_start)[:9]
    llr = to_llr(bits)
    llr[holes] = rng.normal(0, 2, holes.size) if soft else 0
    predictor = model.predictor(depth)
    lattice = build_lattice(predictor, model.huffman, sector, llr, width=600, beam=1e-100)
    reading = read_lattice(lattice, model.huffman, sector, llr, limit=50)
    ones, best = enumerate_posterior(predictor, model.huffman, sector, llr, holes, bits)
    assert 1 / (1 + np.exp(reading.llr[holes].astype(float))) == pytest.approx(ones, abs=1e-4)
    assert model.huffman.decode(sector.text_bits(reading.bits)) == best


@given(seeds, st.integers(1, 4))
def test_even_the_narrowest_search_spells_text_that_fits_the_read(model, seed, width):
    rng, sector = np.random.default_rng(seed), SectorFormat(600)
    code = model.huffman if seed % 2 else HuffmanCode.from_counts(dict.fromkeys(range(256), 1))
    llr = erased(sector.frame(code.encode(rng.bytes(25))), rng, rng.random())
    reading = read_lattice(
        build_lattice(model.predictor(), code, sector, llr, width=width, beam=0.1), code, sector, llr
    )
    assert ((reading.bits == 1) == (llr < 0))[llr != 0].all()
    assert np.isfinite(reading.llr).all()


def test_confidences_are_calibrated_to_a_factor_of_two(model, sample):
    rng, sector = np.random.default_rng(1), SectorFormat(4096)
    claimed, right = [], []
    for text in sector.cut(model.huffman, [sample]):
        bits = sector.frame(model.huffman.encode(text))
        llr = erased(bits, rng, 0.42)
        lattice = build_lattice(model.predictor(), model.huffman, sector, llr, width=128, beam=1e-6)
        posterior = read_lattice(lattice, model.huffman, sector, llr).llr[: sector.crc_start]
        claimed += (1 / (1 + np.exp(-np.abs(posterior)))).tolist()
        right += ((posterior < 0) == bits[: sector.crc_start]).tolist()
    claimed, right = np.array(claimed), np.array(right)
    for low, high in [(0.5, 0.8), (0.8, 0.95), (0.95, 0.999), (0.999, 1)]:
        chosen = (low < claimed) & (claimed <= high)
        assert 1 - right[chosen].mean() < 2 * (1 - claimed[chosen].mean()) + 1e-3
