"""Word decoders against pynini: sentences a second at 30% erasures, on one core"""

import math
import time

import numpy as np
import pynini

import unerase
from unerase.text.bits import frozen, to_llr
from unerase.text.corpora.thesis import thesis_model, thesis_sentences
from unerase.text.search import bigram
from unerase.text.sector import SectorFormat
from unerase.text.tokens import find_boundaries

SENTENCES_A_PAGE = 12
LENGTH_LABEL = 3


class Peer:
    """Read, bit trie keyed by length, back-off bigram, shortest path; everything arc-sorted."""

    def __init__(self, model):
        self.one = pynini.Weight.one("tropical")
        self.trie, self.bigram = self._trie(model), self._bigram(model)

    def decode(self, read):
        acceptor = pynini.Fst()
        state = acceptor.add_state()
        acceptor.set_start(state)
        for start, end in read.tokens.tolist():
            bits = [(1, 2) if llr == 0 else (1,) if llr > 0 else (2,) for llr in read.llr[start:end].tolist()]
            for labels in [(LENGTH_LABEL + end - start,), *bits]:
                target = acceptor.add_state()
                for label in labels:
                    acceptor.add_arc(state, pynini.Arc(label, label, self.one, target))
                state = target
        acceptor.set_final(state)
        words = pynini.compose(acceptor, self.trie).project("output").rmepsilon().arcsort("olabel")
        path = pynini.shortestpath(pynini.compose(words, self.bigram)).paths()
        return read.with_words([label - 1 for label in path.olabels() if label])

    def _trie(self, model):
        trie = pynini.Fst()
        trie.set_start(trie.add_state())
        trie.set_final(0)
        child = {}
        for number, word in enumerate(model.lexicon.words, 1):
            bits = model.huffman.encode(word)
            state, labels = 0, [LENGTH_LABEL + bits.size, *(bits + 1).tolist()]
            for label in labels[:-1]:
                if (state, label) not in child:
                    child[state, label] = trie.add_state()
                    trie.add_arc(state, pynini.Arc(label, 0, self.one, child[state, label]))
                state = child[state, label]
            trie.add_arc(state, pynini.Arc(labels[-1], number, self.one, 0))
        return trie.arcsort("ilabel")

    def _bigram(self, model):
        pairs, lexicon, chain = model.derive(bigram), model.lexicon, pynini.Fst()
        chain.add_states(lexicon.unknown + 1)
        chain.set_start(0)
        for word in range(lexicon.unknown):
            chain.set_final(word + 1)
            chain.add_arc(0, pynini.Arc(word + 1, word + 1, -math.log(pairs.novelty[word]), word + 1))
            chain.add_arc(word + 1, pynini.Arc(0, 0, -math.log(pairs.rest[word]), 0))
        _, first, second, count = lexicon.pairs[:, lexicon.pairs[0] == 1]
        costs = -np.log((count - 0.8) * pairs.per_count[first] + pairs.rest[first] * pairs.novelty[second])
        for source, word, cost in zip(
            (first + 1).tolist(), (second + 1).tolist(), costs.tolist(), strict=True
        ):
            chain.add_arc(source, pynini.Arc(word, word, cost, word))
        return chain.arcsort("ilabel")


def damaged(model, text, rng):
    bits, boundaries = model.huffman.encode(text), find_boundaries(model.huffman, text, spaces_only=True)
    llr = to_llr(bits)
    for start, end in boundaries.words:
        llr[start:end] *= rng.random(end - start) >= 0.3
    llr = frozen(llr)
    return bits, unerase.Read(
        llr, llr, model, SectorFormat(bits.size, True), boundaries, {}, wants_confidence=False
    )


def timed(decode, cases):
    """The best of three passes, and the share of bits that came out right."""
    seconds = []
    for _ in range(3):
        began = time.process_time()
        answers = [decode(read) for _, read in cases]
        seconds.append(time.process_time() - began)
    wrong = sum(np.count_nonzero(answer != bits) for answer, (bits, _) in zip(answers, cases, strict=True))
    return min(seconds), wrong / sum(bits.size for bits, _ in cases)


def measure(quick):
    model, rng = thesis_model("thesis"), np.random.default_rng(1)
    texts = thesis_sentences("thesis")[:: 20 if quick else 4]
    pages = [b" ".join(texts[at : at + SENTENCES_A_PAGE]) for at in range(0, len(texts), SENTENCES_A_PAGE)]
    sentences, pages = ([damaged(model, text, rng) for text in unit] for unit in (texts, pages))
    peer_seconds, peer_errors = timed(Peer(model).decode, sentences)
    runs = [("pynini", "a sentence", peer_seconds, peer_errors)]
    for name in ("hmm2", "bcjr-most-probable"):
        decoder = unerase.Registry.discover().create("decoder", name)
        for unit, cases in ((f"a page of {SENTENCES_A_PAGE}", pages), ("a sentence", sentences)):
            runs.append(
                (name, unit, *timed(lambda read, one=decoder: unerase.repair_by(one, read).bits, cases))
            )
    return [
        {
            "decoder": name,
            "one call is": unit,
            "sentences/s": f"{len(texts) / seconds:,.0f}",
            "times pynini (target 25)": f"{peer_seconds / seconds:.1f}",
            "bit error rate": f"{errors:.1e}",
        }
        for name, unit, seconds, errors in runs
    ]
