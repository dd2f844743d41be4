"""Narrowing a token's candidates, and settling on one."""

import numpy as np

from unerase.text.bits import Floats, Ints
from unerase.text.jit import kernel
from unerase.text.search.candidates import Candidates

# Context seldom makes up for more than this.
_HOPELESS = 1e-4


@kernel
def shortlist(found: Candidates, prior: Floats) -> Candidates:
    """Without the words whose likelihood times `prior[word]` is hopelessly behind. The unknown word stays."""
    first, word, likelihood = np.zeros_like(found.first), found.word.copy(), found.likelihood.copy()
    size = 0
    for token in range(first.size - 1):
        end, best = found.first[token + 1], 0.0
        for candidate in range(found.first[token], end):
            best = max(best, found.likelihood[candidate] * prior[found.word[candidate]])
        for candidate in range(found.first[token], end):
            worth = found.likelihood[candidate] * prior[found.word[candidate]]
            if worth >= _HOPELESS * best or candidate == end - 1:
                word[size], likelihood[size] = found.word[candidate], found.likelihood[candidate]
                size += 1
        first[token + 1] = size
    return Candidates(first, word[:size], likelihood[:size])


@kernel
def likeliest(found: Candidates, probability: Floats) -> Ints:
    """For each token, its most probable candidate. Unlike in `best_words`, the unknown word may win."""
    chosen = found.first[:-1].copy()
    for token in range(chosen.size):
        for candidate in range(found.first[token] + 1, found.first[token + 1]):
            if probability[candidate] > probability[chosen[token]]:
                chosen[token] = candidate
    return chosen


@kernel
def over_bits(spans: Ints, of_span: Floats, size: int) -> Floats:
    """For each of `size` bits, the value of the (start, end) span that holds it, or 0."""
    spread = np.zeros(size)
    for span in range(len(spans)):
        for position in range(spans[span, 0], spans[span, 1]):
            spread[position] = of_span[span]
    return spread
