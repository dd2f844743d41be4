"""The text that the recipes learn from. None of it is Brown."""

import re

from unerase.text.corpora.document import Document
from unerase.text.corpora.nltk_corpora import documents

# Gutenberg's prose. Its verse, plays and Bible would teach spellings that are out of use.
GUTENBERG = ["austen", "bryant", "burgess", "carroll", "chesterton", "edgeworth", "melville"]
CORPORA = ["masc_tagged", "state_union", "inaugural", *(f"gutenberg/{author}" for author in GUTENBERG)]


def with_plain_line_ends(document: Document) -> Document:
    """The corpora mix line ends, which would distort the Huffman code."""
    return Document(re.sub(rb"\r\n?", b"\n", document.text), document.sentences)


def split_documents() -> tuple[list[Document], list[bytes]]:
    """The documents that the default model counts, and the texts that are held out to fit weights on."""
    counted, held_out = [], []
    for corpus in CORPORA:
        for index, document in enumerate(map(with_plain_line_ends, documents(corpus))):
            # Whole documents of MASC, the most varied corpus.
            if corpus == "masc_tagged" and index % 8 == 3 and len(document.text) < 30_000:
                held_out.append(document.text)
            else:
                counted.append(document)
    return counted, held_out
