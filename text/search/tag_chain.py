"""Choosing among candidates by parts of speech: the hidden Markov model (thesis, section 2)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from unerase.text.bits import Floats, Ints
from unerase.text.jit import helper, kernel
from unerase.text.model.model import Model
from unerase.text.search.candidates import Candidates
from unerase.text.search.trellis import Trellis, posteriors

# Imagined sightings that follow the shorter context, so that no sequence of tags is impossible.
_SMOOTHING = 5.0


class TagModel(NamedTuple):
    """An entry is a word with one of its tags. Arrays by word include `lexicon.unknown`."""

    first_entry: Ints  # [word]
    tag: Ints  # [entry]
    emission: Floats  # [entry]: P(word | tag)
    word_count: Floats  # [word]
    # [order - 1, tag before last, last tag, tag]. The index after the last tag means "no word yet".
    transition: NDArray[np.float32]


class TagSlots(NamedTuple):
    """The tags that each token can take. A slot, a token with one of them, is a label of the trellis."""

    first: Ints  # [token]; one more entry closes the last token
    tag: Ints  # [slot]
    weight: Floats  # [slot]; one more entry, 1, is for the edges that close the trellis


def tag_model(model: Model) -> TagModel:
    """Use as `model.derive(tag_model)`."""
    lexicon = model.lexicon
    word, tag, seen = lexicon.tagged.T
    count = lexicon.counts_with_unknown
    # Words are counted in all the text, tags only in its tagged part.
    joint = seen / np.bincount(word, seen)[word] * count[word]
    trigrams = lexicon.tag_trigrams[:, :, :-1].astype(float)
    chance = trigrams.sum(axis=(0, 1)) + 1
    transitions = [chance / chance.sum()]
    for counts in (trigrams.sum(axis=0), trigrams):
        total = counts.sum(axis=-1, keepdims=True)
        transitions.append((counts + _SMOOTHING * transitions[-1]) / (total + _SMOOTHING))
    return TagModel(
        first_entry=word.searchsorted(np.arange(count.size + 1)).astype(np.int32),
        tag=np.ascontiguousarray(tag),
        emission=joint / np.bincount(tag, joint)[tag],
        word_count=count,
        transition=np.ascontiguousarray(np.broadcast_arrays(*transitions[1:]), np.float32),
    )


@kernel
def tag_slots(tags: TagModel, found: Candidates, by_count: bool, summed: bool) -> TagSlots:
    """Weigh each tag by its best candidate or, if `summed`, by all of them and the unknown word together.

    A candidate is worth its likelihood times its count (section 3.2.2) or its emission probability.
    """
    room = (found.first.size - 1) * tags.transition.shape[3] + 1
    slots = TagSlots(np.empty(found.first.size, np.int32), np.empty(room, np.int32), np.empty(room))
    size = _gather(tags, found, by_count, summed, slots, np.full(tags.transition.shape[3], -1, np.int32))
    slots.weight[size] = 1.0
    return TagSlots(slots.first, slots.tag[:size], slots.weight[: size + 1])


@kernel
def tag_trellis(tags: TagModel, slots: TagSlots, order: int) -> Trellis:
    """A node is a token's tag, with the tag before it if `order` is 2. Weigh it with `slots.weight`."""
    nodes, edges, older, last = 2, 0, 1, 1
    for token in range(slots.first.size - 1):
        here = slots.first[token + 1] - slots.first[token]
        nodes += here * (last if order == 2 else 1)
        edges += here * last * older
        older, last = (last if order == 2 else 1), here
    edges += last * older
    trellis = Trellis(
        np.zeros(nodes + 1, np.int32),
        np.empty(edges, np.int32),
        np.empty(edges, np.int32),
        np.empty(edges, np.float32),
    )
    _connect(tags.transition[order - 1], slots, order, trellis)
    return trellis


@kernel
def candidate_posteriors(tags: TagModel, found: Candidates, order: int) -> Floats:
    """Each candidate's probability under the hidden Markov model, given the whole read."""
    slots = tag_slots(tags, found, False, True)
    of_slot = posteriors(tag_trellis(tags, slots, order), slots.weight)[0]
    probability, per_weight = np.zeros(found.word.size), np.zeros(tags.transition.shape[3])
    for token in range(found.first.size - 1):
        for slot in range(slots.first[token], slots.first[token + 1]):
            per_weight[slots.tag[slot]] = of_slot[slot] / slots.weight[slot] if of_slot[slot] else 0.0
        for candidate in range(found.first[token], found.first[token + 1]):
            word = found.word[candidate]
            for entry in range(tags.first_entry[word], tags.first_entry[word + 1]):
                probability[candidate] += per_weight[tags.tag[entry]] * tags.emission[entry]
            probability[candidate] *= found.likelihood[candidate]
    return probability


@helper
def _gather(
    tags: TagModel, found: Candidates, by_count: bool, summed: bool, slots: TagSlots, slot_of: Ints
) -> int:
    size = 0
    for token in range(found.first.size - 1):
        slots.first[token] = size
        first, end = found.first[token], found.first[token + 1]
        for candidate in range(first, end if summed or end - first == 1 else end - 1):
            word = found.word[candidate]
            for entry in range(tags.first_entry[word], tags.first_entry[word + 1]):
                tag = tags.tag[entry]
                if slot_of[tag] < slots.first[token]:
                    slot_of[tag], slots.tag[size], slots.weight[size] = size, tag, 0.0
                    size += 1
                worth = found.likelihood[candidate] * (
                    tags.word_count[word] if by_count else tags.emission[entry]
                )
                so_far = slots.weight[slot_of[tag]]
                slots.weight[slot_of[tag]] = so_far + worth if summed else max(so_far, worth)
    slots.first[slots.first.size - 1] = size
    return size


@helper
def _connect(transition: NDArray[np.float32], slots: TagSlots, order: int, trellis: Trellis) -> None:
    """A token's nodes are numbered by its slot and then, for order 2, by the slot before."""
    no_word = transition.shape[2]
    node, edge, first_source = 1, 0, 0
    older_first, older_count, last_first, last_count = -1, 1, -1, 1
    for token in range(slots.first.size - 1):
        first, end, first_node = slots.first[token], slots.first[token + 1], node
        for slot in range(first, end):
            for last in range(last_count):
                last_tag = slots.tag[last_first + last] if last_first >= 0 else no_word
                for older in range(older_count):
                    older_tag = slots.tag[older_first + older] if older_first >= 0 else no_word
                    trellis.source[edge], trellis.label[edge] = (
                        first_source + last * older_count + older,
                        slot,
                    )
                    trellis.weight[edge] = transition[older_tag, last_tag, slots.tag[slot]]
                    edge += 1
                if order == 2 or last == last_count - 1:
                    node += 1
                    trellis.first_edge[node] = edge
        if order == 2:
            older_first, older_count = last_first, last_count
        last_first, last_count, first_source = first, end - first, first_node
    for source in range(first_source, node):
        trellis.source[edge], trellis.label[edge], trellis.weight[edge] = source, slots.tag.size, 1.0
        edge += 1
    trellis.first_edge[node + 1] = edge
