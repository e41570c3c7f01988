"""Stretches of a pane's text, in rows that keep their numbers as the pane scrolls."""

from dataclasses import dataclass
from typing import NamedTuple

from herdr.protocol.methods import scrollback
from herdr.views.tui.ink import Ink
from herdr.views.tui.live import Screen

SELECTED = Ink("contrast", "accent")


class Cell(NamedTuple):
    row: int
    col: int

    def on_wire(self, screen: Screen) -> scrollback.Point:
        """The API counts from the oldest row that is still kept."""
        row = min(max(self.row, screen.oldest_row), screen.newest_row)
        return scrollback.Point(max(row - screen.oldest_row, 0), self.col)


def cell_of(point: scrollback.Point, screen: Screen) -> Cell:
    return Cell(point.row + screen.oldest_row, point.col)


class Mark(NamedTuple):
    """Both ends are inclusive."""

    start: Cell
    end: Cell
    ink: Ink

    def columns(self, row: int, cols: int) -> range:
        if not self.start.row <= row <= self.end.row:
            return range(0)
        start = self.start.col if row == self.start.row else 0
        return range(start, self.end.col + 1 if row == self.end.row else cols)


@dataclass
class Selection:
    pane: str
    terminal: str
    anchor: Cell
    cursor: Cell
    whole_lines: bool = False

    def mark(self, screen: Screen) -> Mark:
        start, end = sorted((self.anchor, self.cursor))
        if self.whole_lines:
            start, end = Cell(start.row, 0), Cell(end.row, max(screen.frame.cols - 1, 0))
        return Mark(start, end, SELECTED)

    def reading(self, screen: Screen) -> scrollback.PaneSelectionRead:
        start, end, _ = self.mark(screen)
        return scrollback.PaneSelectionRead(self.pane, start.on_wire(screen), end.on_wire(screen))
