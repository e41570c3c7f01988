"""Selections and copy-mode motions. Row 0 is the oldest row of history."""

import string
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice, pairwise
from typing import NamedTuple

from herdr.terminal import reading
from herdr.terminal.emulator import Terminal
from herdr.terminal.row import Row

MAX_TRAVEL = 2000
"""Rows that a motion crosses in search of its target."""
_PAGE = 64
_PUNCTUATION = frozenset(string.punctuation) - {"_"}


class Point(NamedTuple):
    row: int
    col: int


class Range(NamedTuple):
    """Both ends are inclusive."""

    start: Point
    end: Point


class OutOfRange(ValueError):
    """A point is on no row of the terminal."""


def total_rows(terminal: Terminal) -> int:
    return terminal.history_rows + terminal.rows


def rows_between(terminal: Terminal, start: int, stop: int) -> list[Row]:
    total = total_rows(terminal)
    start, stop = max(start, 0), min(stop, total)
    return reading.rows_above(terminal.device, stop - start, total - stop) if start < stop else []


def _check(terminal: Terminal, *points: Point) -> None:
    for row, col in points:
        if not 0 <= row < total_rows(terminal) or col < 0:
            raise OutOfRange(f"no cell at row {row}, column {col}")


def _walk(terminal: Terminal, y: int, step: int) -> Iterator[tuple[int, Row]]:
    """Numbered rows from `y`, down (1) or up (-1)."""
    for near in range(y, y + step * MAX_TRAVEL, step * _PAGE):
        top = near if step > 0 else near - _PAGE + 1
        rows = list(enumerate(rows_between(terminal, top, top + _PAGE), max(top, 0)))
        if not rows:
            return
        yield from rows[::step]


def selected_text(terminal: Terminal, anchor: Point, cursor: Point) -> str:
    """The text between two cells, both included, in either order. Soft wraps are joined."""
    _check(terminal, anchor, cursor)
    (top, left), (bottom, right) = sorted((anchor, cursor))
    lines, pieces = [], []
    for y, row in enumerate(rows_between(terminal, top, bottom + 1), top):
        start = left if y == top else 0
        if row.cells[start : start + 1] == [""]:
            start -= 1
        pieces += row.cells[start : right + 1 if y == bottom else None]
        if not row.wrapped or y == bottom:
            lines.append("".join(pieces).rstrip(" "))
            pieces = []
    return "\n".join(lines)


def _small_word(cell: str) -> int:
    return 0 if cell.isspace() else 1 if cell in _PUNCTUATION else 2


def _big_word(cell: str) -> int:
    return 0 if cell.isspace() else 1


def _cells(terminal: Terminal, origin: Point, step: int) -> Iterator[tuple[Point, str]]:
    """Cells from `origin` on, itself included. A line's end is a blank."""
    for y, row in _walk(terminal, origin.row, step):
        cells = [(x, cell) for x, cell in enumerate(row.cells + [" "] * (not row.wrapped)) if cell]
        if y == origin.row:
            here = max(0, sum(x <= origin.col for x, _ in cells) - 1)
            cells = cells[here:] if step > 0 else cells[: here + 1]
        for x, cell in cells[::step]:
            yield Point(y, x), cell


def _next_word_start(kind_of: Callable[[str], int], terminal: Terminal, origin: Point) -> Point:
    for (_, before), (point, cell) in pairwise(_cells(terminal, origin, 1)):
        if kind_of(cell) not in (0, kind_of(before)):
            return point
    return origin


def _far_edge(kind_of: Callable[[str], int], step: int, terminal: Terminal, origin: Point) -> Point:
    """The last cell, in the direction of travel, of the first word that reaches past `origin`."""
    cells = chain(islice(_cells(terminal, origin, step), 1, None), [(origin, " ")])
    for (point, cell), (_, after) in pairwise(cells):
        if kind_of(cell) not in (0, kind_of(after)):
            return point
    return origin


def _edge_of_row(which: int, terminal: Terminal, origin: Point) -> Point:
    [row] = rows_between(terminal, origin.row, origin.row + 1)
    columns = [x for x, cell in enumerate(row.cells) if cell.strip()] or [0]
    return Point(origin.row, columns[which])


def _paragraph(step: int, terminal: Terminal, origin: Point) -> Point:
    for (_, before), (y, row) in pairwise(_walk(terminal, origin.row, step)):
        if before.text.strip() and not row.text.strip():
            return Point(y, origin.col)
    return origin


MOTIONS: dict[str, Callable[[Terminal, Point], Point]] = {
    "next_word_start": partial(_next_word_start, _small_word),
    "previous_word_start": partial(_far_edge, _small_word, -1),
    "next_word_end": partial(_far_edge, _small_word, 1),
    "next_big_word_start": partial(_next_word_start, _big_word),
    "previous_big_word_start": partial(_far_edge, _big_word, -1),
    "next_big_word_end": partial(_far_edge, _big_word, 1),
    "first_non_blank": partial(_edge_of_row, 0),
    "line_end": partial(_edge_of_row, -1),
    "previous_paragraph": partial(_paragraph, -1),
    "next_paragraph": partial(_paragraph, 1),
}


def move(terminal: Terminal, origin: Point, motion: str) -> Point:
    """Where one of `MOTIONS` leads; `origin` if it has no target."""
    _check(terminal, origin)
    return MOTIONS[motion](terminal, origin)
