"""Input on its way to a pane's program, which may be slow to read it or never do so."""

import os
import re
from collections import deque
from collections.abc import Callable

import trio

from herdr.actors.flag import Flag
from herdr.host import shells
from herdr.model import Refused

MAX_QUEUED_BYTES = 8 * 1024 * 1024
WRITE_SIZE = 64 * 1024
EDITOR_PATIENCE = 10.0
FLUSH_PATIENCE = 0.5
MODE_POLL_SECONDS = 0.005

_LIMIT = shells.LONGEST_CANONICAL_LINE - 1
_LINE = re.compile(rb"[^\r\n]+")


class InputQueue:
    def __init__(self, master_fd: int, editor_in_front: Callable[[], bool]) -> None:
        """`editor_in_front` tells whether a shell with a line editor has the terminal."""
        self._fd = master_fd
        self._editor_in_front = editor_in_front
        self._pending: deque[bytes] = deque()
        self._current = memoryview(b"")
        self._size = 0
        self._backlog_began = 0.0
        self._added = Flag()
        self._emptied = trio.lowlevel.ParkingLot()
        self._closed = False

    def put(self, data: bytes, failure: str = "pane_send_failed") -> None:
        """Takes all of `data` or none of it, and never waits."""
        if self._closed:
            raise Refused(failure, "the pane has closed")
        if self._size + len(data) > MAX_QUEUED_BYTES:
            raise Refused(
                failure, f"the pane's program has left {self._size} bytes of input unread"
            )
        if not self._size and len(data) <= _LIMIT:
            data = data[self._write(data) :]
        if data:
            if not self._size:
                self._backlog_began = trio.current_time()
            self._pending.append(data)
            self._size += len(data)
            self._added.set()

    async def written(self) -> None:
        """Wait until the terminal has taken all that was put, or the pane has closed."""
        while self._size and not self._closed:
            await self._emptied.park()

    async def flush(self) -> None:
        """As `written`, but a program that is not reading holds up only the first to find out."""
        with trio.move_on_at(self._backlog_began + FLUSH_PATIENCE):
            await self.written()

    def close(self) -> None:
        self._closed = True
        self._pending.clear()
        self._emptied.unpark_all()

    async def run(self) -> None:
        while not self._closed:
            if self._current:
                count = self._write(self._current[:WRITE_SIZE])
                self._current, self._size = self._current[count:], self._size - count
                if not self._size:
                    self._emptied.unpark_all()
                if self._current:
                    await self._wait_for_room(stalled=not count)
            elif self._pending:
                fitted = await self._fit_to_terminal(self._pending[0])
                self._size += len(fitted) - len(self._pending.popleft())
                self._current = memoryview(fitted)
            else:
                await self._added.wait()

    async def _wait_for_room(self, stalled: bool) -> None:
        if stalled:
            # A terminal that nobody has open is always ready, and takes nothing.
            await trio.sleep(MODE_POLL_SECONDS)
        await trio.lowlevel.wait_writable(self._fd)

    def _write(self, data: bytes | memoryview) -> int:
        try:
            return os.write(self._fd, data) if data else 0
        except BlockingIOError:
            return 0
        except OSError:
            return len(data)  # Nothing has the terminal open: as on any tty, the input is gone.

    async def _fit_to_terminal(self, data: bytes) -> bytes:
        """Keep the kernel from cutting a long line short."""
        if (
            not shells.is_canonical(self._fd)
            or max(map(len, _LINE.findall(data)), default=0) <= _LIMIT
        ):
            return data
        with trio.move_on_after(EDITOR_PATIENCE):
            while shells.is_canonical(self._fd) and self._editor_in_front():  # noqa: ASYNC110
                await trio.sleep(MODE_POLL_SECONDS)  # Nothing signals a change of mode.
        eof = shells.end_of_file_key(self._fd)
        if eof is None:
            return data

        # After some text, the EOF character hands it to the reader without ending the line.
        def in_pieces(line: re.Match[bytes]) -> bytes:
            return eof.join(line[0][at : at + _LIMIT] for at in range(0, len(line[0]), _LIMIT))

        return _LINE.sub(in_pieces, data)
