"""Moving a pane's output from its PTY onto its tape."""

import math
import os
import re
import time
from collections.abc import Callable, Iterator

import trio

from herdr.actors.flag import Flag
from herdr.actors.pacing import Pace, Traffic
from herdr.actors.screen import Screen

# How long one pane may read before the others get a turn.
TURN_SECONDS = 0.0005
# One read can take far longer than a turn if the output is hostile. Its pane then rests as long.
OVERLONG_TURN_SECONDS = 0.02
OPEN_FRAME_SECONDS = 0.5
# What a process that has ended can have left in its PTY, with a wide margin.
MAX_DRAINED = 1024 * 1024
FIRST_REOPEN_POLL, LONGEST_REOPEN_POLL = 0.01, 2.0
# How far output may run ahead of a task that must see every line.
MAX_LEAD = 256 * 1024
MOST_REDRAWS_WATCHED = 64

_BEFORE_REDRAW = re.compile(rb"(?=\x1b\[(?:\?2026h|[0-2]?[JK]|H))")


class Follower:
    """A task that must see every line. Output waits for it rather than outrun the history."""

    def __init__(self, revision: int) -> None:
        self.revision = revision
        self.advanced = Flag()


class OutputReader:
    def __init__(
        self, master_fd: int, screen: Screen, traffic: Traffic, on_output: Callable[[], None]
    ) -> None:
        self.pace = Pace(traffic)
        self.followers: set[Follower] = set()
        self.redraw_watcher: Callable[[], None] | None = None
        """Called before each redraw, to see screens that one read both draws and erases."""
        self._fd = master_fd
        self._screen = screen
        self._on_output = on_output
        self._hung_up = False
        self._has_more = False
        self._awaits_tick = False
        self._timed_frame = -1
        self._frame_deadline = math.inf

    async def run(self) -> None:
        poll = FIRST_REOPEN_POLL
        while True:
            await self._wait_for_output()
            started = time.thread_time()
            if self._read_turn():
                poll = FIRST_REOPEN_POLL
            if (taken := time.thread_time() - started) > OVERLONG_TURN_SECONDS:
                self._screen.tape.checkpoint()  # Or a replay would do many such turns in one go.
                await trio.sleep(taken)
            elif self._has_more:
                await self.pace.traffic.give_way(self.pace)
            if self.followers:
                await self._wait_for_followers(MAX_LEAD)
            if self._hung_up:
                # The process may open its terminal again, and nothing signals that.
                await trio.sleep(poll)
                poll = min(2 * poll, LONGEST_REOPEN_POLL)

    def attend(self) -> None:
        """Somebody wants this pane: read what has been left for a tick, and then without delay."""
        self.pace.last_interest = trio.current_time()
        if self._awaits_tick:
            self._awaits_tick = False
            self.pace.traffic.until_tick.unpark_all()
            self._read_turn()

    async def drain(self) -> None:
        """Read what an ended process left, and let the followers see it."""
        drained = 0
        while drained < MAX_DRAINED and (count := self._read_turn()):
            drained += count
            await self._wait_for_followers(MAX_LEAD)
        self._end_frame()
        await self._wait_for_followers(0)

    async def _wait_for_output(self) -> None:
        terminal = self._screen.terminal
        if not terminal.synchronized:
            self._timed_frame = -1
            if not self._has_more:
                await self._wait_for_tick_or_output()
            return
        if terminal.frames_ended != self._timed_frame:
            self._timed_frame = terminal.frames_ended
            self._frame_deadline = trio.current_time() + OPEN_FRAME_SECONDS
        with trio.move_on_at(self._frame_deadline) as patience:
            await self._wait_for_tick_or_output()
        if patience.cancelled_caught:
            self._end_frame()

    async def _wait_for_tick_or_output(self) -> None:
        is_urgent = self._has_more or self.followers or self.redraw_watcher
        if is_urgent or not self.pace.can_wait_for_tick:
            await trio.lowlevel.wait_readable(self._fd)
            return
        self._awaits_tick = True
        self.pace.traffic.order_tick()
        try:
            await self.pace.traffic.until_tick.park()
        finally:
            self._awaits_tick = False

    def _end_frame(self) -> None:
        if self._screen.terminal.synchronized:
            self._screen.tape.end_synchronized()
            self._on_output()

    def _read_turn(self) -> int:
        total, deadline = 0, time.perf_counter() + TURN_SECONDS
        in_pieces = self._by_redraws if self.redraw_watcher else None
        while count := self._screen.tape.record(self._read_into, in_pieces):
            total += count
            if time.perf_counter() > deadline:
                break
        self._has_more = count > 0
        if total:
            self.pace.note_output(total)
            self._on_output()
        return total

    def _by_redraws(self, data: bytes) -> Iterator[bytes]:
        for piece in filter(None, _BEFORE_REDRAW.split(data, MOST_REDRAWS_WATCHED)):
            if self.redraw_watcher and _BEFORE_REDRAW.match(piece):
                self.redraw_watcher()
            yield piece

    def _read_into(self, room: memoryview) -> int:
        try:
            count = os.readv(self._fd, [room])
        except BlockingIOError:
            self._hung_up = False
            return 0
        except OSError:
            count = 0
        self._hung_up = not count
        return count

    async def _wait_for_followers(self, lead: int) -> None:
        for follower in list(self.followers):
            while (
                follower in self.followers
                and self._screen.terminal.revision - follower.revision > lead
            ):
                await follower.advanced.wait()
