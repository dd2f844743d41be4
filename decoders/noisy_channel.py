"""Spelling correction as a noisy channel (Kernighan et al.), with flipped bits for typing slips."""

from unerase.decoders.near_words import NearWords
from unerase.plugins import Read
from unerase.text.bits import Floats
from unerase.text.search import Candidates, bigram, label_weights, posteriors, word_trellis


class NoisyChannel(NearWords):
    """Corrects flips: dictionary words near the read, chosen in context by a word bigram."""

    def weigh(self, read: Read, found: Candidates) -> Floats:
        return posteriors(word_trellis(read.model.derive(bigram), found), label_weights(found.likelihood))[0][
            :-1
        ]
