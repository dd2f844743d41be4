"""Everything that a decoder may know about a language."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import fields
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, TypeVar

import numpy as np

from unerase.text.data import DEFAULT_MODEL
from unerase.text.errors import reading
from unerase.text.huffman import HuffmanCode
from unerase.text.model.automaton import link
from unerase.text.model.file import ModelFile
from unerase.text.model.lexicon import Lexicon
from unerase.text.model.mixing import fit_weights, with_file
from unerase.text.model.ngrams import Ngrams
from unerase.text.model.predictor import FILE_STAGE, SECTOR_STAGE, Predictor, byte_predictor, trace
from unerase.text.model.word_speller import make_speller
from unerase.text.saving import replacing

Part = TypeVar("Part", Lexicon, Ngrams)
Derived = TypeVar("Derived")
Depth: TypeAlias = Literal["quick", "letters", "full"]


class Model:
    """A Huffman code, word counts (`lexicon`) and a predictor of bytes.

    >>> model = Model.default()
    >>> model.cost(b"It was a dark night.") < model.cost(b"It saw a drak nihgt.")
    True
    """

    def __init__(self, file: ModelFile) -> None:
        self.file = file
        self.huffman = HuffmanCode({int(byte): word for byte, word in file.description["huffman"].items()})
        self._familiar: Predictor | None = None
        self._predictors: dict[Depth, Predictor] = {}
        self._derived: dict[Callable[[Any], Any], Any] = {}

    @staticmethod
    @cache
    def default() -> "Model":
        """The English model that ships with the package."""
        return Model(ModelFile(DEFAULT_MODEL.read_bytes(), str(DEFAULT_MODEL)))

    @classmethod
    def load(cls, path: Path | str) -> Self:
        with reading(Path(path)):
            file = ModelFile(Path(path).read_bytes(), str(path))
        file.check()
        return cls(file)

    def save(self, path: Path | str) -> None:
        with replacing(Path(path)) as scratch:
            scratch.write_bytes(self.file.content)

    @cached_property
    def lexicon(self) -> Lexicon:
        return self.part(Lexicon, "lexicon")

    def part(self, kind: type[Part], name: str) -> Part:
        return kind(**{field.name: self.file[f"{name}/{field.name}"] for field in fields(kind)})

    def derive(self, build: Callable[[Self], Derived]) -> Derived:
        """`build(self)`, computed once. This is where a decoder keeps tables that it makes from a model."""
        if build not in self._derived:
            self._derived[build] = build(self)
        derived: Derived = self._derived[build]
        return derived

    @property
    def loads(self) -> int:
        """Rises whenever a part is unpacked or derived."""
        return len(self._derived) + len(self._predictors)

    def predictor(self, depth: Depth = "full") -> Predictor:
        """`quick` is a short byte n-gram that fits the processor's cache, `letters` is a long one, and
        `full` adds the word trigram and whatever `familiar_with` has learnt."""
        if depth not in self._predictors:
            self._predictors[depth] = self._with_words() if depth == "full" else self._bytes_only(depth)
        return self._familiar if depth == "full" and self._familiar else self._predictors[depth]

    def cost(self, text: bytes) -> float:
        """The bits that `text` would take under this model."""
        return float(-np.log2(trace(self.predictor(), np.frombuffer(text, np.uint8))[0]).sum())

    def using(self, huffman: HuffmanCode) -> Self:
        """The same language, for text that was stored with another code."""
        other = copy.copy(self)
        other.huffman, other._derived = huffman, {}
        return other

    def familiar_with(self, passages: Sequence[bytes]) -> Self:
        """A model that has also learnt from these parts of a file, and expects more like them."""
        held_out = passages[:: max(8, len(passages) // 40)]
        rest = b"".join(passage for passage in passages if passage not in held_out)
        trial = with_file(self.predictor(), rest)
        weights = trial.weights
        if rest:
            stages = range(FILE_STAGE, SECTOR_STAGE)
            weights = fit_weights(weights, stages, [(trial, passage) for passage in held_out])
        other = copy.copy(self)
        other._familiar = with_file(self.predictor(), b"".join(passages))._replace(weights=weights)
        return other

    def __copy__(self) -> Self:
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def __reduce__(self) -> tuple[Callable[..., "Model"], tuple[Any, ...]]:
        """Workers have the default model already; any other travels whole."""
        content = None if self.file.name == str(DEFAULT_MODEL) else self.file.content
        return _revive, (content, self.file.name, self.huffman.codewords)

    def _bytes_only(self, name: str) -> Predictor:
        return byte_predictor(link(self.part(Ngrams, name), self.file["rank"]), self.file["weights"])

    def _with_words(self) -> Predictor:
        speller = make_speller(self.file["vocabulary"], self.part(Ngrams, "words"))
        return self.predictor("letters")._replace(mixes=True, speller=speller)


def _revive(content: bytes | None, name: str, codewords: dict[int, str]) -> Model:
    model = Model.default() if content is None else Model(ModelFile(content, name))
    return model if model.huffman.codewords == codewords else model.using(HuffmanCode(codewords))
