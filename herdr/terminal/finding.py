"""Finding things among the cells: copy-mode search, links and double-click tokens."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from herdr.terminal import markup
from herdr.terminal.emulator import Terminal
from herdr.terminal.pen import link_of
from herdr.terminal.row import Row, group_wrapped, join
from herdr.terminal.selection import Point, Range, rows_between

MAX_MATCHES = 1024
_NEARBY_ROWS = 64
_URL = re.compile(r"""https?://[^\s<>"'`\u2500-\u257f]+""", re.IGNORECASE)
_TOKEN = re.compile(r"""[^\s<>"'`()\[\]{},;|\u2500-\u257f]+""")
_CLOSERS = {")": "(", "]": "[", "}": "{"}


class _Text:
    """A logical line's text, and the way from its characters to cells."""

    def __init__(self, top: int, rows: Sequence[Row]) -> None:
        self.line = join(rows)
        self.text = self.line.text
        self._top = top
        self._row_starts = [0, *accumulate(len(row.cells) for row in rows[:-1])]
        self._offsets = [0, *accumulate(map(len, self.line.cells))]

    def cell_at(self, point: Point) -> int:
        return self._row_starts[point.row - self._top] + point.col

    def cells(self, start: int, end: int) -> range:
        """The cells that hold `text[start:end]`."""
        last = bisect_right(self._offsets, end - 1) - 1
        wide = self.line.cells[last + 1 : last + 2] == [""]
        return range(bisect_right(self._offsets, start) - 1, last + wide + 1)

    def range_of(self, cells: range) -> Range:
        return Range(self._point(cells[0]), self._point(cells[-1]))

    def _point(self, cell: int) -> Point:
        y = bisect_right(self._row_starts, cell) - 1
        return Point(self._top + y, cell - self._row_starts[y])


class Matches(NamedTuple):
    ranges: list[Range]
    """At most `MAX_MATCHES`, around the current one."""
    total: int
    current: int | None
    """An index into `ranges`."""
    current_global: int | None


class _Section(NamedTuple):
    top: int
    data: bytes
    screen: list[Row]
    hits: int


def _sections(terminal: Terminal, pattern: re.Pattern[str]) -> Iterator[_Section]:
    """History by blocks, the last with the screen. Hits are counted without laying out."""
    device = terminal.device
    blocks = [(b"", 0)] if device.alternate else list(device.history.blocks())
    top = 0
    for index, (data, rows) in enumerate(blocks, 1):
        screen = device.grid if index == len(blocks) else []
        text = markup.plain_text(data + b"".join(map(markup.encode, screen)))
        yield _Section(top, data, screen, len(pattern.findall(text)))
        top += rows


def _lines(section: _Section, cols: int, pattern: re.Pattern[str]) -> Iterator[_Text]:
    """The section's lines that may hold a hit."""
    *lines, unfinished = section.data.split(markup.NEWLINE)
    top = section.top
    for line in lines:
        if pattern.search(markup.plain_text(line)):
            yield _Text(top, markup.decode(line)[0].wrap(cols))
        top += markup.height(line, cols)
    rows = markup.decode(unfinished)[0].wrap(cols) if unfinished else []
    for row in rows:
        row.wrapped = True
    for group in group_wrapped(rows + section.screen):
        yield _Text(top, group)
        top += len(group)


def search(
    terminal: Terminal, query: str, forward: bool, cursor: Point, previous: Range | None = None
) -> Matches:
    """Literal, and case-sensitive only if `query` has a capital.

    The current match is the next one beyond `previous`, or else `cursor`, wrapping round.
    """
    if not query or "\n" in query:
        return Matches([], 0, None, None)
    pattern = re.compile(re.escape(query), 0 if query != query.lower() else re.IGNORECASE)
    sections = list(_sections(terminal, pattern))
    hits_before = [0, *accumulate(section.hits for section in sections)]
    if not (total := hits_before[-1]):
        return Matches([], 0, None, None)

    def ranges_in(section: _Section) -> list[Range]:
        return [
            line.range_of(line.cells(*hit.span()))
            for line in _lines(section, terminal.cols, pattern)
            for hit in pattern.finditer(line.text)
        ]

    origin = previous.start if previous else cursor
    here = max(0, bisect_right([section.top for section in sections], origin.row) - 1)
    starts = [found.start for found in ranges_in(sections[here])]
    index = bisect_right(starts, origin) if forward else bisect_left(starts, origin) - 1
    current = (hits_before[here] + index) % total

    first = max(0, min(current - MAX_MATCHES // 2, total - MAX_MATCHES))
    ranges: list[Range] = []
    for section, before in zip(sections, hits_before, strict=False):
        if section.hits and first - section.hits < before < first + MAX_MATCHES:
            ranges += ranges_in(section)[max(0, first - before) : first + MAX_MATCHES - before]
    # Stored text can hold marks that no cell kept, so a hit may have been counted and not found.
    return Matches(
        ranges, total, current - first if current - first < len(ranges) else None, current
    )


def _line_at(terminal: Terminal, point: Point) -> tuple[_Text, int] | None:
    """The logical line under `point`, and which of its cells that is."""
    top = max(0, point.row - _NEARBY_ROWS)
    for group in group_wrapped(rows_between(terminal, top, point.row + _NEARBY_ROWS)):
        if top <= point.row < top + len(group):
            line = _Text(top, group)
            written = 0 <= point.col < len(group[point.row - top].cells)
            return (line, line.cell_at(point)) if written else None
        top += len(group)
    return None


def _without_prose(text: str) -> str:
    """Without the punctuation that belongs to the sentence around it."""
    surplus = {end: text.count(end) - text.count(start) for end, start in _CLOSERS.items()}
    length = len(text)
    while length > 1 and ((last := text[length - 1]) in ".,;:!?" or surplus.get(last, 0) > 0):
        surplus[last] = surplus.get(last, 0) - 1
        length -= 1
    return text[:length]


def _match_at(line: _Text, cell: int, pattern: re.Pattern[str]) -> tuple[str, Range] | None:
    for match in pattern.finditer(line.text):
        text = _without_prose(match[0])
        if cell in (cells := line.cells(match.start(), match.start() + len(text))):
            return text, line.range_of(cells)
    return None


def link_at(terminal: Terminal, point: Point) -> tuple[str, Range] | None:
    """The OSC 8 link or visible http(s) URL under `point`, and its cells."""
    if not (found := _line_at(terminal, point)):
        return None
    line, cell = found
    pens = line.line.pens
    if not (url := link_of(pens[cell])):
        return _match_at(line, cell, _URL)
    start = end = cell
    while start and link_of(pens[start - 1]) == url:
        start -= 1
    while end < len(pens) and link_of(pens[end]) == url:
        end += 1
    return url, line.range_of(range(start, end))


def token_at(terminal: Terminal, point: Point) -> tuple[str, Range] | None:
    """What a double click on `point` selects. Paths and URLs stay whole."""
    found = _line_at(terminal, point)
    return (_match_at(*found, _URL) or _match_at(*found, _TOKEN)) if found else None
