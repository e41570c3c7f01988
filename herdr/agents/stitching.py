"""Joining the overlapping screens of a program that is being scrolled up."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

_SCROLLBAR = " █▀▄▐▕░▒│┃"


class Overlap(NamedTuple):
    """Row `first` of the earlier screen is the first that shows `shift` rows lower in the later."""

    first: int
    shift: int


def find_overlap(earlier: Sequence[str], later: Sequence[str]) -> Overlap | None:
    """Rows that repeat have no say, nor do those that stay put, such as the input box."""
    old, new = ([row.rstrip(_SCROLLBAR) for row in rows] for rows in (earlier, later))
    counts = Counter(old) | Counter(new)
    places = {row: index for index, row in enumerate(new) if row and counts[row] == 1}
    moves = [
        Overlap(index, places[row] - index)
        for index, row in enumerate(old)
        if places.get(row, -1) > index
    ]
    if not moves:
        return None
    votes = Counter(move.shift for move in moves)
    shift = min(votes, key=lambda each: (-votes[each], each))
    return next(move for move in moves if move.shift == shift)


def extend_upwards(known: Sequence[str], later: Sequence[str], overlap: Overlap) -> list[str]:
    """`known` starts with the earlier screen."""
    return [*later[: overlap.first + overlap.shift], *known[overlap.first :]]
