"""What the server tells a view beyond the journal: screens, titles and git status."""

from collections.abc import Iterable

from herdr.events.tabs import Rect
from herdr.model import Session
from herdr.protocol import stream
from herdr.terminal.keys import Key
from herdr.terminal.style import Line
from herdr.views.tui.painter import Cursor, Patch

_NO_FRAME = stream.Frame("", 0, 0, True, {}, (0, 0, False, 0), 0, 0, 0, False, 0, False, False)
_PAGE_KEYS = {"pageup": 1, "pagedown": -1}


class Screen:
    """A terminal's view. Rows outside it are numbered so that scrolling never renumbers them."""

    def __init__(self) -> None:
        self.frame = _NO_FRAME
        self.lines: dict[int, Line] = {}
        self.unpainted: set[int] = set()

    def update(self, frame: stream.Frame) -> None:
        """A tab that comes back into view is sent whole, and mostly as we last drew it."""
        old = self.lines
        self.lines = frame.lines if frame.full else old | frame.lines
        touched = old.keys() | frame.lines.keys() if frame.full else frame.lines.keys()
        self.unpainted.update(y for y in touched if old.get(y) != self.lines.get(y))
        self.frame = frame

    @property
    def top_row(self) -> int:
        return self.frame.scrolled_rows - self.frame.offset

    @property
    def oldest_row(self) -> int:
        return self.frame.scrolled_rows - self.frame.max_offset

    @property
    def newest_row(self) -> int:
        return self.frame.scrolled_rows + self.frame.rows - 1

    def fits(self, rect: Rect) -> bool:
        return self.frame.cols <= rect.width and self.frame.rows <= rect.height

    def patches(self, rect: Rect) -> Iterable[Patch]:
        return [
            Patch(rect.x, rect.y + y, rect.width, self.lines.get(y, ()))
            for y in sorted(self.unpainted)
            if y < rect.height
        ]

    def cursor_in(self, rect: Rect) -> Cursor:
        col, row, visible, shape = self.frame.cursor
        if self.frame.offset or col >= rect.width or row >= rect.height:
            return Cursor(rect.x, rect.y, visible=False)
        return Cursor(rect.x + col, rect.y + row, shape, visible)

    def rows_paged_by(self, key: Key) -> int:
        """How far a page key scrolls the history; 0 if the program should have it instead."""
        frame = self.frame
        full_screen_program = frame.alternate or frame.mouse_tracking
        # A pager sets application cursor keys; a line editor that does also asks for pastes.
        pager = frame.application_cursor and not frame.bracketed_paste
        if full_screen_program or pager or key.held or key.kind == "release":
            return 0
        return _PAGE_KEYS.get(key.name, 0) * max(frame.rows - 1, 1)


class Live:
    def __init__(self) -> None:
        self.screens: dict[str, Screen] = {}
        self.titles: dict[str, stream.Title] = {}
        self.git: dict[str, stream.GitStatus] = {}
        self.status_outputs: dict[str, str] = {}
        self.window_title: str | None = None
        self.trouble: str | None = None
        self.foreground = True
        self.unreachable = False

    def screen(self, terminal: str) -> Screen:
        if terminal not in self.screens:
            self.screens[terminal] = Screen()
        return self.screens[terminal]

    def prune(self, state: Session) -> None:
        for closed in (self.screens.keys() | self.titles.keys()) - set(state.terminals):
            self.screens.pop(closed, None)
            self.titles.pop(closed, None)
