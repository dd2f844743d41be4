"""The decoders of the companion papers. Sentences in this file are model-written."""

import io
import itertools
import json
from collections import Counter
from typing import ClassVar

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, mannwhitneyu

from unerase import ERASED, Decoder, Read, Registry, Repair, Scenario, flip_strength, repair_by, run, to_llr
from unerase.decoders.correlation import Correlation
from unerase.decoders.ensemble import Average, Vote
from unerase.decoders.interpolated import Interpolated
from unerase.decoders.noisy_channel import NoisyChannel
from unerase.plugins import PluginError
from unerase.simulator.files.commands import damage, decode, encode
from unerase.simulator.recovery.doubts import DOUBTFUL, doubt_of, doubtful_words
from unerase.text.bits import frozen
from unerase.text.corpora.document import Document
from unerase.text.corpora.sources import read_documents
from unerase.text.model.training import build_model, train
from unerase.text.search import bigram, fit_interpolation, over_bits
from unerase.text.sector import SectorFormat
from unerase.text.tokens import find_boundaries, tokenize

REGISTRY = Registry.discover()


def read_of(model, text, erased=0.0, flipped=0.0, seed=0, believed=None):
    """A read with boundaries, in which only words are damaged."""
    stored, boundaries = model.huffman.encode(text), find_boundaries(model.huffman, text)
    rng = np.random.default_rng(seed)
    llr = to_llr(stored ^ (rng.random(stored.size) < flipped), flip_strength(believed or flipped))
    llr *= rng.random(stored.size) >= erased
    in_word = over_bits(boundaries.words, np.ones(len(boundaries.words)), stored.size)
    llr = frozen(np.where(in_word, llr, to_llr(stored)))
    return Read(llr, llr, model, SectorFormat(stored.size, bare=True), boundaries, {}, checked=False)


def without_word(model, text, place):
    read = read_of(model, text)
    llr = read.llr.copy()
    llr[slice(*read.tokens[place])] = 0
    return read._replace(llr=frozen(llr), raw=frozen(llr))


def repaired(decoder, read):
    return repair_by(REGISTRY.create("decoder", decoder), read._replace(notes={}))


def text_of(decoder, read):
    return read.model.huffman.decode(repaired(decoder, read).bits)


def worst_by_word(read, of_bit):
    return np.array([of_bit[start:end].max() for start, end in read.boundaries.words])


def wrong_words(decoder, read, text):
    return worst_by_word(read, repaired(decoder, read).bits != read.model.huffman.encode(text))


def assert_beats(wrong, rival):
    """The sign test, over stretches of 150 words because errors clump."""
    lead = np.add.reduceat(rival.astype(int) - wrong, np.arange(0, wrong.size, 150))
    assert binomtest((lead > 0).sum(), (lead != 0).sum(), alternative="greater").pvalue < 0.01


def model_of(text):
    return build_model([Document(text * 40)], text * 5, [])


@pytest.fixture(scope="module")
def prose(brown):
    return b"\n".join(document.text[:4000] for document in read_documents(f"{brown}/c")[::20])


def test_noisy_channel_removes_most_flips_and_spares_good_words(model, prose):
    read = read_of(model, prose, flipped=0.01)
    hit, left = wrong_words("none", read, prose), wrong_words("noisy-channel", read, prose)
    assert left.sum() < 0.3 * hit.sum()
    assert left[~hit].mean() < 0.01


def test_noisy_channel_corrects_flips_that_made_another_real_word(model, prose):
    read = read_of(model, prose, flipped=0.02)
    as_read = repaired("none", read).bits
    real = [model.huffman.decode(as_read[start:end]) for start, end in read.boundaries.words]
    whole = [model.huffman.lengths(word).sum() for word in real] == np.diff(read.boundaries.words).ravel()
    disguised = whole & wrong_words("none", read, prose) & [word in model.lexicon.numbers for word in real]
    assert disguised.sum() > 50
    assert wrong_words("noisy-channel", read, prose)[disguised].mean() < 0.3


def test_noisy_channel_leaves_names_that_it_has_never_seen(model):
    text = b"The letter from Tarnovik reached Brindlewood and Okonkwo in the spring."
    assert b"Tarnovik" not in model.lexicon.numbers
    assert text_of("noisy-channel", read_of(model, text, believed=0.01)) == text


def test_flips_limits_how_far_a_word_may_be_from_the_read(model):
    text = b"the federal government is"
    read = read_of(model, text, believed=0.01)
    llr = read.llr.copy()
    llr[read.tokens[2, 0] + np.array([3, 20])] *= -1
    read = read._replace(llr=frozen(llr), raw=frozen(llr))
    assert text_of(NoisyChannel(flips=2), read) == text
    assert text_of(NoisyChannel(flips=1), read) != text


def test_noisy_channel_probabilities_equal_enumeration(model):
    read = read_of(model, b"it was the best", flipped=0.05, seed=3)
    found, pairs = read.candidates(flips=2, most=4), model.derive(bigram)
    expected = np.zeros(found.word.size)
    for path in itertools.product(*itertools.starmap(range, itertools.pairwise(found.first))):
        words = found.word[list(path)].tolist()
        steps = [bigram_probability(model, pairs, *pair) for pair in itertools.pairwise(words)]
        expected[list(path)] += pairs.unigram[words[0]] * np.prod(steps) * found.likelihood[list(path)].prod()
    assert np.diff(found.first).min() > 2
    expected *= 4 / expected.sum()
    assert NoisyChannel().weigh(read, found) == pytest.approx(expected, rel=1e-4)
    assert Interpolated(weight=1.0).weigh(read, found) == pytest.approx(expected, rel=1e-4)


def bigram_probability(model, pairs, first, second):
    """Absolute discounting by 0.8, from the raw counts."""
    distance, _, after, count = model.lexicon.pairs[:, model.lexicon.pairs[1] == first]
    seen = count[(distance == 1) & (after == second)].sum()
    return max(seen - 0.8, 0) * pairs.per_count[first] + pairs.rest[first] * pairs.novelty[second]


@pytest.mark.parametrize(
    ("first", "second", "place"),
    [(b"red a b c pat", b"blue a b c tap", 4), (b"pat a b c red", b"tap a b c blue", 0)],
    ids=["before", "after"],
)
def test_correlation_looks_exactly_four_places(first, second, place):
    small = model_of(b"%s . . . . %s . . . . " % (first, second))
    reads = [without_word(small, text, place) for text in (first, second)]
    assert [text_of(Correlation(), read) for read in reads] == [first, second]
    assert len({text_of(Correlation(reach=3), read).split()[place] for read in reads}) == 1


def test_correlation_spells_words_outside_the_dictionary(model, prose):
    read = read_of(model, prose, erased=0.1)
    tokens = np.array([token in model.lexicon.numbers for token in tokenize(prose)])
    new = ~tokens[np.isin(read.tokens[:, 0], read.boundaries.words[:, 0])]
    assert wrong_words(Correlation(spell=False), read, prose)[new].mean() > 0.9
    assert wrong_words(Correlation(), read, prose)[new].mean() < 0.4


@pytest.mark.parametrize("decoder", ["correlation", Correlation(spell=False), "interpolated"], ids=str)
def test_context_beats_word_counts(model, prose, decoder):
    read = read_of(model, prose, erased=0.3)
    assert_beats(wrong_words(decoder, read, prose), wrong_words("word-count", read, prose))


def test_interpolation_weight_follows_the_text():
    """The bigram wins where word pairs recur, and the tags where only they carry over."""
    rng = np.random.default_rng(0)
    names = [bytes(letters) for letters in itertools.permutations(b"aeiou")]

    def fitted(counted, held_out, tags):
        sentences = [list(zip(words, tags, strict=True)) for words in counted]
        text, tuning = (b" ".join(itertools.chain(*lines)) for lines in (counted, held_out))
        trained = build_model([Document(text, sentences)], tuning, [])
        assert trained.file.description["interpolation"] == fit_interpolation(trained, tuning)
        return trained.file.description["interpolation"]

    phrases = [names[at : at + 2] for at in rng.integers(60, size=4000) * 2]
    assert fitted(phrases[:2000], phrases[2000:], "NN") > 0.6
    fresh = [(names[first], names[60 + second]) for first, second in rng.integers(60, size=(2000, 2))]
    assert fitted(list(zip(names[:60], names[60:], strict=True)) * 30, fresh, "NV") < 0.4


def test_interpolated_takes_the_models_weight_unless_given_one(model, sample):
    read, weight = read_of(model, sample[:2000], erased=0.3), model.file.description["interpolation"]
    llr = repaired(Interpolated(), read).llr
    assert 0 < weight < 1
    assert np.array_equal(llr, repaired(Interpolated(weight=weight), read).llr)
    assert not np.array_equal(llr, repaired(Interpolated(weight=weight / 2), read).llr)


class Says(Decoder):
    """A third party's decoder, which always gives one text."""

    needs_boundaries: ClassVar[bool] = True
    text: bytes
    strength: float | None = None

    def decode(self, read):
        bits = read.model.huffman.encode(self.text)
        return Repair(bits, None if self.strength is None else to_llr(bits, self.strength))


def test_vote_follows_the_majority_and_average_the_confident(model):
    members = [Says(text=b"a pat", strength=9.0), *[Says(text=b"a tap", strength=0.1)] * 2]
    read = without_word(model, b"a pat", 1)
    assert text_of(Vote(members=members), read) == b"a tap"
    assert text_of(Average(members=members), read) == b"a pat"


def test_a_tied_vote_goes_to_the_confident_and_takes_a_whole_word(model):
    members = [
        Says(text=b"a tap", strength=1.0),
        Says(text=b"a pat", strength=4.0),
        Says(text=b"a apt", strength=1.0),
    ]
    assert text_of(Vote(members=members), without_word(model, b"a pat", 1)) == b"a pat"


@pytest.mark.parametrize("ensemble", [Vote, Average])
def test_members_that_leave_a_word_erased_do_not_outvote_one_that_fills_it(model, ensemble):
    members = ["none", "none", Says(text=b"a pat")]
    assert text_of(ensemble(members=members), without_word(model, b"a pat", 1)) == b"a pat"


def test_average_pools_probabilities_not_llrs(model):
    members = [Says(text=b"a pat", strength=float(np.log(odds))) for odds in (99, 1.5)]
    llr = repaired(Average(members=members), without_word(model, b"a pat", 1)).llr
    assert 1 / (1 + np.exp(-abs(llr[-1]))) == pytest.approx((0.99 + 0.6) / 2)


def test_average_is_no_worse_than_its_best_member(model, prose):
    read = read_of(model, prose, erased=0.3)
    best = min(wrong_words(member, read, prose).sum() for member in Average().members)
    assert wrong_words("average", read, prose).sum() <= best


def test_ensemble_needs_boundaries_only_if_a_member_does(model, sample):
    blind = Average(members=[{"name": "ngram", "effort": 1}, {"name": "ngram", "effort": 2}])
    assert Average().wants_boundaries() and not blind.wants_boundaries()
    read = read_of(model, sample[:900], erased=0.3)
    repair = repaired(blind, read._replace(boundaries=None))
    wrong = worst_by_word(read, repair.bits != model.huffman.encode(sample[:900]))
    doubt = worst_by_word(read, repair.doubt)
    assert 0 < wrong.mean() < 0.2
    assert doubt[wrong].mean() > 3 * doubt[~wrong].mean()


def test_members_keep_their_own_notes_and_may_try_harder(model):
    seen = []

    class Counting(Decoder):
        eager: bool

        def decode(self, read):
            read.notes["calls"] = read.notes.get("calls", 0) + 1
            seen.append(read.notes["calls"])
            return Repair(np.full(read.llr.size, ERASED), can_try_harder=self.eager)

    ensemble, read = Vote(members=[Counting(eager=False), Counting(eager=True)]), read_of(model, b"a pat")
    assert all(repair_by(ensemble, read).can_try_harder for _ in range(2))
    assert seen == [1, 1, 2, 2]


def test_a_broken_member_is_named(model):
    with pytest.raises(PluginError, match=r"member 'says'.*wrong shape"):
        repaired(Vote(members=["none", Says(text=b"too long by far")]), read_of(model, b"a pat"))


def test_a_scenario_finds_members_in_plugin_files(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import unerase\n"
        "class Zeros(unerase.Decoder):\n"
        "    def decode(self, read): return (read.raw < 0).astype('uint8')\n"
        "@unerase.hookimpl\n"
        "def unerase_decoders(): return [Zeros]\n"
    )
    (tmp_path / "s.toml").write_text(
        'decoders = ["zeros", { name = "vote", members = ["zeros", "hmm2", "correlation"] }]\n'
        "stop.trials = 5\n"
    )
    results = run(Scenario.load(tmp_path / "s.toml", plugins=[tmp_path / "mine.py"]), workers=1)
    assert [row["failures"] for row in results] == [5, 0]


@pytest.mark.parametrize("decoder", ["vote", "average", "correlation", "noisy-channel", "interpolated"])
def test_doubt_ranks_wrong_words_above_right_ones(model, prose, decoder):
    read = read_of(model, prose, erased=0.3)
    wrong, doubt = wrong_words(decoder, read, prose), worst_by_word(read, repaired(decoder, read).doubt)
    assert mannwhitneyu(doubt[wrong], doubt[~wrong]).statistic / wrong.sum() / (~wrong).sum() > 0.92
    assert wrong[doubt >= DOUBTFUL].mean() > 0.35 and (doubt[wrong] >= DOUBTFUL).mean() > 0.6
    assert doubt.mean() == pytest.approx(wrong.mean(), rel=0.4)


@pytest.mark.parametrize("from_llr", [False, True])
def test_only_the_guessed_word_is_marked(model, from_llr):
    text = b"They went to London that year."
    repair = repaired("average", without_word(model, text, 3))
    guess = model.huffman.decode(repair.bits)
    doubt = doubt_of(repair._replace(doubt=None) if from_llr else repair)
    marked = doubtful_words(guess, [0, *np.cumsum(model.huffman.lengths(guess))], doubt)
    assert [guess[start:end] for start, end in marked] == [guess.split()[3]]


@given(st.binary(min_size=1, max_size=60), st.sampled_from([0, 0.3, 1]), st.sampled_from([0, 0.02, 0.4]))
def test_any_bytes_under_any_damage_keep_certain_bits_and_give_probabilities(model, text, erased, flipped):
    read = read_of(model, text, erased, flipped)
    certain = np.abs(read.raw) > 32
    for decoder in (*Average().members, Vote(), Average()):
        repair = repaired(decoder, read)
        assert np.array_equal(repair.bits[certain], read.raw[certain] < 0)
        assert ((repair.doubt > -1e-6) & (repair.doubt <= 1)).all()
    unaided = repaired(Average().without_boundaries(), read._replace(boundaries=None))
    assert np.array_equal(unaided.bits[certain], read.raw[certain] < 0)


@pytest.mark.parametrize("decoder", ["noisy-channel", "average"])
def test_decode_runs_them_on_a_real_image(tmp_path, sample, decoder):
    """An image has no boundaries, and its delimiters are damaged too."""
    encode(io.BytesIO(sample[:20_000]), tmp_path / "image", ecc="none")
    damage(tmp_path / "image", tmp_path / "worn", {"name": "flip", "flip_percent": 1})
    lost = {}
    for name in ("none", decoder):
        out, report = tmp_path / "out", tmp_path / "report"
        decode(tmp_path / "worn", out, decoder=name, flip_rate=0.01, report=report, workers=1)
        lost[name] = (Counter(sample[:20_000].split()) - Counter(out.read_bytes().split())).total()
    assert lost[decoder] < 0.1 * lost["none"]
    assert any(json.loads(line)["doubtful"] for line in report.read_text().splitlines())


def test_every_decoder_is_in_the_scenario_of_that_name():
    built_in = {entry.plugin.name for entry in REGISTRY.of_kind("decoder") if entry.origin == "built-in"}
    assert {decoder.name for decoder in Scenario.load("every-decoder").points[0].setup.decoders} == built_in


def test_a_hindi_model_repairs_held_out_hindi(indian):
    (corpus,) = read_documents(f"{indian}/hindi")
    cut = corpus.text.index(b" ", len(corpus.text) * 9 // 10)
    hindi = train([Document(corpus.text[:cut], corpus.sentences[: len(corpus.sentences) * 8 // 10])]).model
    read = read_of(hindi, corpus.text[cut:], erased=0.1)
    untouched = wrong_words("none", read, corpus.text[cut:])
    for decoder in ("hmm2", "ngram"):
        assert wrong_words(decoder, read, corpus.text[cut:]).mean() < untouched.mean() / 2
