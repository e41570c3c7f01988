"""The grid of rows, and what moves the cursor over it and edits it.

pyte supplies the cursor, margins, modes, tab stops and character sets. Its cell store is not
used: text goes into list rows a run at a time, and scrolling moves whole rows. As in pyte, the
cursor's x equals the width while a wrap is pending.
"""

from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

import pyte
from pyte import charsets
from pyte.modes import DECAWM, DECOM, IRM, LNM
from pyte.screens import Margins

from herdr.terminal import cells as clusters
from herdr.terminal.history import History
from herdr.terminal.pen import BACKGROUND, LOOK
from herdr.terminal.row import Row

# pyte's line-drawing set is the Linux console's, which also replaces + , - . 0 and h.
CHARSETS = {
    "B": charsets.LAT1_MAP,
    "0": charsets.LAT1_MAP[:0x5F] + charsets.VT100_MAP[0x5F:0x7F].replace("░", "␤"),
}


class SavedCursor(NamedTuple):
    x: int = 0
    y: int = 0
    pen: int = 0
    origin: bool = False
    charset: int = 0
    g0: str = CHARSETS["B"]
    g1: str = CHARSETS["B"]


class Screen(pyte.Screen):
    def __init__(self, cols: int, rows: int, history: History) -> None:
        self.history = history
        self.keep_history_on_3j = False
        self.wipes = 0
        self.wiped_at: deque[tuple[int, int]] = deque(maxlen=64)
        """(wipes before, number of the top line) for each place where the screen was wiped."""
        self.rows_to_discard = 0
        super().__init__(cols, rows)

    def reset(self) -> None:
        super().reset()
        self.grid = self.blank_rows(self.lines)
        self.primary: list[Row] | None = None
        """The primary screen's rows while the alternate screen is up."""
        self.saved = [SavedCursor(), SavedCursor()]
        self.pen = 0
        self.g1_charset = CHARSETS["B"]
        self._note_wipe()

    @property
    def alternate(self) -> bool:
        return self.primary is not None

    @property
    def display(self) -> list[str]:
        return [row.text + " " * (self.columns - len(row.cells)) for row in self.grid]

    @property
    def region(self) -> tuple[int, int]:
        return self.margins or (0, self.lines - 1)

    @property
    def writes_plainly(self) -> bool:
        """Whether text lands as it is, over what was there."""
        charset = self.g1_charset if self.charset else self.g0_charset
        return charset is CHARSETS["B"] and IRM not in self.mode

    def blank_rows(self, count: int, fill: int = 0) -> list[Row]:
        return [Row(fill, painted=True) for _ in range(count)]

    # Text

    def draw(self, data: str) -> None:
        charset = self.g1_charset if self.charset else self.g0_charset
        if charset is not CHARSETS["B"]:
            data = data.translate(charset)
        if DECAWM in self.mode:
            self._put(self._join_previous(data))
        else:
            # At the edge each character replaces the last, so what a mark joins depends on it.
            for text in [data] if data.isascii() else data:
                self._put(self._join_previous(text))

    def _join_previous(self, text: str) -> list[str]:
        """Give the cell before the cursor its part of `text`, and return the other cells."""
        row, x = self.grid[self.cursor.y], self.cursor.x
        inside_wide_cell = x < len(row.cells) and not row.cells[x]
        if not clusters.may_join(text) or not 0 < x <= len(row.cells) or inside_wide_cell:
            return clusters.cells_of(text)
        start = x - 1 if row.cells[x - 1] else x - 2
        cells = row.cells[start:x]
        clusters.extend(cells, text)
        if start == x - 1 and cells[1:2] == [""]:
            # The cell has grown wide: write it again, on the next row if need be.
            pen, self.pen = self.pen, row.pens[start]
            if IRM in self.mode:
                row.delete(start, 1, row.fill, self.columns)
            self.cursor.x = start
            self._put(cells[:2])
            self.pen = pen
        else:
            row.cells[start] = cells[0]
            row.drawn = None
        return cells[2 if cells[1:2] == [""] else 1 :]

    def _put(self, cells: list[str]) -> None:
        cursor, cols = self.cursor, self.columns
        done = 0
        while done < len(cells):
            end = min(len(cells), done + cols - cursor.x)
            if end < len(cells) and not cells[end]:
                end -= 1
            if end > done:
                row = self.grid[cursor.y]
                if IRM in self.mode:
                    row.insert(cursor.x, end - done, self.pen, cols)
                row.write(cursor.x, cells[done:end], self.pen)
                cursor.x += end - done
                done = end
            elif DECAWM in self.mode:
                self.grid[cursor.y].wrap_at(cursor.x)
                self.next_line()
            elif cells[-1]:
                cursor.x, done = cols - 1, len(cells) - 1
            else:
                break

    def repeat(self, count: int = 0) -> None:
        before = self.grid[self.cursor.y].cells[: self.cursor.x]
        if len(before) == self.cursor.x > 0:
            cells = clusters.cells_of(before[-1] or before[-2])
            self._put(cells * min(count or 1, self.columns))

    def define_charset(self, code: str, mode: str) -> None:
        charset = CHARSETS.get(code, CHARSETS["B"])
        if mode == "(":
            self.g0_charset = charset
        else:
            self.g1_charset = charset

    def alignment_display(self) -> None:
        self.set_margins()
        self.grid[:] = self.blank_rows(self.lines)
        for row in self.grid:
            row.write(0, "E" * self.columns, 0)

    # The cursor

    def _leave_edge(self) -> None:
        if self.cursor.x == self.columns:
            self.cursor.x -= 1

    def cursor_up(self, count: int | None = None) -> None:
        top = self.region[0]
        self.cursor.y = max(self.cursor.y - (count or 1), top if self.cursor.y >= top else 0)
        self._leave_edge()

    def cursor_down(self, count: int | None = None) -> None:
        bottom = self.region[1]
        limit = bottom if self.cursor.y <= bottom else self.lines - 1
        self.cursor.y = min(self.cursor.y + (count or 1), limit)
        self._leave_edge()

    def cursor_to_line(self, line: int | None = None) -> None:
        top = self.region[0] if DECOM in self.mode else 0
        self.cursor.y = top + (line or 1) - 1
        self.ensure_vbounds()
        self._leave_edge()

    def cursor_position(self, line: int | None = None, column: int | None = None) -> None:
        self.cursor_to_line(line)
        self.cursor_to_column(column)

    def tab(self) -> None:
        if self.cursor.x < self.columns:
            super().tab()
            self.cursor.x = min(self.cursor.x, self.columns - 1)

    @property
    def has_regular_tab_stops(self) -> bool:
        cols = self.columns
        return {stop for stop in self.tabstops if stop < cols} == set(range(8, cols, 8))

    def tab_forward(self, count: int = 0) -> None:
        if self.cursor.x < self.columns:
            stops = sorted(stop for stop in self.tabstops if stop > self.cursor.x)
            self.cursor.x = stops[(count or 1) - 1] if (count or 1) <= len(stops) else self.columns
            self.ensure_hbounds()

    def tab_back(self, count: int = 0) -> None:
        self._leave_edge()
        stops = sorted(stop for stop in self.tabstops if stop < self.cursor.x)
        self.cursor.x = stops[-(count or 1)] if (count or 1) <= len(stops) else 0

    def set_margins(self, top: int | None = None, bottom: int | None = None) -> None:
        margins = Margins((top or 1) - 1, min(bottom or self.lines, self.lines) - 1)
        whole = margins == (0, self.lines - 1)
        if whole or margins.top < margins.bottom:
            self.margins = None if whole else margins
            self.cursor_position()

    def save_cursor(self) -> None:
        self.saved[self.alternate] = SavedCursor(
            self.cursor.x,
            self.cursor.y,
            self.pen & LOOK,
            DECOM in self.mode,
            self.charset,
            self.g0_charset,
            self.g1_charset,
        )

    def restore_cursor(self) -> None:
        saved = self.saved[self.alternate]
        self.cursor.x, self.cursor.y = saved.x, saved.y
        self.pen = self.pen & ~LOOK | saved.pen
        self.charset, self.g0_charset, self.g1_charset = saved.charset, saved.g0, saved.g1
        (self.mode.add if saved.origin else self.mode.discard)(DECOM)
        self.ensure_hbounds()
        self.ensure_vbounds()

    # Scrolling

    def index(self) -> None:
        top, bottom = self.region
        if self.cursor.y == bottom:
            self.scroll_one(top, bottom, self.pen)
        elif self.cursor.y < self.lines - 1:
            self.cursor.y += 1
        self._leave_edge()

    def scroll_one(self, top: int, bottom: int, pen: int) -> None:
        self._retire(self.grid.pop(top), top)
        self.grid.insert(bottom, Row(pen & BACKGROUND))

    def next_line(self) -> None:
        self.cursor.x = 0
        self.index()

    def reverse_index(self) -> None:
        if self.cursor.y == self.region[0]:
            self.scroll_down()
            self._leave_edge()
        else:
            self.cursor_up()

    def _retire(self, row: Row, top: int) -> None:
        if self.rows_to_discard:
            self.rows_to_discard -= 1
        elif top == 0 and self.primary is None:
            self.history.push(row)

    def scroll_up(self, count: int = 0) -> None:
        top = self.region[0]
        for row in self._pull_up(top, count):
            self._retire(row, top)

    def scroll_down(self, count: int = 0) -> None:
        self._push_down(self.region[0], count)

    def insert_lines(self, count: int | None = None) -> None:
        if self.region[0] <= self.cursor.y <= self.region[1]:
            self._push_down(self.cursor.y, count)
            self._unwrap_above(self.cursor.y)
            self.carriage_return()

    def delete_lines(self, count: int | None = None) -> None:
        if self.region[0] <= self.cursor.y <= self.region[1]:
            self._pull_up(self.cursor.y, count)
            self._unwrap_above(self.cursor.y)
            self.carriage_return()

    def _pull_up(self, top: int, count: int | None) -> list[Row]:
        end = self.region[1] + 1
        rows = self.grid[top:end]
        gone = rows[: count or 1]
        self.grid[top:end] = rows[len(gone) :] + self.blank_rows(len(gone), self.pen & BACKGROUND)
        return gone

    def _push_down(self, top: int, count: int | None) -> None:
        end = self.region[1] + 1
        count = min(count or 1, end - top)
        blanks = self.blank_rows(count, self.pen & BACKGROUND)
        self.grid[top:end] = blanks + self.grid[top : end - count]
        self._unwrap_above(end)

    def _unwrap_above(self, y: int) -> None:
        if y:
            self.grid[y - 1].wrapped = False

    # Editing

    def insert_characters(self, count: int | None = None) -> None:
        self._shift(Row.insert, count or 1)

    def delete_characters(self, count: int | None = None) -> None:
        self._shift(Row.delete, count or 1)

    def _shift(self, edit: Callable[[Row, int, int, int, int], None], count: int) -> None:
        self._leave_edge()
        x, cols = self.cursor.x, self.columns
        edit(self.grid[self.cursor.y], x, min(count, cols - x), self.pen & BACKGROUND, cols)

    def erase_characters(self, count: int | None = None) -> None:
        self._leave_edge()
        self._erase(self.cursor.x, self.cursor.x + (count or 1))

    def _erase(self, start: int, end: int) -> None:
        if start < self.columns:
            self.grid[self.cursor.y].erase(start, end, self.pen & BACKGROUND, self.columns)

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        if how == 0:
            self._erase(self.cursor.x, self.columns)
        elif how == 1:
            self._erase(0, self.cursor.x + 1)
        elif how == 2:
            self._erase(0, self.columns)

    def erase_in_display(self, how: int = 0, *args: Any, **kwargs: Any) -> None:
        y, fill = self.cursor.y, self.pen & BACKGROUND
        if how == 2 or how == y == self.cursor.x == 0:
            self.grid[:] = self.blank_rows(self.lines, fill)
            if not self.alternate:
                self._note_wipe()
        elif how == 0:
            self.grid[y + 1 :] = self.blank_rows(self.lines - y - 1, fill)
            self.erase_in_line(0)
            if not self.cursor.x:
                self._unwrap_above(y)
        elif how == 1:
            self.grid[:y] = self.blank_rows(y, fill)
            self.erase_in_line(1)
        elif how == 3 and not self.keep_history_on_3j:
            self.history.clear()

    def _note_wipe(self) -> None:
        """Lines written from now on reuse the numbers of those that were on the screen."""
        if self.history.unfinished:
            self.history.push(Row())
        if self.wiped_at and self.wiped_at[-1][1] == self.history.line_count:
            self.wiped_at.pop()
        self.wiped_at.append((self.wipes, self.history.line_count))
        self.wipes += 1

    def keep_only_cursor_line(self) -> None:
        top = end = self.cursor.y
        while top and self.grid[top - 1].wrapped:
            top -= 1
        while end < self.lines - 1 and self.grid[end].wrapped:
            end += 1
        kept = self.grid[top : end + 1]
        self.grid[:] = kept + self.blank_rows(self.lines - len(kept))
        self.cursor.y -= top
        self.history.clear()
        self._note_wipe()

    def use_alternate(self, wanted: bool) -> None:
        if wanted and self.primary is None:
            self.primary, self.grid = self.grid, self.blank_rows(self.lines)
        elif not wanted and self.primary is not None:
            self.grid, self.primary = self.primary, None

    @property
    def scrolls_plainly(self) -> bool:
        """Whether lines of text would reach history just as they were printed."""
        return (
            self.margins is None
            and self.primary is None
            and self.pen <= LOOK
            and self.writes_plainly
            and DECAWM in self.mode
        )

    def soft_reset(self) -> None:
        self.mode -= {IRM, DECOM, LNM}
        self.mode.add(DECAWM)
        self.margins = None
        self.saved[self.alternate] = SavedCursor()
        self.pen = self.charset = 0
        self.g0_charset = self.g1_charset = CHARSETS["B"]
