"""Choosing which excerpt to show, and which part of it."""

import itertools
from difflib import SequenceMatcher
from typing import Any, NamedTuple, Self

from unerase.simulator.report.wording import decoder_names, line, point_name
from unerase.simulator.results.excerpt import Marked
from unerase.simulator.results.results import Results

# Lining up two texts takes quadratic time, so only this much is searched for a telling part.
_SEARCHED = 500
_SHORTEST_MATCH = 4
_LONGEST_SLIP = 12


class Version(NamedTuple):
    """The text as it was stored, read or repaired."""

    name: str
    pieces: Marked
    outcome: str = ""


class Passage(NamedTuple):
    """One sector: as stored, as read, and then by each decoder."""

    point: str
    versions: list[Version]

    @classmethod
    def of(cls, point: str, excerpts: dict[str, Any], names: dict[str, str]) -> Self:
        first = next(iter(excerpts.values()))
        versions = [Version("stored", [(first["stored"], "ok")]), Version("read", first["damage"])]
        for label, excerpt in excerpts.items():
            exact = _text(excerpt["repair"]) == first["stored"]
            outcome = excerpt["status"] + ", but right" * (exact and excerpt["status"] == "unverified")
            versions.append(Version(names.get(label, line(label)), excerpt["repair"], outcome))
        return cls(point, versions)

    def interest(self) -> tuple[bool, int, int]:
        """Highest where some decoder mends the damage, and decoders differ most."""
        damage, *repairs = (_spoilt(version.pieces) for version in self.versions[1:])
        return 0 in repairs and damage > 0, len(set(repairs)), damage if 0 in repairs else -min(repairs)

    def shortened(self, width: int) -> Self:
        """The `width` characters in which the decoders' versions differ most."""
        stored = _text(self.versions[0].pieces)[:_SEARCHED]
        letters = [_letters(version.pieces)[: 2 * _SEARCHED] for version in self.versions]
        places = [_places(stored, "".join(letter for letter, _ in own)) for own in letters]
        places[1] = places[0]

        def window(start: int) -> list[Marked]:
            end = min(start + width, len(stored))
            if end < len(stored):
                end = max(stored.rfind(" ", start, end + 1), end - width // 3)
            return [own[place[start] : place[end]] for own, place in zip(letters, places, strict=True)]

        def telling(start: int) -> tuple[int, int]:
            views = window(start)[2:]
            return len(set(map(tuple, views))), sum(
                mark.startswith("wrong") for view in views for _, mark in view
            )

        starts = [at for at in range(max(1, len(stored) - width + 1)) if at == 0 or stored[at - 1].isspace()]
        chosen = window(max(starts, key=telling))
        return self._replace(
            versions=[
                old._replace(pieces=_joined(new)) for old, new in zip(self.versions, chosen, strict=True)
            ]
        )


def passages(results: Results) -> list[Passage]:
    """One for each point, in order."""
    names = decoder_names(results)
    return [
        Passage.of(point_name(example["point"], results.keys), example["decoders"], names)
        for example in results.examples
    ]


def _text(pieces: Marked) -> str:
    return "".join(text for text, _ in pieces)


def _spoilt(pieces: Marked) -> int:
    return sum(len(text) for text, mark in pieces if not mark.startswith("ok"))


def _letters(pieces: Marked) -> Marked:
    return [(letter, mark) for text, mark in pieces for letter in text]


def _joined(letters: Marked) -> Marked:
    return [(_text(list(run)), mark) for mark, run in itertools.groupby(letters, lambda letter: letter[1])]


def _places(stored: str, version: str) -> list[int]:
    """For each place in `stored`, and its end, the matching place in `version`."""
    matches = SequenceMatcher(None, stored, version, autojunk=False).get_matching_blocks()
    places: list[int] = []
    shift = 0
    for start, there, size in matches:
        # In garbled text, short or distant matches are chance.
        if size >= _SHORTEST_MATCH and abs(there - start - shift) <= _LONGEST_SLIP:
            places += [min(at + shift, there) for at in range(len(places), start)]
            places += range(there, there + size)
            shift = there - start
    return places + [at + shift for at in range(len(places), len(stored) + 1)]
