"""Another language: a model trained on NLTK's tagged Hindi, on the last tenth of it, without a code"""

from papers_words import damaged, repairs, share, versus, wrong_words

from unerase.text.corpora.document import Document
from unerase.text.corpora.sources import read_documents
from unerase.text.model.training import train
from unerase.text.tokens import tokenize


def measure(quick: bool) -> list[dict]:
    (corpus,) = read_documents("nltk:indian/hindi")
    cut = corpus.text.index(b" ", len(corpus.text) * 9 // 10)
    # Only the tagged sentences that end before the cut.
    room = len(tokenize(corpus.text[:cut]))
    sentences = [sentence for sentence in corpus.sentences if (room := room - len(sentence)) >= 0]
    model, rows = train([Document(corpus.text[:cut], sentences)]).model, []
    for erased in (0.1,) if quick else (0.1, 0.3):
        reads = damaged(corpus.text[cut:], model, 100, erased=erased)
        # `ngram` does without the boundaries, though it too finds the delimiters intact.
        unaided = [(written, read._replace(boundaries=None)) for written, read in reads]
        untouched = wrong_words(reads, repairs("none", reads)[0])
        for name in ("none", "hmm2", "correlation", "ngram"):
            wrong = wrong_words(reads, repairs(name, unaided if name == "ngram" else reads)[0])
            rows.append(
                {
                    "Erased, %": round(100 * erased),
                    "Decoder": name,
                    "Words wrong, %": share(wrong),
                    "Sectors better / worse than none (target: better)": versus(wrong, untouched),
                }
            )
    return rows
