"""Joining the overlapping screens of a program that is being scrolled up."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

_SCROLLBAR = " █▀▄▐▕░▒│┃"


class Overlap(NamedTuple):
    """Row `first` of the earlier screen is the first that shows `shift` rows lower in the later."""

    first: int
    shift: int


def find_overlap(earlier: Sequence[str], later: Sequence[str]) -> Overlap | None:
    """Rows that have not moved, such as a header or the input box, have no say."""
    old, new = ([row.rstrip(_SCROLLBAR) for row in rows] for rows in (earlier, later))
    places = defaultdict(list)
    for index, row in enumerate(new):
        places[row].append(index)
    moves = [
        Overlap(index, place - index)
        for index, row in enumerate(old)
        if row and index not in places[row]
        for place in places[row]
        if place > index
    ]
    if not moves:
        return None
    votes = Counter(move.shift for move in moves)
    shift = min(votes, key=lambda each: (-votes[each], each))
    return next(move for move in moves if move.shift == shift)


def extend_upwards(known: Sequence[str], later: Sequence[str], overlap: Overlap) -> list[str]:
    """`known` starts with the earlier screen."""
    return [*later[: overlap.first + overlap.shift], *known[overlap.first :]]
