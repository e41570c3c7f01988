"""Turning the screens that one client watches into frames, no faster than it draws them."""

import math
from collections.abc import Callable, Iterable

import trio

from herdr.actors.pane import PaneActor
from herdr.actors.runtime import Runtime
from herdr.actors.screen import Screen
from herdr.protocol import stream
from herdr.terminal.style import Line

FRAME_SECONDS = 0.016
# Nobody can follow this much output in one frame, so time is better spent getting through it.
FLOOD_BYTES = 128 * 1024
FLOOD_FRAME_SECONDS = 0.04
# The client is asked to confirm after this much, and may owe this many confirmations.
BYTES_PER_CONFIRMATION = 4096
MAX_UNCONFIRMED = 2
# An echo often comes in parts, so the first few frames after input are not paced.
PROMPT_FRAMES = 3


def _frame_of(terminal_id: str, screen: Screen, sent: list[Line]) -> stream.Frame:
    """The pane's view, less the rows already in `sent`, which is brought up to date."""
    terminal, offset = screen.terminal, screen.offset
    lines, modes = terminal.viewport(offset), terminal.modes
    full = len(sent) != len(lines)
    changed = {y: line for y, line in enumerate(lines) if full or line != sent[y]}
    sent[:] = lines
    col, row, visible, shape = terminal.cursor_state()
    return stream.Frame(
        terminal=terminal_id,
        cols=terminal.cols,
        rows=terminal.rows,
        full=full,
        lines=changed,
        cursor=(col, row + offset, visible and row + offset < terminal.rows, shape),
        offset=offset,
        max_offset=terminal.history_rows,
        scrolled_rows=terminal.scrolled_rows,
        alternate=terminal.alternate,
        mouse_tracking=modes.mouse_tracking,
        application_cursor=modes.application_cursor,
        bracketed_paste=modes.bracketed_paste,
    )


class _Watched:
    def __init__(self, pane: PaneActor, on_change: Callable[[], None]) -> None:
        self.pane = pane
        self.screen = pane.screen
        self.stale = True
        self.flooding = False
        self._revision = math.inf
        self._on_change = on_change
        self._sent: list[Line] = []
        self._cols = 0
        self._status: object = None
        self.screen.watchers.add(self.touch)

    def touch(self) -> None:
        if not self.stale:
            self.stale = True
            self._on_change()

    def next_frame(self) -> stream.Frame | None:
        self.pane.output.attend()
        self.stale = False
        if self.screen.closed or self.screen.terminal.torn:
            return None
        revision = self.screen.terminal.revision
        self.flooding, self._revision = revision - self._revision > FLOOD_BYTES, revision
        if self._cols != self.screen.terminal.cols:
            self._cols, self._sent = self.screen.terminal.cols, []
        frame = _frame_of(self.pane.terminal_id, self.screen, self._sent)
        before, self._status = self._status, stream.frame_status(frame)
        return frame if frame.lines or before != self._status else None


class FrameSource:
    def __init__(self, runtime: Runtime, wake: Callable[[], None]) -> None:
        self._runtime = runtime
        self._wake = wake
        self._wanted: tuple[str, ...] = ()
        self._watched: dict[str, _Watched] = {}
        self._due = 0.0
        self._unpaced = 0
        self._unconfirmed = 0
        self._bytes_since_confirmation = 0

    def watch(self, terminals: Iterable[str]) -> None:
        self._wanted = tuple(terminals)
        for terminal_id in self._watched.keys() - set(self._wanted):
            watched = self._watched.pop(terminal_id)
            watched.screen.watchers.discard(watched.touch)
        self.hurry()
        self.find_screens()
        self._wake()

    def find_screens(self) -> None:
        """A wanted terminal may only now have a process."""
        for terminal_id in self._wanted:
            actor, watched = self._runtime.panes.get(terminal_id), self._watched.get(terminal_id)
            if actor is not None and (watched is None or watched.pane is not actor):
                self._watched[terminal_id] = _Watched(actor, self._wake)

    def hurry(self) -> None:
        """The user has done something and is waiting to see it."""
        self._unpaced = PROMPT_FRAMES
        if self.due_at() is not None:
            self._wake()

    def confirm(self) -> None:
        self._unconfirmed = max(0, self._unconfirmed - 1)
        if self.due_at() is not None:
            self._wake()

    def due_at(self) -> float | None:
        """When the next frames may go, if there are any to send."""
        if self._unconfirmed >= MAX_UNCONFIRMED:
            return None
        if not any(watched.stale for watched in self._watched.values()):
            return None
        return 0.0 if self._unpaced else self._due

    def take(self) -> bytes:
        """The frames that are due, packed."""
        due, now = self.due_at(), trio.current_time()
        if due is None or due > now:
            return b""
        stale = [watched for watched in self._watched.values() if watched.stale]
        frames = tuple(frame for watched in stale if (frame := watched.next_frame()))
        if not frames:
            return b""
        pause = FLOOD_FRAME_SECONDS if all(each.flooding for each in stale) else FRAME_SECONDS
        self._due, self._unpaced = now + pause, max(0, self._unpaced - 1)
        wants_drawn = self._bytes_since_confirmation >= BYTES_PER_CONFIRMATION
        if wants_drawn:
            self._unconfirmed, self._bytes_since_confirmation = self._unconfirmed + 1, 0
        packed = stream.pack(stream.Frames(frames, wants_drawn))
        self._bytes_since_confirmation += len(packed)
        return packed
