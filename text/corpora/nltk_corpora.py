"""NLTK corpora by name, as documents."""

import socket
import sys
from collections.abc import Iterator
from typing import Any

from unerase.text.corpora.document import Document, TaggedSentence
from unerase.text.corpora.prose import detokenize
from unerase.text.errors import InputError, suggest
from unerase.text.tokens import tokenize

_DOWNLOAD_TIMEOUT_S = 20

# The thesis's Table 2.1, by how a Brown tag starts.
_BROWN_FOLDS = {
    "ADJ": ("j",), "PRO": ("p",), "MOD": ("m",), "DET": ("q", "a", "dt"), "WH": ("w",), "ADV": ("r",),
    "P": ("i",), "UH": ("u",), "EX": ("e",), "NUM": ("o", "cd"), "V": ("b", "h", "do"), "FW": ("f",),
    "TO": ("t",), "CNJ": ("cc", "cs"), "N": ("nn", "nr", "nc"), "NP": ("np",),
}  # fmt: skip
_BROWN_VERBS = {"vb": "V", "vbd": "VD", "vbg": "VG", "vbn": "VN"}


def fold_brown_tag(tag: str) -> str:
    """One of the thesis's 40 tags.

    >>> [fold_brown_tag(tag) for tag in ("NN-TL", "VBD", "--")]
    ['N', 'VD', '--']
    """
    tag = tag.lower()
    for folded, starts in _BROWN_FOLDS.items():
        if tag.startswith(starts):
            return folded
    stem = tag.split("-")[0] or tag
    return _BROWN_VERBS.get(stem, stem.upper())


def open_corpus(name: str) -> Any:
    """NLTK's reader for a corpus, which is downloaded if NLTK cannot find it."""
    # NLTK takes over a second to import, and most runs do not need it.
    from nltk.corpus.reader import CorpusReader
    from nltk.corpus.util import LazyCorpusLoader
    from nltk.downloader import Downloader

    corpora = vars(sys.modules["nltk.corpus"])
    known = [key for key, value in corpora.items() if isinstance(value, LazyCorpusLoader | CorpusReader)]
    if name not in known:
        raise InputError(f"NLTK has no corpus named {name!r}. {suggest(name, known)}")
    corpus = corpora[name]
    if not _loads(corpus):
        before = socket.getdefaulttimeout()
        socket.setdefaulttimeout(_DOWNLOAD_TIMEOUT_S)
        try:
            Downloader().download(name, quiet=True)
        finally:
            socket.setdefaulttimeout(before)
    if not _loads(corpus):
        raise InputError(
            f"the NLTK corpus {name!r} is not on this machine and could not be downloaded. On a connected "
            f"machine run `python -m nltk.downloader -d FOLDER {name}`, copy FOLDER here, and set "
            "NLTK_DATA to it."
        )
    return corpus


def documents(name: str) -> Iterator[Document]:
    """The documents of `corpus`, or of `corpus/start` for the files whose names start that way."""
    name, _, start = name.partition("/")
    corpus = open_corpus(name)
    files = [file for file in corpus.fileids() if file.startswith(start)]
    if not files:
        raise InputError(f"nltk:{name} has no file named {start!r}. {suggest(start, corpus.fileids())}")
    for file in files:
        if hasattr(corpus, "tagged_sents"):
            yield _tagged_document(corpus, file, fold=name == "brown")
        else:
            yield Document(corpus.raw(file).encode())


def _loads(corpus: Any) -> bool:
    try:
        corpus.ensure_loaded()
    except LookupError:
        return False
    return True


def _tagged_document(corpus: Any, file: str, fold: bool) -> Document:
    paragraphs = corpus.tagged_paras(file) if hasattr(corpus, "tagged_paras") else [corpus.tagged_sents(file)]
    lines: list[str] = []
    sentences: list[TaggedSentence] = []
    for paragraph in paragraphs:
        kept = [sentence for sentence in paragraph if sentence]
        lines.append(" ".join(detokenize(word for word, _ in sentence if word) for sentence in kept))
        sentences += (
            [
                (token, fold_brown_tag(tag) if fold else tag or "?")
                for word, tag in sentence
                for token in tokenize(word.encode())
            ]
            for sentence in kept
        )
    return Document("\n\n".join(lines).encode() + b"\n", sentences)
