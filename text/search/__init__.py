"""The searches that decoders share. These names are public: plug-ins may rely on them."""

from unerase.text.search.beam import END, Lattice
from unerase.text.search.candidates import (
    MOST_CANDIDATES,
    Candidates,
    Dictionary,
    best_words,
    bit_posteriors,
    dictionary,
    find_candidates,
    odds_of_bit,
    substitute,
)
from unerase.text.search.correlations import Correlations, correlated_posteriors, correlations
from unerase.text.search.evidence import missing_information
from unerase.text.search.interpolation import fit_interpolation, interpolated_posteriors
from unerase.text.search.lattice import Reading, build_lattice, read_lattice
from unerase.text.search.spelling import Spelled, letter_trigrams, price_as_read, spell
from unerase.text.search.tag_chain import (
    TagModel,
    TagSlots,
    candidate_posteriors,
    tag_model,
    tag_slots,
    tag_trellis,
)
from unerase.text.search.trellis import Trellis, best_path, posteriors
from unerase.text.search.word_chain import Bigram, bigram, following, label_weights, pair_count, word_trellis
from unerase.text.search.word_choice import likeliest, over_bits, shortlist

__all__ = [
    "END",
    "MOST_CANDIDATES",
    "Bigram",
    "Candidates",
    "Correlations",
    "Dictionary",
    "Lattice",
    "Reading",
    "Spelled",
    "TagModel",
    "TagSlots",
    "Trellis",
    "best_path",
    "best_words",
    "bigram",
    "bit_posteriors",
    "build_lattice",
    "candidate_posteriors",
    "correlated_posteriors",
    "correlations",
    "dictionary",
    "find_candidates",
    "fit_interpolation",
    "following",
    "interpolated_posteriors",
    "label_weights",
    "letter_trigrams",
    "likeliest",
    "missing_information",
    "odds_of_bit",
    "over_bits",
    "pair_count",
    "posteriors",
    "price_as_read",
    "read_lattice",
    "shortlist",
    "spell",
    "substitute",
    "tag_model",
    "tag_slots",
    "tag_trellis",
    "word_trellis",
]
