"""Builds the model that ships in the package. It never reads Brown.

pip install -e ".[recipe]" && python recipes/default_model.py
"""

from corpora import CORPORA, split_documents
from sphinx_trigram import word_trigram

from unerase.text.data import DEFAULT_MODEL
from unerase.text.model.training import build_model

WORD_NGRAMS = 3_700_000


def main() -> None:
    counted, tuning = split_documents()
    sources = [*(f"nltk:{corpus}" for corpus in CORPORA), "pocketsphinx en-us word trigram"]
    model = build_model(counted, b"".join(tuning), sources, word_trigram=word_trigram(WORD_NGRAMS))
    model.save(DEFAULT_MODEL)
    print(f"{DEFAULT_MODEL.name}: {len(model.file.content) / 1e6:.1f} MB, digest {model.file.digest}")


if __name__ == "__main__":
    main()
