"""A pane's screen as the rest of the server sees it: its terminal, size and scroll position."""

import contextlib
import fcntl
import mmap
import struct
import termios
from collections.abc import Callable

from herdr.actors.keeper_link import Held
from herdr.model import Refused
from herdr.protocol.shapes import ScrollInfo
from herdr.terminal.bookmarks import REMEMBERED
from herdr.terminal.emulator import Terminal
from herdr.terminal.notices import Host
from herdr.terminal.tape import Tape, UnreadableTape


class Screen:
    def __init__(self, held: Held, host: Host, after_crash: bool) -> None:
        # Called after output, a resize or a scroll, and once more when the pane closes.
        self.watchers: set[Callable[[], None]] = set()
        self.closed = False
        self.last_output_at: int | None = None
        self._master_fd = held.master_fd
        self._buffer = mmap.mmap(held.tape_fd, 0)
        try:
            self.tape = Tape.open(self._buffer, after_crash)
        except UnreadableTape:
            self.tape = Tape.start_over(self._buffer)
        self._terminal: Terminal | None = None
        self._host = host
        self._room: tuple[int, int, bool] | None = None
        self._owners_size: tuple[int, int] | None = None
        self._applied: tuple[int, int] | None = None
        # While scrolled back: the number of the row just above the view's bottom screenful.
        self._pinned_at: int | None = None

    @property
    def terminal(self) -> Terminal:
        """The first use replays the tape."""
        if self._terminal is None:
            if self.closed:
                raise Refused("pane_not_found", "the pane has closed")
            self._terminal = self.tape.terminal
            self._terminal.set_host(self._host)
            self.fit()
        return self._terminal

    def reopen(self) -> None:
        """Forget the terminal, which a bug may have left in any state. The tape has it all."""
        self.tape.close()
        self.tape, self._terminal = Tape.open(self._buffer), None
        self._applied = None  # So that the replay is followed by a fit, which wakes the watchers.

    def close(self) -> None:
        self.closed, self._terminal = True, None
        self.tape.close()
        self._buffer.close()
        self.changed()

    def changed(self) -> None:
        for watcher in list(self.watchers):
            watcher()

    def set_host(self, host: Host) -> None:
        self._host = host
        if self._terminal is not None:
            self._terminal.set_host(host)

    # Size

    def give_room(self, cols: int, rows: int, scrollbar: bool) -> None:
        """What the layout allows. A scrollbar takes a column, except on the alternate screen."""
        self._room = (cols, rows, scrollbar)
        self.fit()

    @property
    def owned(self) -> bool:
        """Whether a directly attached client sets the size."""
        return self._owners_size is not None

    def set_owners_size(self, size: tuple[int, int] | None) -> None:
        self._owners_size = size
        self.fit()

    def fit(self) -> None:
        terminal = self._terminal
        if terminal is None:
            return
        if self._owners_size is not None:
            size = self._owners_size
        elif self._room is not None:
            cols, rows, scrollbar = self._room
            size = (cols - (scrollbar and not terminal.alternate), rows)
        else:
            return
        if size == self._applied:
            return
        self._applied, offset = size, self.offset
        if size != (terminal.cols, terminal.rows):
            self.tape.resize(*size)
        width, height = self._host.cell_size
        pixels = (min(terminal.cols * width, 0xFFFF), min(terminal.rows * height, 0xFFFF))
        with contextlib.suppress(OSError):  # macOS refuses once the last process has gone.
            window = struct.pack("HHHH", terminal.rows, terminal.cols, *pixels)
            fcntl.ioctl(self._master_fd, termios.TIOCSWINSZ, window)
        self.scroll_to(offset)
        self.changed()

    # Scrolling

    @property
    def offset(self) -> int:
        """Rows above the bottom. New output raises it, so that the view stays on its text."""
        if self._pinned_at is None:
            return 0
        terminal = self.terminal
        offset = min(terminal.scrolled_rows - self._pinned_at, terminal.history_rows)
        if offset <= 0:
            self._pinned_at = None
        return max(offset, 0)

    def scroll_to(self, offset: int) -> None:
        if offset > 0 or self._pinned_at is not None:
            offset = min(offset, self.terminal.history_rows)
            self._pinned_at = self.terminal.scrolled_rows - offset if offset > 0 else None
            self.changed()

    def scroll_info(self) -> ScrollInfo:
        return ScrollInfo(self.offset, self.terminal.history_rows, self.terminal.rows)

    # Revisions

    def hand_out_revision(self) -> int:
        """The revision, remembered so that the caller can later ask what followed it."""
        revision = self.terminal.revision
        if self.tape.bookmarks.find(revision) is None:
            self.tape.bookmarks.add(revision, self.terminal.mark())
        return revision

    def mark_of(self, revision: int) -> int:
        if revision == 0:
            return 0
        if (mark := self.tape.bookmarks.find(revision)) is None:
            raise Refused(
                "revision_unknown",
                f"revision {revision} is not one of the last {REMEMBERED} that were "
                "given out for the pane; read without `since`",
            )
        return mark
