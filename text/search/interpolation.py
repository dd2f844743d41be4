"""The word bigram and the part-of-speech trigram together (Nagalavi and Hanumanthappa, equation 1)."""

import numpy as np

from unerase.text.bits import Floats, frozen, to_llr
from unerase.text.jit import kernel
from unerase.text.model.model import Model
from unerase.text.search.candidates import MOST_CANDIDATES, Candidates, dictionary, find_candidates
from unerase.text.search.tag_chain import TagModel, candidate_posteriors, tag_model
from unerase.text.search.trellis import posteriors
from unerase.text.search.word_chain import Bigram, bigram, label_weights, word_trellis
from unerase.text.search.word_choice import shortlist
from unerase.text.tokens import find_boundaries, tokenize

# The weight is fitted on reads like these: damaged enough that context decides many words.
_ERASED_SHARE = 0.3
_PASSAGE_BYTES = 2000
_MOST_PASSAGES = 60
_WEIGHTS = np.linspace(0, 1, 21)


@kernel
def interpolated_posteriors(pairs: Bigram, tags: TagModel, found: Candidates, weight: float) -> Floats:
    """Each candidate's probability under P(word | word before)^weight x P(word | tags)^(1 - weight)."""
    evidence = candidate_posteriors(tags, found, 2)
    for candidate in range(evidence.size):
        # The tags' posterior holds the likelihood once already, and it must count exactly once in all.
        evidence[candidate] = evidence[candidate] ** (1 - weight) * found.likelihood[candidate] ** weight
    trellis = word_trellis(pairs, found)
    for edge in range(trellis.weight.size):
        trellis.weight[edge] **= np.float32(weight)
    return posteriors(trellis, label_weights(evidence))[0][:-1]


def fit_interpolation(model: Model, held_out: bytes) -> float:
    """The weight under which the words of `held_out` are likeliest, once some of their bits are erased."""
    words, pairs, tags = model.derive(dictionary), model.derive(bigram), model.derive(tag_model)
    passages = [held_out[at : at + _PASSAGE_BYTES] for at in range(0, len(held_out), _PASSAGE_BYTES)]
    rng, fit = np.random.default_rng(0), np.zeros(_WEIGHTS.size)
    for passage in passages[:: 1 + len(passages) // _MOST_PASSAGES]:
        llr = to_llr(model.huffman.encode(passage))
        llr = frozen(llr * (rng.random(llr.size) >= _ERASED_SHARE))
        tokens = find_boundaries(model.huffman, passage).tokens
        found = shortlist(find_candidates(words, tokens, llr, llr, 0, MOST_CANDIDATES), pairs.unigram)
        stored = found.word == model.lexicon.number(tokenize(passage)).repeat(np.diff(found.first))
        for place, weight in enumerate(_WEIGHTS):
            fit[place] += np.log(interpolated_posteriors(pairs, tags, found, weight)[stored] + 1e-12).sum()
    return round(float(_WEIGHTS[fit.argmax()]), 2)
