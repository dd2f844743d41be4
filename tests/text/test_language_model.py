import io
import json
import re
import textwrap
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from unerase.text.corpora.document import Document
from unerase.text.corpora.sources import read_documents
from unerase.text.errors import InputError
from unerase.text.model.automaton import link
from unerase.text.model.mixing import with_guess
from unerase.text.model.model import Model
from unerase.text.model.named import train_model
from unerase.text.model.ngrams import Ngrams
from unerase.text.model.predictor import byte_predictor, trace
from unerase.text.model.training import train

STORED = Path(__file__).parents[1] / "stored"
ORDINARY = [byte for byte in range(256) if byte not in b" \n\r\t\xe2\"'"]


def next_byte(predictor, context, byte):
    return trace(predictor, np.frombuffer(context + bytes([byte]), np.uint8))[0][-1]


def kneser_ney(text, order, context, byte):
    """The textbook recursion, with dictionaries."""
    length = len(context) + 1
    if length == order:
        counts = Counter(text[at : at + length] for at in range(len(text) - length + 1))
    else:
        counts = Counter(
            gram[1:] for gram in {text[at : at + length + 1] for at in range(len(text) - length)}
        )
    n = [1 + sum(count == k for count in counts.values()) for k in range(5)]
    ratio = n[1] / (n[1] + 2 * n[2])
    discount = [0, *(min(max(k - (k + 1) * ratio * n[k + 1] / n[k], 0.3), k - 0.05) for k in (1, 2, 3))]
    shorter = kneser_ney(text, order, context[1:], byte) if context else 1 / 256
    after = {gram[-1]: count for gram, count in counts.items() if gram[:-1] == context}
    if not after:
        return shorter
    own = after.get(byte, 0) - discount[min(after.get(byte, 0), 3)]
    return (own + shorter * sum(discount[min(count, 3)] for count in after.values())) / sum(after.values())


def test_the_automaton_is_kneser_ney_to_within_its_rounding(sample):
    text = re.sub(rb"[^a-z]+", b"_", sample[:4000].lower())
    letters = link(Ngrams.estimate(np.frombuffer(text, np.uint8), 3, 10**6), np.arange(256, dtype=np.uint8))
    for context in (b"th", b"e_", b"zq", b"in"):
        for byte in b"egz_7":
            expected = kneser_ney(text, 3, context, byte)
            assert next_byte(byte_predictor(letters), context, byte) == pytest.approx(expected, rel=0.2)


@pytest.mark.parametrize("context", [b"It was the", b"It was the qu", b"He said so. Th", b"zxq", b"in 19"])
@pytest.mark.parametrize("depth", ["quick", "letters", "full"])
def test_probabilities_add_up_to_one(model, depth, context):
    predictor = model.predictor(depth)
    layout = predictor.layout._replace(weight=np.ones_like(predictor.layout.weight))
    total = sum(next_byte(predictor._replace(layout=layout), context, byte) for byte in [*ORDINARY, *b" \"'"])
    assert total == pytest.approx(1, abs=2e-3)


def test_each_depth_knows_more_than_the_last(model, sample):
    text = np.frombuffer(sample, np.uint8)
    quick, letters, full = (
        -np.log2(trace(model.predictor(depth), text)[0]).mean() for depth in ("quick", "letters", "full")
    )
    assert full < letters < quick < model.huffman.lengths(sample).mean() / 1.8


def test_layout_and_typography_cost_little(model, sample):
    plain = sample[:20000].decode()
    wrapped = "\n".join(
        textwrap.fill(line, 70, initial_indent="\t", subsequent_indent="    ") for line in plain.split("\n")
    )
    curly = re.sub(r'(^|\s)"', r"\1“", plain).replace('"', "”").replace("'", "’")
    for text in (wrapped.replace("\n", "\r\n"), curly):
        assert model.cost(text.encode()) < 1.13 * model.cost(plain.encode())


def test_every_byte_is_possible(model):
    assert np.isfinite(model.cost(np.random.default_rng(1).bytes(5000)))


def test_a_guess_teaches_repeats_but_does_not_vouch_for_itself(model):
    def cost_of(text):
        predictor = with_guess(model.predictor(), text, np.arange(len(text) + 1, dtype=np.int32))
        return -np.log2(trace(predictor, np.frombuffer(text, np.uint8))[0]).sum()

    once, twice = b"Then Xqzvyk left", b"Then Xqzvyk left, and Xqzvyk"
    assert cost_of(once) == pytest.approx(model.cost(once))
    assert cost_of(twice) < model.cost(twice) - 40


def test_a_file_teaches_its_jargon(model):
    lines = [f"{n} zq_flush[{n % 7}] vdev=kx{n % 3} rc=OK\n".encode() * 5 for n in range(60)]
    assert model.familiar_with(lines[:50]).cost(lines[55]) < model.cost(lines[55]) / 3


def test_training_reports_on_text_that_it_did_not_count(sample):
    noise = bytes(np.random.default_rng(1).integers(ord("a"), ord("z") + 1, 2600, dtype=np.uint8))
    assert train([Document(sample)]).model_bits_per_character < 3
    assert train([Document(sample[:48000] + noise)]).model_bits_per_character > np.log2(26)


def test_a_model_is_saved_and_repeatable(tmp_path, sample):
    (tmp_path / "a.txt").write_bytes(sample[:9000])
    trained = train_model(tmp_path / "a.txt", tmp_path / "a.model")
    assert Model.load(tmp_path / "a.model").cost(b"the river") == trained.model.cost(b"the river")
    assert train_model(tmp_path / "a.txt").model.file.content == trained.model.file.content
    with pytest.raises(InputError, match="is not a model"):
        train_model(tmp_path / "a.txt", tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_bytes() == sample[:9000]


@pytest.mark.parametrize(
    "text",
    [
        b"a" * 3000,
        b"1 2 3 " * 500,
        np.random.default_rng(1).bytes(3000),
        "天地玄黄，宇宙洪荒。".encode() * 200,
    ],
)
def test_odd_texts_train(text):
    assert np.isfinite(train([Document(text)]).model.cost(b"Any text. " + text[:50]))


@pytest.mark.parametrize(("text", "message"), [(b"short", "5 bytes"), (b" \n" * 3000, "white space")])
def test_too_little_text_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        train([Document(text)])


def test_tags_come_from_a_tagged_corpus(indian):
    trained = train(read_documents(f"{indian}/hindi"))
    assert trained.tagged and "NN" in trained.model.lexicon.tags
    assert trained.model_bits_per_character < trained.huffman_bits_per_character / 2


def test_a_stored_model_of_format_1_still_opens():
    model = Model.load(STORED / "format-1.model")
    assert model.huffman.decode(model.huffman.encode(b"flour")) == b"flour"
    assert model.lexicon.words[0] == b"the"
    assert model.cost(b"the water came in") == pytest.approx(
        json.loads((STORED / "format-1.json").read_text())["cost"]
    )


def test_a_damaged_or_newer_model_says_so(tmp_path):
    content = (STORED / "format-1.model").read_bytes()
    newer = io.BytesIO()
    with zipfile.ZipFile(newer, "w") as archive:
        archive.writestr("model.json", '{"format": 2}')
    hollow = io.BytesIO()
    with zipfile.ZipFile(hollow, "w") as archive:
        archive.writestr("model.json", '{"format": 1}')
    middle = len(content) // 2
    cases = {
        "damaged": [
            content[:middle],
            content[:middle] + bytes(20) + content[middle + 20 :],
            b"",
            b"text",
            hollow.getvalue(),
        ],
        "version 2.*Upgrade": [newer.getvalue()],
    }
    for message, files in cases.items():
        for bad in files:
            (tmp_path / "bad.model").write_bytes(bad)
            with pytest.raises(InputError, match=f"bad.model.*{message}"):
                Model.load(tmp_path / "bad.model")
