"""Methods 2 to 4 of the thesis (section 3.2.2): find the tags by Viterbi, then a word for each tag."""

from typing import ClassVar

import numpy as np

from unerase.plugins import Decoder, Read, Repair
from unerase.text.bits import Floats
from unerase.text.jit import kernel
from unerase.text.search import (
    Bigram,
    Candidates,
    TagModel,
    best_path,
    best_words,
    bigram,
    candidate_posteriors,
    pair_count,
    tag_model,
    tag_slots,
    tag_trellis,
)

# Method 4 adds two-gram counts from COCA's 450 million words to word counts from Brown's 1.16 million.
_COCA_TO_BROWN = 450e6 / 1_161_192
_WORD_WEIGHT, _TWO_GRAM_WEIGHT = 0.8, 0.2


class Hmm1(Decoder):
    """Thesis method 2: parts of speech, each depending on the one before."""

    needs_boundaries: ClassVar[bool] = True
    order: ClassVar[int] = 1

    emission: bool = False
    """Weigh words by P(word | tag), as in the thesis's section 2, instead of by count, as in 3.2.2."""

    def decode(self, read: Read) -> Repair:
        tags, found = read.model.derive(tag_model), read.candidates()
        worth = _worth_under_best_tags(tags, found, self.order, not self.emission)
        bits = read.with_words(best_words(found, self.rescore(read, found, worth)))
        if not read.wants_confidence:
            return Repair(bits)
        return Repair(bits, read.confidence(found, candidate_posteriors(tags, found, self.order)))

    def rescore(self, read: Read, found: Candidates, worth: Floats) -> Floats:
        return worth


class Hmm2(Hmm1):
    """Thesis method 3: parts of speech, each depending on the two before."""

    order: ClassVar[int] = 2


class Hmm2Bigram(Hmm2):
    """Thesis method 4: hmm2, favouring words that go with the next word's candidates."""

    def rescore(self, read: Read, found: Candidates, worth: Floats) -> Floats:
        return _with_two_grams(read.model.derive(bigram), found, worth)


@kernel
def _worth_under_best_tags(tags: TagModel, found: Candidates, order: int, by_count: bool) -> Floats:
    """0 for a candidate that cannot take its token's tag."""
    slots = tag_slots(tags, found, by_count, False)
    path = best_path(tag_trellis(tags, slots, order), slots.weight)
    worth = np.zeros(found.word.size)
    for token in range(path.size - 1):
        for candidate in range(found.first[token], found.first[token + 1] - 1):
            word = found.word[candidate]
            for entry in range(tags.first_entry[word], tags.first_entry[word + 1]):
                if tags.tag[entry] == slots.tag[path[token]]:
                    prior = tags.word_count[word] if by_count else tags.emission[entry]
                    worth[candidate] = prior * found.likelihood[candidate]
    return worth


@kernel
def _with_two_grams(pairs: Bigram, found: Candidates, worth: Floats) -> Floats:
    """Section 3.2.2.5, with our two-gram counts scaled to stand to the word counts as COCA's did."""
    rescored = worth.copy()
    for token in range(found.first.size - 2):
        for candidate in range(found.first[token], found.first[token + 1]):
            if worth[candidate] == 0:
                continue
            word, two_grams = found.word[candidate], 0.0
            for follower in range(found.first[token + 1], found.first[token + 2]):
                if worth[follower] > 0:
                    two_grams += pair_count(pairs, word, found.word[follower])
            share = two_grams / pairs.total / pairs.unigram[word]
            rescored[candidate] *= _WORD_WEIGHT + _TWO_GRAM_WEIGHT * _COCA_TO_BROWN * share
    return rescored
