"""Word decoders on a real read, whose word boundaries have to be found first."""

from collections.abc import Callable

import numpy as np

from unerase.decoders.ngram import Ngram
from unerase.plugins import Read, Repair
from unerase.text.bits import frozen, to_llr
from unerase.text.search import over_bits
from unerase.text.tokens import find_boundaries

# The boundaries may be wrong, so a word's verdict moves an LLR no further than the draft's search may.
_STRONGEST_OPINION = 6.0


def revise_draft(read: Read, decode_words: Callable[[Read], Repair]) -> Repair:
    """A draft by letter n-grams gives the boundaries. Words that `decode_words` trusts replace its own."""
    code, size = read.model.huffman, read.llr.size
    draft = Ngram(effort=2).decode(read._replace(notes=read.notes.setdefault("draft", {}), checked=False))
    boundaries = find_boundaries(code, code.decode(read.sector.text_bits(draft.bits)))
    if draft.llr is None or len(boundaries.words) == 0:
        return draft
    in_word = over_bits(boundaries.words, np.ones(len(boundaries.words)), size) > 0
    llr, raw = (frozen(np.where(in_word, seen, to_llr(draft.bits))) for seen in (read.llr, read.raw))
    words = decode_words(read._replace(llr=llr, raw=raw, boundaries=boundaries, wants_confidence=True))
    assert words.llr is not None and words.doubt is not None
    trusted = in_word & (words.doubt < 0.5)
    opinion = (words.llr - read.llr).clip(-_STRONGEST_OPINION, _STRONGEST_OPINION)
    return Repair(
        np.where(trusted, words.bits, draft.bits),
        np.where(trusted, (draft.llr + read.llr + opinion) / 2, draft.llr),
    )
