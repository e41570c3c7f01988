"""Copy mode: a cursor in a pane's history. The server, which has the text, finds words and hits."""

from collections.abc import Iterator
from functools import partial
from typing import Literal

from herdr.model import Pane, geometry
from herdr.protocol.methods import scrollback
from herdr.terminal.keys import Key
from herdr.views.tui import dialogs, ink
from herdr.views.tui.hints import hints, key_name
from herdr.views.tui.selection import Cell, Mark, Selection, cell_of
from herdr.views.tui.spans import Spans
from herdr.views.tui.ui import Mode, Stale, Ui
from herdr.views.tui.viewpoint import Place

_STEPS = {
    **dict.fromkeys(("h", "left"), (0, -1)),
    **dict.fromkeys(("j", "down"), (1, 0)),
    **dict.fromkeys(("k", "up"), (-1, 0)),
    **dict.fromkeys(("l", "right"), (0, 1)),
}
_PAGES = {"ctrl u": 0.5, "ctrl d": -0.5, "ctrl b": 1, "ctrl f": -1, "page up": 1, "page down": -1}
_MOTIONS: dict[str, scrollback.Motion] = {
    "w": "next_word_start",
    "b": "previous_word_start",
    "e": "next_word_end",
    "W": "next_big_word_start",
    "B": "previous_big_word_start",
    "E": "next_big_word_end",
    "{": "previous_paragraph",
    "}": "next_paragraph",
    "^": "first_non_blank",
    "$": "line_end",
    "end": "line_end",
}
_CURSOR = ink.Ink("contrast", "text")
_MATCH = ink.Ink("text", "surface1")
_CURRENT_MATCH = ink.Ink("contrast", "yellow")


def copy_selection(ui: Ui) -> None:
    if selection := ui.selection:
        reading = selection.reading(ui.live.screen(selection.terminal))
        ui.request(reading, lambda read: ui.copy(read.text))


class CopyMode(Mode):
    badge = "COPY"
    yields_to_prefix = True

    def __init__(self, ui: Ui, pane: Pane) -> None:
        super().__init__(ui)
        self.pane = pane.id
        self._terminal = pane.terminal
        self._screen = ui.live.screen(pane.terminal)
        frame = self._screen.frame
        col, row, _, _ = frame.cursor
        # Where we have asked the view to be, which frames confirm later. None follows the output.
        self._pinned_top = self._screen.top_row if frame.offset else None
        self._cursor = Cell(self._top + (frame.rows - 1 if frame.offset else row), col)
        self._typing: dialogs.base.LineEdit | None = None
        self._query = ""
        self._forward = False
        self._matches: list[Mark] = []
        self._current: Mark | None = None
        self._tally = ""
        self._skipped: int | None = None

    @property
    def _top(self) -> int:
        bottom = self._screen.frame.scrolled_rows
        wanted = bottom if self._pinned_top is None else self._pinned_top
        return min(max(wanted, self._screen.oldest_row), bottom)

    @property
    def cursor(self) -> Cell:
        """Output may have carried its row out of view."""
        last = self._top + self._screen.frame.rows - 1
        return Cell(max(min(self._cursor.row, last), self._top), self._cursor.col)

    def key(self, key: Key, here: Place) -> None:
        name, (row, col) = key_name(key), self.cursor
        if self._typing is not None:
            self._edit_query(self._typing, name)
        elif name in _STEPS:
            self._move(Cell(row + _STEPS[name][0], col + _STEPS[name][1]))
        elif name in _PAGES:
            self.scroll(round(_PAGES[name] * self._screen.frame.rows))
        elif name in _MOTIONS:
            motion = scrollback.PaneCopyMotion(self.pane, self._point(self.cursor), _MOTIONS[name])
            self.ui.request(motion, lambda moved: self._move(cell_of(moved.cursor, self._screen)))
        elif name in ("0", "home"):
            self._move(Cell(row, 0))
        elif name in ("g", "G"):
            self._move(Cell(self._screen.oldest_row if name == "g" else self._screen.newest_row, 0))
        else:
            self._command(name)
        self.ui.refresh(Stale.FLOATS)

    def paste(self, text: str) -> None:
        if self._typing is not None:
            self._typing.paste(text)
            self.ui.refresh(Stale.FLOATS)

    def scroll(self, rows: int) -> None:
        """Move the view and the cursor together. Positive is up."""
        row, col = self.cursor
        self._pin(self._top - rows)
        self._move(Cell(row - rows, col))

    def find_nth(self, query: str, skipped: int) -> None:
        """Go to a match, counting from the newest, once a frame says where the pane ends."""
        self._query, self._forward, self._skipped = query, False, skipped
        if self.ui.shown_tab and self.pane in geometry.frames(self.ui.shown_tab):
            self.framed(self._terminal)

    def framed(self, terminal: str) -> None:
        if self._skipped is not None and terminal == self._terminal:
            end = Cell(self._screen.newest_row, self._screen.frame.cols)
            self._search(False, end, self._skipped)
            self._skipped = None

    def marks(self, terminal: str) -> Iterator[Mark]:
        if terminal != self._terminal:
            return
        if self._current and not self.ui.selection:
            top, rows = self._screen.top_row, self._screen.frame.rows
            yield from (m for m in self._matches if m.end.row >= top and m.start.row < top + rows)
            yield self._current
        yield Mark(self.cursor, self.cursor, _CURSOR)

    def cursor_row(self, terminal: str) -> int | None:
        return self.cursor.row - self._screen.top_row if terminal == self._terminal else None

    def hints(self) -> Spans:
        if self._typing is not None:
            text, at = self._typing.edit_text + " ", self._typing.edit_pos
            prompt = ink.KEY, "/" if self._forward else "?"
            return [prompt, (None, text[:at]), (_CURSOR, text[at]), (None, text[at + 1 :])]
        if self.ui.selection:
            return hints(("y", "copy"), ("esc", "clear"), ("hjkl w b e", "extend"))
        search = ("n N", "next") if self._query else ("/ ?", "search")
        return hints(("q", "leave"), ("v", "select"), search, ("PageUp", "scroll"), ("g G", "ends"))

    def status(self) -> Spans:
        return [(ink.SOFT, f"{self._query} "), (ink.KEY, f"{self._tally} ")] if self._query else ()

    def leave(self) -> None:
        self._pin(self._screen.frame.scrolled_rows)
        self.ui.selection = None
        self.ui.enter(None)

    def _command(self, name: str) -> None:
        ui = self.ui
        match name:
            case "v" | " " | "V":
                whole_lines, old = name == "V", ui.selection
                anchor = old.anchor if old else self.cursor
                new = Selection(self.pane, self._terminal, anchor, self.cursor, whole_lines)
                ui.selection = None if old and old.whole_lines == whole_lines else new
            case "y" | "enter":
                if not ui.selection and self._current:
                    ui.selection = Selection(self.pane, self._terminal, *self._current[:2])
                copy_selection(ui)
                self.leave()
            case "/" | "?":
                self._typing, self._forward = dialogs.base.LineEdit(), name == "/"
            case "n" | "N" if self._query:
                self._search(self._forward == (name == "n"), self.cursor)
            case "esc" if ui.selection or self._query:
                ui.selection, self._query, self._matches, self._current = None, "", [], None
            case "q" | "esc" | "ctrl c":
                self.leave()

    def _edit_query(self, edit: dialogs.base.LineEdit, name: str) -> None:
        if name not in ("enter", "esc", "ctrl c"):
            edit.press(name)
            return
        self._typing = None
        if name == "enter" and (query := edit.edit_text or self._query):
            self._query = query
            self._search(self._forward, self.cursor)

    def _search(self, forward: bool, start: Cell, skipped: int = 0) -> None:
        direction: Literal["forward", "backward"] = "forward" if forward else "backward"
        search = scrollback.PaneCopySearch(self.pane, self._query, direction, self._point(start))
        self.ui.request(search, partial(self._found, skipped))

    def _found(self, skipped: int, found: scrollback.CopySearchResult) -> None:
        self._matches = [
            Mark(cell_of(match.start, self._screen), cell_of(match.end, self._screen), _MATCH)
            for match in found.matches
        ]
        self._current, self._tally = None, "no match"
        if found.current is not None and found.current_global is not None:
            skipped = min(skipped, found.current)
            self._current = self._matches[found.current - skipped]._replace(ink=_CURRENT_MATCH)
            self._tally = f"{found.current_global - skipped + 1}/{found.total}"
            rows, row = self._screen.frame.rows, self._current.start.row
            if not self._top <= row < self._top + rows - 1:
                self._pin(row - rows // 2)
            self._move(self._current.start)
        self.ui.refresh(Stale.FLOATS)

    def _point(self, cell: Cell) -> scrollback.Point:
        return cell.on_wire(self._screen)

    def _move(self, to: Cell) -> None:
        screen = self._screen
        row = min(max(to.row, screen.oldest_row), screen.newest_row)
        self._cursor = Cell(row, max(min(to.col, screen.frame.cols - 1), 0))
        # The mode bar may cover the last row, so the cursor stays above it where it can.
        self._pin(min(max(self._top, row - screen.frame.rows + 2), row))
        if self.ui.selection and self.ui.mode is self:
            self.ui.selection.cursor = self._cursor
        self.ui.refresh(Stale.CANVAS)

    def _pin(self, top: int) -> None:
        frame, before = self._screen.frame, self._top
        self._pinned_top = top if top < frame.scrolled_rows else None
        if self._top != before:
            offset = frame.scrolled_rows - self._top
            self.ui.link.request(scrollback.PaneScroll(self.pane, offset), lambda _: None)
