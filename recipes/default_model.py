"""Builds the model that ships in the package. It never reads Brown.

pip install -e ".[recipe]" && python recipes/default_model.py
"""

from corpora import CORPORA, split_documents
from sphinx_trigram import word_trigram
from technical_text import RELEASES, technical_documents

from unerase.text.data import DEFAULT_MODEL
from unerase.text.huffman import HuffmanCode
from unerase.text.model.lexicon import Lexicon
from unerase.text.model.training import build_model

BYTE_NGRAMS = 4_000_000
WORD_NGRAMS = 3_700_000


def main() -> None:
    prose, tuning = split_documents()
    model = build_model(
        [*prose, *technical_documents()],
        b"".join(tuning),
        [*(f"nltk:{corpus}" for corpus in CORPORA), *RELEASES, "pocketsphinx en-us word trigram"],
        most_ngrams=BYTE_NGRAMS,
        # Markup and indentation would lengthen the code of plain prose, and so flatter every decoder.
        huffman=HuffmanCode.for_text(b"\n".join(document.text for document in prose)),
        lexicon=Lexicon.count(prose),
        word_trigram=word_trigram(WORD_NGRAMS),
    )
    model.save(DEFAULT_MODEL)
    print(f"{DEFAULT_MODEL.name}: {len(model.file.content) / 1e6:.1f} MB, digest {model.file.digest}")


if __name__ == "__main__":
    main()
