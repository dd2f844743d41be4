"""The names by which users ask for text: `sample`, `nltk:NAME` or a file's path."""

from pathlib import Path

from unerase.text.corpora import nltk_corpora
from unerase.text.corpora.document import Document
from unerase.text.data import SAMPLE_TEXT
from unerase.text.errors import InputError, reading

LARGEST_TEXT = 256 * 2**20


def read_documents(source: str, folder: Path = Path()) -> list[Document]:
    """The documents that `source` names. A path is taken relative to `folder`."""
    if source.startswith("nltk:"):
        return list(nltk_corpora.documents(source.removeprefix("nltk:")))
    path = SAMPLE_TEXT if source == "sample" else folder / source
    with reading(path), path.open("rb") as file:
        text = file.read(LARGEST_TEXT + 1)
    if not text:
        raise InputError(f"{path}: the file is empty. Give a file with some text in it.")
    if len(text) > LARGEST_TEXT:
        raise InputError(f"{path}: the limit is {LARGEST_TEXT >> 20} MiB of text. Use a part of it.")
    return [Document(text)]


def read_text(source: str, folder: Path = Path()) -> bytes:
    """All of `source` as one text."""
    return b"\n".join(document.text for document in read_documents(source, folder))
