"""From urwid canvases to the terminal's screen, writing only the rows that changed."""

import re
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

import urwid

from herdr.config.themes import Theme
from herdr.terminal import style
from herdr.terminal.cells import cells_of
from herdr.terminal.memo import Memo
from herdr.views.tui import ink
from herdr.views.tui.spans import Span

# Outside these ranges (emoji, combining marks, most scripts) terminals disagree about widths.
_DOUBTFUL_WIDTH = re.compile(
    "[^\x00-\u02ff\u0370-\u0482\u2010-\u2027\u2030-\u205e\u2190-\u2bff"
    "\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uac00-\ud7a3\ue000-\uf8ff\uff01-\uff60]"
)
_END_LINK = style.hyperlink("")


class Cursor(NamedTuple):
    col: int
    row: int
    shape: int = 0
    """As DECSCUSR numbers them; 0 is the user's own."""
    visible: bool = True


class Patch(NamedTuple):
    """A pane's line, for `cols` columns from a place on the screen."""

    col: int
    row: int
    cols: int
    line: style.Line


class Painter:
    def __init__(self, write: Callable[[str], None], theme: Theme, truecolour: bool) -> None:
        self._write = write
        self._theme = theme
        self._truecolour = truecolour
        self._brackets = Memo(self._brackets_of, 1 << 17, lambda look: 64 + len(str(look)))
        self._shown: dict[int, object] = {}
        self._cursor: Cursor | None = None

    def forget(self) -> None:
        """Assume nothing about what the screen shows."""
        self._shown.clear()

    def use(self, theme: Theme) -> None:
        if theme != self._theme:
            self._theme = theme
            self._brackets.clear()
            self.forget()

    def paint(self, canvas: urwid.Canvas, cursor: Cursor) -> None:
        rows = []
        for y, row in enumerate(canvas.content()):
            if self._shown.get(y) != row:
                self._shown[y] = row
                spans = [(look, text.decode(errors="replace")) for look, _, text in row]
                text = self._joined(spans)
                rows.append(f"\x1b[{y + 1}H{self._pinned(spans) if _doubtful(text) else text}")
        self._flush(rows, cursor)

    def patch(self, patches: Iterable[Patch], cursor: Cursor) -> bool:
        """Overwrite parts of rows with no widget rendered. False if it takes `paint` after all."""
        rows = []
        for col, y, cols, line in patches:
            text = self._joined(line)
            if _doubtful(text):
                return False
            self._shown.pop(y, None)
            rows.append(f"\x1b[{y + 1};{col + 1}H\x1b[m\x1b[{cols}X{text}")
        self._flush(rows, cursor)
        return True

    def _flush(self, rows: list[str], cursor: Cursor) -> None:
        before, self._cursor = self._cursor, cursor
        if not rows and cursor == before:
            return
        output = "".join(rows) + f"\x1b[{cursor.row + 1};{cursor.col + 1}H"
        if not before or cursor.shape != before.shape:
            output += f"\x1b[{cursor.shape} q"
        visibility = "\x1b[?25h" if cursor.visible else "\x1b[?25l"
        if len(rows) > 1:
            output = f"\x1b[?2026h\x1b[?25l{output}{visibility}\x1b[?2026l"
        elif not before or cursor.visible != before.visible:
            output += visibility
        self._write(output)

    def _joined(self, spans: Iterable[Span]) -> str:
        brackets = self._brackets
        return "".join([text.join(brackets[look]) for look, text in spans])

    def _pinned(self, spans: Iterable[Span]) -> str:
        """A whole row, going to the right column after each doubtful character."""
        pieces, col = ["\x1b[m\x1b[2K"], 0
        for look, text in spans:
            cells = cells_of(text)
            for index, cell in enumerate(cells):
                if _doubtful(cell):
                    after = index + 1 + (cells[index + 1 : index + 2] == [""])
                    cells[index] += f"\x1b[{col + after + 1}G"
            pieces.append("".join(cells).join(self._brackets[look]))
            col += len(cells)
        return "".join(pieces)

    def _brackets_of(self, look: Hashable) -> tuple[str, str]:
        parameters, _, link = ink.style_of(look, self._theme).partition(" ")
        start = style.sgr(parameters if self._truecolour else ink.within_256_colours(parameters))
        return (start + style.hyperlink(link), _END_LINK) if link else (start, "")


def _doubtful(text: str) -> bool:
    return not text.isascii() and _DOUBTFUL_WIDTH.search(text) is not None
