"""The names by which users ask for text: `sample`, `nltk:NAME` or the path of a file or a folder."""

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
    files = [path]
    if path.is_dir():
        inside = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
        files = sorted(path / file for file in inside if not any(part.startswith(".") for part in file.parts))
    documents, room = [], LARGEST_TEXT
    for file in files:
        with reading(file), file.open("rb") as stream:
            text = stream.read(room + 1)
        if (room := room - len(text)) < 0:
            raise InputError(f"{path}: the limit is {LARGEST_TEXT >> 20} MiB of text. Use a part of it.")
        if text:
            documents.append(Document(text))
    if not documents:
        raise InputError(f"{path}: this is empty. Give a file with some text in it.")
    return documents


def read_text(source: str, folder: Path = Path()) -> bytes:
    """All of `source` as one text."""
    return b"\n".join(document.text for document in read_documents(source, folder))
