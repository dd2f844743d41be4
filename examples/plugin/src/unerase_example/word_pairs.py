import unerase
from unerase.text import search


class WordPairs(unerase.Decoder):
    """The likeliest sequence of dictionary words under a word bigram."""

    needs_boundaries = True
    most: int = 32
    """How many candidates to keep for each word."""

    def decode(self, read):
        found = read.candidates(most=self.most)
        trellis = search.word_trellis(read.model.derive(search.bigram), found)
        path = search.best_path(trellis, search.label_weights(found.likelihood))
        return read.with_words(found.word[path[:-1]])
