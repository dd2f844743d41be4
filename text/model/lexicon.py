"""Word-level counts: the dictionary, parts of speech, and which words stand near which."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Bytes, Floats, Ints
from unerase.text.corpora.document import Document, TaggedSentence
from unerase.text.tokens import is_word, tokenize

FARTHEST_PAIR = 4
_MOST_TAGS = 60
_RARE = 2
_OWN_CLASS_WORDS = 30


@dataclass(frozen=True)
class Lexicon:
    """Counts only; `unerase.text.search` turns them into probabilities.

    Words, punctuation marks among them, are case-sensitive and numbered by falling count. The number
    after the last, `unknown`, stands for every word that is missing.
    """

    spellings: Bytes  # the words, joined by line feeds
    counts: Ints  # [word]
    tag_names: Bytes  # joined by line feeds
    tagged: Ints  # [entry, (word, tag, count)], sorted by word; includes `unknown`
    tag_trigrams: Ints  # [tag, tag, tag]; the tag after the last stands for "no word yet"
    pairs: Ints  # [(distance, first word, second word, count), entry]; seen once only at distance 1

    @cached_property
    def words(self) -> list[bytes]:
        return self.spellings.tobytes().split(b"\n")

    @cached_property
    def numbers(self) -> dict[bytes, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def tags(self) -> list[str]:
        return self.tag_names.tobytes().decode().split("\n")

    @property
    def unknown(self) -> int:
        return self.counts.size

    @cached_property
    def counts_with_unknown(self) -> Floats:
        """Unknown words are about as common as all those seen once (Good and Turing)."""
        return np.append(self.counts.astype(float), max(float(np.count_nonzero(self.counts == 1)), 1.0))

    def number(self, tokens: Iterable[bytes]) -> Ints:
        """Each token's number, or `unknown`."""
        return np.array([self.numbers.get(token, self.unknown) for token in tokens], np.int32)

    @classmethod
    def count(cls, documents: Sequence[Document]) -> Self:
        """Words without a tag in the documents get the one that is usual for their ending."""
        tokens = [token for document in documents for token in _tokens(document)]
        counted = Counter(tokens).most_common()
        numbers = {word: number for number, (word, _) in enumerate(counted)}
        words = list(numbers)
        counts = np.array([count for _, count in counted], np.int32)
        sentences = [sentence for document in documents for sentence in document.sentences if sentence]
        sentences = sentences or [_classify(tokens, set(words[:_OWN_CLASS_WORDS]))]
        tags = _commonest_tags(sentences)
        return cls(
            spellings=_joined(words),
            counts=counts,
            tag_names=_joined(tag.encode() for tag in tags),
            tagged=_count_tagged(sentences, numbers, counts, tags),
            tag_trigrams=_count_tag_trigrams(sentences, tags),
            pairs=count_pairs(np.array([numbers[token] for token in tokens], np.int32), len(words)),
        )


def count_pairs(stream: Ints, unknown: int) -> Ints:
    """The `pairs` of a lexicon, from a text as word numbers."""
    found = []
    for distance in range(1, FARTHEST_PAIR + 1):
        first, second = stream[:-distance].astype(np.int64), stream[distance:]
        keys, counts = np.unique(
            (first * unknown + second)[(first < unknown) & (second < unknown)], return_counts=True
        )
        rows = np.stack([np.full(keys.size, distance), keys // unknown, keys % unknown, counts])
        found.append(rows[:, counts >= min(distance, 2)])
    return np.ascontiguousarray(np.concatenate(found, axis=1), np.int32)


def _joined(names: Iterable[bytes]) -> Bytes:
    return np.frombuffer(b"\n".join(names), np.uint8)


def _tokens(document: Document) -> list[bytes]:
    return [token for sentence in document.sentences for token, _ in sentence] or tokenize(document.text)


def _shape(word: bytes) -> str:
    if not is_word(word):
        return "mark"
    return "number" if word[:1].isdigit() else "Capital" if word[:1].isupper() else "word"


def _classify(tokens: list[bytes], commonest: set[bytes]) -> TaggedSentence:
    """Stand-in tags for a corpus that has none: a class for each common word, and shapes for the rest."""
    classes = {
        word: (word, "=" + word.decode(errors="replace") if word in commonest else _shape(word))
        for word in set(tokens)
    }
    return [classes[token] for token in tokens]


def _commonest_tags(sentences: list[TaggedSentence]) -> dict[str, int]:
    """Numbers for the tags. Rarer ones share the last, which bounds the size of the trigram table."""
    counted = Counter(tag for sentence in sentences for _, tag in sentence).most_common(_MOST_TAGS)
    return {tag: number for number, (tag, _) in enumerate(counted)}


def _count_tagged(
    sentences: list[TaggedSentence], numbers: dict[bytes, int], counts: Ints, tags: dict[str, int]
) -> Ints:
    seen: Counter[tuple[int, int]] = Counter()
    by_ending: dict[tuple[str, bytes], Counter[int]] = {}
    rare: Counter[int] = Counter()
    for (word, name), count in Counter(pair for sentence in sentences for pair in sentence).items():
        tag = tags.get(name, len(tags) - 1)
        seen[numbers[word], tag] += count
        for ending in (word[-2:], b""):
            by_ending.setdefault((_shape(word), ending), Counter())[tag] += 1
        if counts[numbers[word]] <= _RARE:
            rare[tag] += count
    has_tag = {word for word, _ in seen}
    for word, number in numbers.items():
        if number not in has_tag:
            like = by_ending.get((_shape(word), word[-2:])) or by_ending.get((_shape(word), b""))
            seen[number, like.most_common(1)[0][0] if like else 0] = 1
    for tag, count in rare.most_common(4) or [(0, 1)]:
        seen[len(numbers), tag] = count
    return np.array([(*key, count) for key, count in sorted(seen.items())], np.int32)


def _count_tag_trigrams(sentences: list[TaggedSentence], tags: dict[str, int]) -> Ints:
    """Counts across sentence ends, as pages need, and from each sentence's start, as sentences do."""
    start = len(tags)
    numbered = [[tags.get(tag, start - 1) for _, tag in sentence] for sentence in sentences]
    stream = np.concatenate(numbered)
    trigrams: NDArray[Any] = np.zeros((start + 1,) * 3, np.int32)
    np.add.at(trigrams, (stream[:-2], stream[1:-1], stream[2:]), 1)
    for sentence in numbered:
        trigrams[start, start, sentence[0]] += 1
        if len(sentence) > 1:
            trigrams[start, sentence[0], sentence[1]] += 1
    return trigrams
