"""Builds the model that ships in the package. It never reads Brown.

pip install -e ".[recipe]" && python recipes/default_model.py
"""

import re

from sphinx_trigram import word_trigram

from unerase.text.corpora.document import Document
from unerase.text.corpora.nltk_corpora import documents
from unerase.text.data import DEFAULT_MODEL
from unerase.text.model.training import build_model

# Gutenberg's prose. Its verse, plays and Bible would teach spellings that are out of use.
GUTENBERG = ["austen", "bryant", "burgess", "carroll", "chesterton", "edgeworth", "melville"]
CORPORA = ["masc_tagged", "state_union", "inaugural", *(f"gutenberg/{author}" for author in GUTENBERG)]
WORD_NGRAMS = 3_700_000


def with_plain_line_ends(document: Document) -> Document:
    """The corpora mix line ends, which would distort the Huffman code."""
    return Document(re.sub(rb"\r\n?", b"\n", document.text), document.sentences)


def main() -> None:
    counted, tuning = [], []
    for corpus in CORPORA:
        for index, document in enumerate(map(with_plain_line_ends, documents(corpus))):
            # Whole documents of MASC, the most varied corpus, are held out to fit the mixture.
            if corpus == "masc_tagged" and index % 8 == 3 and len(document.text) < 30_000:
                tuning.append(document.text)
            else:
                counted.append(document)
    sources = [*(f"nltk:{corpus}" for corpus in CORPORA), "pocketsphinx en-us word trigram"]
    model = build_model(counted, b"".join(tuning), sources, word_trigram=word_trigram(WORD_NGRAMS))
    model.save(DEFAULT_MODEL)
    print(f"{DEFAULT_MODEL.name}: {len(model.file.content) / 1e6:.1f} MB, digest {model.file.digest}")


if __name__ == "__main__":
    main()
