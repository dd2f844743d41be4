"""A piece of text to train on or to store."""

from dataclasses import dataclass, field
from typing import TypeAlias

TaggedSentence: TypeAlias = list[tuple[bytes, str]]


@dataclass(frozen=True)
class Document:
    """Text as it would stand in a file, with its tokens' parts of speech where they are known."""

    text: bytes
    sentences: list[TaggedSentence] = field(default_factory=list)
