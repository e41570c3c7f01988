"""A pane on the screen: its border, its text and its scrollbar."""

import os
from collections.abc import Callable
from itertools import groupby
from typing import Any

import urwid

from herdr.events.tabs import Rect
from herdr.model import Pane
from herdr.model.geometry import Frame
from herdr.views.tui import ink, spans
from herdr.views.tui.painter import Cursor
from herdr.views.tui.selection import Cell, Mark
from herdr.views.tui.spans import Span, Spans
from herdr.views.tui.ui import Ui
from herdr.views.tui.widgets.basics import SpansCanvas, thumb
from herdr.views.tui.widgets.borders import BorderCells

_BLANK: Span = (None, " ")
_DRAWN_CURSOR = ink.Ink(reverse=True)
_CURSOR_SHAPES = ("block", "steady_block", "underline", "steady_underline", "bar", "steady_bar")


class PaneBox(urwid.Widget):
    """`pane` is None for a popup. `on_mouse` finds the event in `ui.pointer`."""

    _sizing = frozenset([urwid.Sizing.BOX])

    def __init__(
        self,
        ui: Ui,
        terminal: str,
        pane: Pane | None,
        frame: Frame,
        borders: BorderCells,
        title: str,
        focused: bool,
        on_mouse: Callable[[PaneBox], object],
    ) -> None:
        super().__init__()
        self.ui = ui
        self.terminal = terminal
        self.pane = pane
        self.frame = frame
        self.screen = ui.live.screen(terminal)
        self.focused = focused
        self._borders = borders
        self._title = title
        self._on_mouse = on_mouse
        self._keeps_scrollbar = bool(pane and ui.preferences.config.ui.pane_scrollbars)
        self._rendered_with: tuple[Rect, range, bool] | None = None

    @property
    def text_rect(self) -> Rect:
        inside = self.frame.inside
        reserved = self._keeps_scrollbar and not self.screen.frame.alternate and inside.width > 1
        return Rect(inside.x, inside.y, inside.width - 1, inside.height) if reserved else inside

    @property
    def thumb(self) -> range:
        frame = self.screen.frame
        above, total = frame.max_offset - frame.offset, frame.max_offset + frame.rows
        return thumb(self.frame.inside.height, frame.rows, above, total)

    @property
    def is_patchable(self) -> bool:
        """Whether the changed lines, as they are, are all that changed in this box."""
        rect = self.text_rect
        unchanged = self._rendered_with == (rect, self.thumb, False)
        return unchanged and self.screen.fits(rect) and not self._marks()

    def invalidate(self) -> None:
        self._invalidate()

    def cursor(self) -> Cursor:
        cursor = self._cursor()
        return cursor._replace(visible=False) if self._draws_cursor() else cursor

    def render(self, size: Any, focus: bool = False) -> urwid.Canvas:
        rect, inside, text = self.frame.rect, self.frame.inside, self.text_rect
        marks, bar, lift = self._marks(), self.thumb, self._lift()
        self._rendered_with = (text, bar, bool(marks))
        before = range(rect.x, inside.x)
        after = range(inside.x + inside.width, rect.x + rect.width)
        rows = []
        for y in range(rect.y, rect.y + rect.height):
            if not inside.width or not 0 <= (row := y - inside.y) < inside.height:
                rows.append(self._edge(y))
                continue
            line = [self._borders.get((x, y), _BLANK) for x in before]
            line += self._text(row + lift, text.width, marks)
            if text.width < inside.width:
                line.append(self._scrollbar(row, bar))
            rows.append(line + [self._borders.get((x, y), _BLANK) for x in after])
        return SpansCanvas(rows, rect.width)

    def mouse_event(
        self, size: Any, event: str, button: int, col: int, row: int, focus: bool
    ) -> bool:
        self._on_mouse(self)
        return True

    def _lift(self) -> int:
        """The text moves up a row while the mode bar would cover the mode's cursor."""
        row = self.ui.mode.cursor_row(self.terminal) if self.ui.mode else None
        return int(row == self.ui.size[1] - 1 - self.frame.inside.y)

    def _text(self, row: int, cols: int, marks: list[Mark]) -> Spans:
        line: Spans = self.screen.lines.get(row, ())
        if self.pane and self.pane.restore_error and row < 2:
            notice = (ink.ERROR, self.pane.restore_error), (ink.SOFT, "press Enter for a shell")
            line = spans.shortened([notice[row]], cols)
        line = spans.cut(line, 0, cols)
        for mark in marks:
            if columns := mark.columns(self.screen.top_row + row, cols):
                line = spans.marked(line, columns.start, columns.stop, mark.ink)
        return line

    def _scrollbar(self, row: int, bar: range) -> Span:
        if row not in bar:
            return _BLANK
        return (ink.FAINT if self.focused else ink.RULE, "▐")

    def _edge(self, y: int) -> Spans:
        rect = self.frame.rect
        cells = [self._borders.get((x, y), _BLANK) for x in range(rect.x, rect.x + rect.width)]
        edge = [
            (look, "".join(glyph for _, glyph in run))
            for look, run in groupby(cells, lambda cell: cell[0])
        ]
        if not (self._title and y == rect.y and self.frame.borders.up and rect.width > 4):
            return edge
        look = ink.KEY if self.focused else ink.SOFT
        title = [_BLANK, *spans.shortened([(look, self._title)], rect.width - 4), _BLANK]
        rest = spans.cut(edge, 1 + spans.total_width(title), rect.width)
        return [*spans.cut(edge, 0, 1), *title, *rest]

    def _marks(self) -> list[Mark]:
        ui = self.ui
        marks = []
        if ui.selection and ui.selection.terminal == self.terminal:
            marks.append(ui.selection.mark(self.screen))
        if ui.mode:
            marks += ui.mode.marks(self.terminal)
        elif self.focused and self._draws_cursor() and self._cursor().visible:
            col, row, _, _ = self.screen.frame.cursor
            cell = Cell(self.screen.top_row + row, col)
            marks.append(Mark(cell, cell, _DRAWN_CURSOR))
        return marks

    def _cursor(self) -> Cursor:
        cursor = self.screen.cursor_in(self.text_rect)
        options = self.ui.preferences.config.experimental
        if options.reveal_hidden_cursor_for_cjk_ime and not (
            cursor.visible or self.screen.frame.offset
        ):
            agent = self.pane.agent.label if self.pane else None
            if not options.cjk_ime_agents or agent in options.cjk_ime_agents:
                shape = _CURSOR_SHAPES.index(options.cjk_ime_cursor_shape) + 1
                return cursor._replace(visible=True, shape=shape)
        return cursor

    def _draws_cursor(self) -> bool:
        choice = self.ui.preferences.config.ui.host_cursor
        return choice == "drawn" or (choice == "auto" and _UNDER_WSL)


_UNDER_WSL = "WSL_DISTRO_NAME" in os.environ
