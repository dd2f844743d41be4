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
from unerase.text.search.evidence import missing_information
from unerase.text.search.lattice import Reading, build_lattice, read_lattice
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

__all__ = [
    "END",
    "MOST_CANDIDATES",
    "Bigram",
    "Candidates",
    "Dictionary",
    "Lattice",
    "Reading",
    "TagModel",
    "TagSlots",
    "Trellis",
    "best_path",
    "best_words",
    "bigram",
    "bit_posteriors",
    "build_lattice",
    "candidate_posteriors",
    "dictionary",
    "find_candidates",
    "following",
    "label_weights",
    "missing_information",
    "odds_of_bit",
    "pair_count",
    "posteriors",
    "read_lattice",
    "substitute",
    "tag_model",
    "tag_slots",
    "tag_trellis",
    "word_trellis",
]
