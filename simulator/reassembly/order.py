"""Fragments in, reading order out."""

import codecs
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from unerase.simulator.reassembly.clues import CLUES, Clues
from unerase.simulator.reassembly.matching import Graph, beliefs, chains
from unerase.text.bits import Floats
from unerase.text.errors import InputError
from unerase.text.model.model import Model

MOST_FRAGMENTS = 20_000
"""Every pair of fragments is scored, so time grows with the square of their number."""
WEIGHTS = Path(__file__).with_name("weights.json")
"""Made by recipes/reassembly_weights.py. They turn clues into the log of a likelihood ratio."""

_SUCCESSORS_KEPT = 48
_PAIRS_AT_ONCE = 200_000
# The share of fragments that are expected to lack a successor: their document ends, or the next is lost.
_LOOSE_SHARE = 0.03
# What a document's two ends look like, and how many times likelier than any other cut they are to look so.
_ENDING, _ENDING_ODDS = re.compile(rb"[.!?\"\x80-\xff]\r?\n\s*\Z|[.!?]\Z"), 30
_OPENING, _OPENING_ODDS = re.compile(rb'"?[A-Z]'), 10


class Link(NamedTuple):
    fragment: int
    """Its place among the fragments that were given."""
    confidence: float
    """The probability that it follows the entry before; 0 if it is first or seems to begin a document."""


def reassemble(
    fragments: Sequence[bytes], model: Model, progress: Callable[[float], None] = lambda share: None
) -> list[Link]:
    """Every fragment exactly once, in reading order. Blank ones, which offer no clue, come last.

    The order in which they are given makes no difference.

    >>> pieces = [b"ed States of America.", b"He was President of the Unit"]
    >>> [link.fragment for link in reassemble(pieces, Model.default())]
    [1, 0]
    """
    check_count(len(fragments))
    # An editor may have put a byte order mark on each.
    fragments = [text.removeprefix(codecs.BOM_UTF8) for text in fragments]
    given = sorted((place for place, text in enumerate(fragments) if text.strip()), key=fragments.__getitem__)
    blank = [Link(place, 0.0) for place, text in enumerate(fragments) if not text.strip()]
    if len(given) < 2:
        return [Link(place, 0.0) for place in given] + blank
    graph = _possible_links([fragments[place] for place in given], model, progress)
    belief = beliefs(graph)
    onward = chains(graph, belief)
    order = []
    for fragment in sorted(set(range(graph.size)) - set(graph.second[list(onward.values())].tolist())):
        order.append(Link(given[fragment], 0.0))
        while (link := onward.get(fragment)) is not None:
            fragment = int(graph.second[link])
            order.append(Link(given[fragment], float(belief[link]) if graph.log_odds[link] > 0 else 0.0))
    return order + blank


def check_count(fragments: int) -> None:
    if fragments > MOST_FRAGMENTS:
        raise InputError(
            f"there are {fragments:,} fragments, and the limit is {MOST_FRAGMENTS:,}. Take them in groups."
        )


def _possible_links(fragments: list[bytes], model: Model, progress: Callable[[float], None]) -> Graph:
    """Each fragment's likeliest successors. Keeping a few holds memory in proportion to the fragments."""
    size, kept = len(fragments), min(_SUCCESSORS_KEPT, len(fragments) - 1)
    fitted = json.loads(WEIGHTS.read_text())["weights"]
    clues, weights = Clues(fragments, model), np.array([fitted[clue] for clue in CLUES])
    # Cutting a link makes one more document, which could stand at any place among the others.
    cut = np.log(_LOOSE_SHARE * max(1, _LOOSE_SHARE * size))
    ends = _log_odds([bool(_ENDING.search(text[-16:])) for text in fragments], _ENDING_ODDS)
    starts = _log_odds([bool(_OPENING.match(text)) for text in fragments], _OPENING_ODDS)
    second, log_odds = np.empty((size, kept), np.int32), np.empty((size, kept))
    step = max(1, _PAIRS_AT_ONCE // size)
    for top in range(0, size, step):
        rows = range(top, min(top + step, size))
        scores = clues.after(rows, weights) @ weights - cut - ends[rows, None] - starts
        scores[range(len(rows)), rows] = -np.inf
        second[rows] = np.argpartition(-scores, kept - 1)[:, :kept]
        log_odds[rows] = np.take_along_axis(scores, second[rows], axis=1)
        progress(rows.stop / size)
    return Graph(size, np.arange(size, dtype=np.int32).repeat(kept), second.ravel(), log_odds.ravel())


def _log_odds(looks_so: list[bool], odds: float) -> Floats:
    """Half of all loose ends are taken to be a document's own, and half to border on a lost fragment."""
    log_odds: Floats = np.log(0.5 + 0.5 * odds * np.array(looks_so))
    return log_odds
