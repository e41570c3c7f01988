"""`Terminal`: a pane's output in, its screen, history and answers out. It does no I/O."""

from typing import Any

from pyte.modes import DECTCEM

from herdr.terminal import checkpoint, reading, reflow
from herdr.terminal.backlog import END_FRAME, Backlog
from herdr.terminal.device import SYNCHRONIZED, Device
from herdr.terminal.history import History
from herdr.terminal.modes import Modes
from herdr.terminal.notices import Host, Notice
from herdr.terminal.parser import Parser
from herdr.terminal.ring import Ring
from herdr.terminal.row import Row
from herdr.terminal.style import Line

MAX_COLS = 2000
MAX_ROWS = 500
DEFAULT_HISTORY_LIMIT = 10_000_000


def _bounded(cols: int, rows: int) -> tuple[int, int]:
    """Two columns at least, so that a wide character always fits."""
    return min(max(cols, 2), MAX_COLS), min(max(rows, 1), MAX_ROWS)


class Terminal:
    def __init__(
        self,
        cols: int,
        rows: int,
        history_limit: int = DEFAULT_HISTORY_LIMIT,
        ring: Ring | None = None,
    ) -> None:
        """`ring` is where history is kept; without one it gets memory of its own."""
        cols, rows = _bounded(cols, rows)
        self._device = Device(cols, rows, History(ring or Ring(history_limit), cols))
        self._parser = Parser(self._device)
        self._backlog = Backlog(self._device, self._parser)
        self.revision = 0
        """Rises with every byte of output, and with each resize and clear."""
        self.frames_ended = 0
        """Tells one open synchronized update from the next."""
        self._last_bytes = b""

    # Output

    def feed(self, data: bytes) -> None:
        self.revision += len(data)
        if self.synchronized:
            self.frames_ended += END_FRAME in self._last_bytes + data
        self._last_bytes = (self._last_bytes + data[-len(END_FRAME) :])[1 - len(END_FRAME) :]
        self._backlog.feed(data)

    def catch_up(self) -> None:
        """Apply the output that waits. Looking at the screen does so too."""
        self._backlog.catch_up()

    @property
    def waiting(self) -> int:
        """Bytes of output that have been put off."""
        return self._backlog.size

    @property
    def emulated(self) -> int:
        """A rising count of bytes that measures what replaying would cost."""
        return self._backlog.emulated

    @property
    def device(self) -> Device:
        """The screen, with all output applied."""
        self._backlog.catch_up()
        return self._device

    def take_replies(self) -> bytes:
        """Answers to the program's queries, in order."""
        replies = bytes(self._device.replies)
        self._device.replies.clear()
        return replies

    def take_notices(self) -> list[Notice]:
        notices = list(self._device.notices)
        self._device.notices.clear()
        return notices

    @property
    def synchronized(self) -> bool:
        """Whether a synchronized update is open. If it stays so, call `end_synchronized`."""
        return SYNCHRONIZED in self._device.mode or self._backlog.holds_frame

    @property
    def torn(self) -> bool:
        """Whether the screen shows half a frame.

        An open update is held back, so that the screen stays at the last whole frame, unless it
        is huge or asks a question.
        """
        return SYNCHRONIZED in self._device.mode and not self._parser.holds_frame

    def end_synchronized(self) -> None:
        self._backlog.catch_up()
        self._parser.end_frame()
        self.revision += 1

    # Changes from outside

    def resize(self, cols: int, rows: int) -> None:
        if (size := _bounded(cols, rows)) != (self.cols, self.rows):
            reflow.resize(self.device, *size)
            self.revision += 1

    def clear(self) -> None:
        """Wipe history and all but the cursor's line. The alternate screen is left alone."""
        if not self.alternate:
            self.device.keep_only_cursor_line()
            self.revision += 1

    def set_host(self, host: Host) -> None:
        """May leave a reply: a program can ask to be told when the colour scheme changes."""
        self._device.set_host(host)

    def forget_signals(self) -> None:
        """Drop the title, progress and status that an earlier program left."""
        self._device.title = self._device.progress = ""
        self._device.status_reports.clear()

    @property
    def keep_history_on_3j(self) -> bool:
        return self._device.keep_history_on_3j

    @keep_history_on_3j.setter
    def keep_history_on_3j(self, keep: bool) -> None:
        self._device.keep_history_on_3j = keep

    # State

    @property
    def cols(self) -> int:
        return self._device.columns

    @property
    def rows(self) -> int:
        return self._device.lines

    @property
    def title(self) -> str:
        return self._device.title

    @property
    def progress(self) -> str:
        return self._device.progress

    @property
    def status_reports(self) -> dict[str, str]:
        """The latest OSC 7501 payload of each record, by id. The root's id is empty."""
        return self._device.status_reports

    @property
    def alternate(self) -> bool:
        return self._device.alternate

    @property
    def modes(self) -> Modes:
        return self._device.modes

    def cursor_state(self) -> tuple[int, int, bool, int]:
        """Column, row, whether it is visible, and its DECSCUSR shape (0 is the user's own)."""
        device = self.device
        x = min(device.cursor.x, device.columns - 1)
        return x, device.cursor.y, DECTCEM in device.mode, device.cursor_shape

    # Content

    @property
    def history_rows(self) -> int:
        """How far the view can scroll back. The alternate screen has no history."""
        return 0 if self.alternate else self.device.history.row_count

    @property
    def scrolled_rows(self) -> int:
        """Rows that ever left the top. At one size, its rise is how far a pinned view moves."""
        history = self.device.history
        return history.dropped_rows + history.row_count

    def _clamped(self, offset: int) -> int:
        return min(offset, self.history_rows) if offset > 0 else 0

    def rows_in_view(self, offset_from_bottom: int = 0) -> list[Row]:
        return reading.rows_above(self.device, self.rows, self._clamped(offset_from_bottom))

    def viewport(self, offset_from_bottom: int = 0) -> list[Line]:
        cols = self.cols
        return [row.drawn or row.line(cols) for row in self.rows_in_view(offset_from_bottom)]

    def read(
        self, source: reading.Source, lines: int | None = None, ansi: bool = False, offset: int = 0
    ) -> tuple[str, bool]:
        """The text, and whether older rows were left out. `offset` is the user's scroll."""
        return reading.read(self.device, source, lines, ansi, self._clamped(offset))

    def mark(self) -> int:
        """Names the cursor's logical line, for `lines_since`."""
        device = self.device
        return reading.mark(device, device.saved[0].y if device.alternate else device.cursor.y)

    def top_mark(self) -> int:
        """Names the screen's first logical line. Nothing before it can change any more."""
        return reading.mark(self.device, 0)

    def wiped_since(self, mark: int) -> bool:
        """Whether the screen has been cleared since the mark was taken."""
        return reading.wiped_since(self.device, mark)

    def lines_since(self, mark: int = 0) -> list[str]:
        """The marked line and all after it, unwrapped and right-trimmed. 0 gives all history."""
        return reading.lines_since(self.device, mark)

    def ansi_lines_since(self, mark: int = 0) -> list[str]:
        """The same with colours and links. Each line starts and ends in the default look."""
        return reading.ansi_lines_since(self.device, mark)

    def ansi_since(self, mark: int = 0) -> bytes:
        """The same as output that prints it: text, colours, links and CR LF."""
        return reading.markup_since(self.device, mark)

    # Checkpoints

    def save(self, bare: bool = False) -> dict[str, Any]:
        return {
            "device": checkpoint.save(self.device, bare),
            "parser": self._parser.save(),
            "size": (self.cols, self.rows),
            "revision": self.revision,
            "cut_off": b"",  # Needed by 0.9.0, which takes over again if a handoff fails.
        }

    @classmethod
    def load(cls, saved: dict[str, Any], ring: Ring) -> Terminal:
        cols, rows = saved["size"]
        terminal = cls(cols, rows, ring=ring)
        checkpoint.load(terminal._device, saved["device"])
        terminal._parser.load(saved["parser"])
        terminal._parser.feed(saved.get("cut_off", b""))  # Checkpoints of 0.9.0 have it.
        terminal.revision = saved["revision"]
        return terminal
