"""The thesis's test sentences and model, rebuilt from Brown."""

import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import platformdirs

from unerase.text.bits import Ints
from unerase.text.corpora.document import Document, TaggedSentence
from unerase.text.corpora.nltk_corpora import fold_brown_tag, open_corpus
from unerase.text.corpora.prose import detokenize
from unerase.text.errors import reading
from unerase.text.huffman import HuffmanCode
from unerase.text.model.lexicon import Lexicon, count_pairs
from unerase.text.model.model import Model
from unerase.text.model.ngrams import Ngrams
from unerase.text.model.training import build_model
from unerase.text.saving import replacing

NAMES = ("thesis", "thesis-held-out")
# Raise this when the recipe below changes, so that cached models are built again.
_RECIPE = 1
_TESTABLE = re.compile(rb"[A-Za-z0-9.?]+")

# Table 4.1.
_SYMBOL_COUNTS = dict(zip(
    b" !\"$%&'()*+,-./0123456789:;?ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]_`abcdefghijklmnopqrstuvwxyz{}",
    [
        865398, 1597, 1, 579, 147, 166, 28683, 2464, 2495, 173, 1, 58982, 15401, 55578, 236, 4458, 5182, 2621,
        1732, 1452, 2144, 1451, 1065, 1265, 2125, 1987, 5566, 4692, 11385, 6527, 7776, 4080, 3166, 4263, 3444,
        8015, 12543, 3008, 1494, 3252, 7455, 3798, 3267, 5162, 241, 3663, 10322, 15568, 1640, 1055, 6003, 56,
        1610, 122, 2, 1, 2, 1, 17674, 371418, 66277, 139434, 184215, 589980, 106409, 89140, 249219, 333212,
        4748, 29685, 192894, 113186, 332908, 357020, 90770, 4862, 287337, 300431, 423392, 127159, 46206,
        83137, 9379, 80164, 4431, 16, 16,
    ],
    strict=True,
))  # fmt: skip


def thesis_code() -> HuffmanCode:
    """The thesis's own code of 87 symbols.

    >>> "".join(map(str, thesis_code().encode(b"the")))
    '101111110001'
    """
    return HuffmanCode.from_counts(_SYMBOL_COUNTS)


def thesis_sentences(name: str) -> list[bytes]:
    """Sentences of only letters, digits, `.` and `?`: all of Brown's, or those of every tenth document."""
    path = _cached(name, ".json")
    if not path.exists():
        documents = _brown()[:: 10 if name == "thesis-held-out" else 1]
        sentences = [_as_tested(sentence).decode() for document in documents for sentence in document]
        with replacing(path) as scratch:
            scratch.write_text(json.dumps([sentence for sentence in sentences if sentence]))
    return [sentence.encode() for sentence in json.loads(path.read_text())]


def thesis_model(name: str) -> Model:
    """Built on first use and kept in the user's cache folder."""
    path = _cached(name, ".model")
    if not path.exists():
        _build(held_out=name == "thesis-held-out").save(path)
    return Model.load(path)


def _cached(name: str, suffix: str) -> Path:
    folder = platformdirs.user_cache_path("unerase")
    with reading(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{name}-{_RECIPE}-{Model.default().file.digest}{suffix}"


@cache
def _brown() -> list[list[TaggedSentence]]:
    corpus, fold = open_corpus("brown"), cache(fold_brown_tag)
    return [
        [[(word.encode(), fold(tag)) for word, tag in sentence] for sentence in corpus.tagged_sents(file)]
        for file in corpus.fileids()
    ]


def _as_tested(sentence: TaggedSentence) -> bytes:
    """Empty if the thesis would not test this sentence."""
    words = [word for word, _ in sentence]
    if not all(_TESTABLE.fullmatch(word) for word in words):
        return b""
    return b" ".join(word for word in words if word not in {b".", b"?"})


def _build(held_out: bool) -> Model:
    """Word and tag counts include the test sentences unless `held_out`. Longer contexts never do: they
    would be memorised."""
    documents = [document for index, document in enumerate(_brown()) if not held_out or index % 10]
    counted = [sentence for document in documents for sentence in document]
    unseen = counted if held_out else [sentence for sentence in counted if not _as_tested(sentence)]
    default = Model.default()
    lexicon = Lexicon.count([Document(b"", counted)])
    stream = lexicon.number(word for sentence in unseen for word, _ in sentence)
    lexicon = replace(
        lexicon, pairs=_with_pairs_of(default.lexicon, lexicon, count_pairs(stream, lexicon.unknown))
    )
    lines = [detokenize(word.decode() for word, _ in sentence).encode() for sentence in unseen]
    return build_model(
        [Document(b" ".join(line for index, line in enumerate(lines) if index % 1000 >= 40))],
        b" ".join(line for index, line in enumerate(lines) if index % 1000 < 40),
        ["nltk:brown", *default.file.description["sources"]],
        huffman=thesis_code(),
        lexicon=lexicon,
        word_trigram=(default.file["vocabulary"], default.part(Ngrams, "words")),
    )


def _with_pairs_of(other: Lexicon, lexicon: Lexicon, pairs: Ints) -> Ints:
    """`pairs`, plus those of `other` whose words are both in `lexicon`."""
    borrowed = other.pairs.copy()
    borrowed[1:3] = lexicon.number(other.words)[other.pairs[1:3]]
    both = np.concatenate([pairs, borrowed[:, (borrowed[1:3] < lexicon.unknown).all(axis=0)]], axis=1)
    shape = (int(both[0].max()) + 1, lexicon.unknown, lexicon.unknown)
    keys, inverse = np.unique(np.ravel_multi_index(tuple(both[:3]), shape), return_inverse=True)
    return np.array([*np.unravel_index(keys, shape), np.bincount(inverse, both[3])], np.int32)
