"""Making a model from documents."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Bytes
from unerase.text.corpora.document import Document
from unerase.text.errors import InputError
from unerase.text.huffman import HuffmanCode
from unerase.text.model.file import ModelFile
from unerase.text.model.layout import flatten
from unerase.text.model.lexicon import Lexicon
from unerase.text.model.mixing import fit_weights, with_guess
from unerase.text.model.model import Model
from unerase.text.model.ngrams import Ngrams
from unerase.text.model.predictor import BUCKETS, SECTOR_STAGE, STAGES, WORD_STAGE
from unerase.text.model.word_speller import count_words
from unerase.text.search import fit_interpolation

SMALLEST_TRAINING_TEXT = 2000
LARGEST_TRAINING_TEXT = 128 * 2**20
DEFAULT_ORDER = 8
_MOST_NGRAMS = 3_000_000
_QUICK_ORDER = 5
_MOST_QUICK_NGRAMS = 120_000
_PASSAGE_BYTES = 900
_MOST_TUNING_PASSAGES = 400
_MOST_HELD_OUT_BYTES = 300_000


@dataclass(frozen=True)
class Trained:
    """A model, and what it and its Huffman code spend on text that neither has seen."""

    model: Model
    tagged: bool
    held_out_characters: int
    model_bits_per_character: float
    huffman_bits_per_character: float


def train(
    documents: Sequence[Document],
    sources: Sequence[str] = (),
    order: int = DEFAULT_ORDER,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Trained:
    """Count most of the text, tune the mixture on a second part, and measure on a third."""
    size = sum(len(document.text) for document in documents)
    if not SMALLEST_TRAINING_TEXT <= size <= LARGEST_TRAINING_TEXT:
        raise InputError(
            f"there are {size:,} bytes of text to train on. "
            f"Give from {SMALLEST_TRAINING_TEXT:,} to {LARGEST_TRAINING_TEXT:,}."
        )
    share = min(0.05, _MOST_HELD_OUT_BYTES / size)
    parts = [(document, _cut(document, 1 - 2 * share), _cut(document, 1 - share)) for document in documents]
    counted = [
        Document(document.text[:first], document.sentences[: int(len(document.sentences) * (1 - 2 * share))])
        for document, first, _ in parts
    ]
    tuning = b"".join(document.text[first:second] for document, first, second in parts)
    model = build_model(counted, tuning, sources, order=order, on_progress=on_progress)
    held_out = b"".join(document.text[second:] for document, _, second in parts)
    characters = len(held_out.decode(errors="replace"))
    stored = int(model.huffman.lengths(held_out).sum())
    tagged = any(document.sentences for document in documents)
    return Trained(model, tagged, characters, model.cost(held_out) / characters, stored / characters)


def build_model(
    documents: Sequence[Document],
    tuning_text: bytes,
    sources: Sequence[str],
    *,
    order: int = DEFAULT_ORDER,
    most_ngrams: int = _MOST_NGRAMS,
    huffman: HuffmanCode | None = None,
    lexicon: Lexicon | None = None,
    word_trigram: tuple[Bytes, Ngrams] | None = None,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Model:
    """Parts that are not given are counted from `documents`, which must not include `tuning_text`."""
    text = b"\n".join(document.text for document in documents)
    flat = flatten(text)
    if not flat.strip():
        raise InputError("the text to train on is only white space. Give text with words in it.")
    stream = np.frombuffer(flat, np.uint8)
    rank = np.argsort(np.argsort(-np.bincount(stream, minlength=256), kind="stable")).astype(np.uint8)
    vocabulary, trigram = word_trigram or count_words(flat)
    on_progress(0.15)
    lexicon = lexicon or Lexicon.count(documents)
    on_progress(0.3)
    letters = Ngrams.estimate(rank[stream], order, most_ngrams)
    on_progress(0.7)
    arrays = {
        **_members("lexicon", lexicon),
        **_members("letters", letters),
        **_members("quick", Ngrams.estimate(rank[stream], min(order, _QUICK_ORDER), _MOST_QUICK_NGRAMS)),
        **_members("words", trigram),
        "rank": rank,
        "vocabulary": vocabulary,
        "weights": np.full((STAGES, BUCKETS), 0.1, np.float32),
    }
    description = {"sources": list(sources), "huffman": (huffman or HuffmanCode.for_text(text)).codewords}
    untuned = Model(ModelFile.create(description, arrays))
    arrays["weights"] = _tune(untuned, tuning_text)
    fitted = {"interpolation": fit_interpolation(untuned, tuning_text)}
    return Model(ModelFile.create({**description, **fitted}, arrays))


def _cut(document: Document, share: float) -> int:
    """The offset about `share` of the way through, moved back to the start of a UTF-8 character."""
    at = int(len(document.text) * share)
    return len(document.text[:at].rstrip(bytes(range(0x80, 0xC0)))[:-1]) if at else 0


def _members(name: str, part: Lexicon | Ngrams) -> dict[str, NDArray[Any]]:
    return {f"{name}/{field.name}": getattr(part, field.name) for field in fields(part)}


def _tune(model: Model, text: bytes) -> NDArray[np.float32]:
    predictor = model.predictor()
    passages = [text[at : at + _PASSAGE_BYTES] for at in range(0, len(text), _PASSAGE_BYTES)]
    passages = passages[:: 1 + len(passages) // _MOST_TUNING_PASSAGES]
    weights = fit_weights(predictor.weights, [WORD_STAGE], [(predictor, passage) for passage in passages])
    knowing = [
        (with_guess(predictor, passage, np.arange(len(passage) + 1, dtype=np.int32)), passage)
        for passage in passages
    ]
    return fit_weights(weights, [*range(SECTOR_STAGE, STAGES)] * 2, knowing)
