"""A terminal kept in shared memory, so that it outlives the process that emulates it.

    header | bookmarks | log | checkpoint 0 | checkpoint 1 | history's ring

The terminal is the current checkpoint plus the output in the log. Output is read straight into
the zero-filled log, so it is there the instant that the kernel hands it over. All that changes
which bytes count is one aligned word of the header, so a kill at any point leaves a good tape.
"""

import contextlib
import io
import mmap
import re
from collections.abc import Callable, Iterable

import msgpack

from herdr.terminal.bookmarks import Bookmarks
from herdr.terminal.emulator import Terminal
from herdr.terminal.ring import PAGE, Ring, release, whole_pages

FORMAT = 2
READ_SIZE = 64 * 1024
LOG_SIZE = 1024 * 1024
SLOT_SIZE = 32 * 1024 * 1024
"""Room for the largest bare checkpoint. Only the pages that one covers take memory."""
MAX_EMULATED = 384 * 1024
"""Bounds the work of a replay, and the log's memory in a pane that only redraws."""

_REPLAY_PIECE = 8192
_BOOKMARKS = 256
_LOG = whole_pages(_BOOKMARKS + Bookmarks.SIZE)
_SLOTS = (_LOG + LOG_SIZE, _LOG + LOG_SIZE + SLOT_SIZE)
_RING = _SLOTS[1] + SLOT_SIZE

# The header's words. The state is the log's length above two flags.
_FORMAT, _LIMIT, _STATE, _UNFINISHED_REPLAYS, _ACTED_ON, _SLOT_LENGTHS = range(6)
_SECOND_SLOT, _LOG_IS_STALE, _LENGTH_SHIFT = 1, 2, 2

SET_ASIDE = b"\x18\x1b[m\r\n[herdr: some of this pane's output could not be shown]\r\n"
_KILLS_IN_A_ROW = 10
_LINE_OR_SEQUENCE = re.compile(rb"(?<=\n)|(?=\x1b)")


class UnreadableTape(Exception):
    """The buffer was never made a tape, or was by a version with another format."""


class Tape:
    @staticmethod
    def size_for(history_limit: int) -> int:
        return _RING + Ring.size_for(history_limit)

    @classmethod
    def create(cls, buffer: mmap.mmap, cols: int, rows: int, history_limit: int) -> Tape:
        tape = cls(buffer)
        tape._header[_LIMIT] = history_limit
        tape._terminal = Terminal(cols, rows, ring=tape._ring())
        tape.checkpoint()
        tape._header[_FORMAT] = FORMAT
        return tape

    @classmethod
    def start_over(cls, buffer: mmap.mmap) -> Tape:
        """A blank tape in place of whatever the buffer held."""
        tape = cls(buffer)
        tape._header[_LIMIT] = len(buffer) - cls.size_for(0)
        tape._start_over()
        return tape

    @classmethod
    def open(cls, buffer: mmap.mmap, after_crash: bool = False) -> Tape:
        """Nothing is replayed until the terminal is first needed.

        `after_crash` says that the last process to use the tape failed by its own fault. If it
        was replaying this tape, the replay is not tried again.
        """
        tape = cls(buffer)
        if after_crash:
            tape._replays_allowed = 1
        if (found := tape._header[_FORMAT]) != FORMAT:
            tape.close()
            raise UnreadableTape(f"tape format {found}, expected {FORMAT}")
        return tape

    def __init__(self, buffer: mmap.mmap) -> None:
        self._buffer = buffer
        self._header = memoryview(buffer)[:_BOOKMARKS].cast("Q")
        self._log = memoryview(buffer)[_LOG : _LOG + LOG_SIZE]
        self.bookmarks = Bookmarks(buffer, _BOOKMARKS)
        self._terminal: Terminal | None = None
        self._note = b""
        self._length = 0
        self._checkpoint_due = MAX_EMULATED
        self._replays_allowed = _KILLS_IN_A_ROW

    def close(self) -> None:
        """Let go of the buffer, which can then be closed."""
        self._header.release()
        self._log.release()

    def _ring(self) -> Ring:
        return Ring(self._header[_LIMIT], self._buffer, _RING)

    @property
    def replayed(self) -> bool:
        return self._terminal is not None

    @property
    def terminal(self) -> Terminal:
        if self._terminal is None:
            self._terminal = self._recover()
        return self._terminal

    def record(
        self,
        read_into: Callable[[memoryview], int],
        in_pieces: Callable[[bytes], Iterable[bytes]] | None = None,
    ) -> int:
        """Have `read_into` put output on the tape, and feed it. Returns how much there was."""
        terminal = self.terminal
        if self._length + READ_SIZE > LOG_SIZE or terminal.emulated > self._checkpoint_due:
            self.checkpoint()
        start = self._length
        with self._log[start : start + READ_SIZE] as room:
            count = read_into(room)
        if count:
            self._set_length(start + count)
            data = self._buffer[_LOG + start : _LOG + start + count]
            for piece in in_pieces(data) if in_pieces else (data,):
                terminal.feed(piece)
        return count

    def feed(self, data: bytes) -> None:
        """Record output that does not come from the PTY."""
        source = io.BytesIO(data)
        while self.record(source.readinto):
            pass
        self.note_acted_on()

    def note_acted_on(self) -> None:
        """The replies and notices so far are being passed on: a replay must not repeat them."""
        self._header[_ACTED_ON] = self._length

    # The log holds only output, so every other change is followed by a checkpoint.

    def resize(self, cols: int, rows: int) -> None:
        self.terminal.resize(cols, rows)
        self.checkpoint()

    def clear(self) -> None:
        self.terminal.clear()
        self.checkpoint()

    def end_synchronized(self) -> None:
        self.terminal.end_synchronized()
        self.checkpoint()

    def forget_signals(self) -> None:
        self.terminal.forget_signals()
        self.checkpoint()

    def keep_history_on_3j(self, keep: bool) -> None:
        if keep != self.terminal.keep_history_on_3j:
            self.terminal.keep_history_on_3j = keep
            self.checkpoint()

    @property
    def note(self) -> bytes:
        """What the tape's user derives from the screen, and so must keep off the disk as well."""
        _ = self.terminal  # The replay loads it.
        return self._note

    def keep_note(self, note: bytes) -> None:
        if note != self.note:
            self._note = note
            self.checkpoint()

    def checkpoint(self) -> None:
        terminal, note = self.terminal, {"note": self._note}
        data = msgpack.packb(terminal.save() | note)
        if len(data) > SLOT_SIZE:
            data = msgpack.packb(terminal.save(bare=True) | note)
        slot = ~self._header[_STATE] & _SECOND_SLOT
        start, used = _SLOTS[slot], whole_pages(len(data))
        release(self._buffer, start + used, whole_pages(self._header[_SLOT_LENGTHS + slot]) - used)
        self._buffer[start : start + len(data)] = data
        self._header[_SLOT_LENGTHS + slot] = len(data)
        self._header[_STATE] = self._length << _LENGTH_SHIFT | _LOG_IS_STALE | slot
        self._wipe_log()
        self._checkpoint_due = terminal.emulated + MAX_EMULATED

    def _wipe_log(self) -> None:
        length = self._header[_STATE] >> _LENGTH_SHIFT
        self._log[:length] = bytes(length)
        # Only the pages that it used stay resident, as the next log is likely as long.
        release(self._buffer, _LOG + whole_pages(length), LOG_SIZE - whole_pages(length))
        self._header[_ACTED_ON] = 0
        self._set_length(0)

    def _set_length(self, length: int) -> None:
        self._length = length
        self._header[_STATE] = length << _LENGTH_SHIFT | self._header[_STATE] & _SECOND_SLOT

    # Recovery

    def _recover(self) -> Terminal:
        """Replay as much as the emulator survives: no output may cost a pane, or the session."""
        ways = [self._replay, self._replay_around_failures, self._replay_checkpoint_alone]
        excess = self._header[_UNFINISHED_REPLAYS] - self._replays_allowed
        self._header[_UNFINISHED_REPLAYS] += 1
        if self._header[_STATE] & _LOG_IS_STALE:
            self._wipe_log()
        # A replay that ended its process would do so again, even in pieces.
        for way in ways if excess < 0 else ways[2 + excess :]:
            with contextlib.suppress(Exception):
                terminal = way()
                break
        else:
            terminal = self._start_over()
        self._header[_UNFINISHED_REPLAYS] = 0
        return terminal

    def _load(self) -> tuple[Terminal, bytes, bytes]:
        """The checkpoint, the output after it that was acted on, and the output that was not."""
        slot, length = self._header[_STATE] & _SECOND_SLOT, self._header[_STATE] >> _LENGTH_SHIFT
        saved = self._buffer[_SLOTS[slot] : _SLOTS[slot] + self._header[_SLOT_LENGTHS + slot]]
        # A kill may have kept the last read from being counted.
        self._set_length(length + len(bytes(self._log[length : length + READ_SIZE]).rstrip(b"\0")))
        acted_on, checkpoint = self._header[_ACTED_ON], msgpack.unpackb(saved)
        self._note = checkpoint.get("note", b"")
        return (
            Terminal.load(checkpoint, self._ring()),
            bytes(self._log[:acted_on]),
            bytes(self._log[acted_on : self._length]),
        )

    def _replay(self) -> Terminal:
        terminal, log, unseen = self._load()
        # In pieces, as it came: one odd sequence must not keep a whole log from being skipped.
        for start in range(0, len(log), _REPLAY_PIECE):
            terminal.feed(log[start : start + _REPLAY_PIECE])
        _mute(terminal)
        terminal.feed(unseen)  # Its queries are still open.
        _ = terminal.device  # Output that the emulator puts off must fail here, if it is to fail.
        return terminal

    def _replay_around_failures(self) -> Terminal:
        terminal, log, unseen = self._load()
        for piece in _LINE_OR_SEQUENCE.split(log + unseen):
            with contextlib.suppress(Exception):
                terminal.feed(piece)
                _ = terminal.device
        return self._set_log_aside(terminal)

    def _replay_checkpoint_alone(self) -> Terminal:
        return self._set_log_aside(self._load()[0])

    def _start_over(self) -> Terminal:
        self._note = b""
        self._header[_STATE] = LOG_SIZE << _LENGTH_SHIFT | _LOG_IS_STALE
        self._header[_SLOT_LENGTHS] = self._header[_SLOT_LENGTHS + 1] = 0
        self._wipe_log()
        self._buffer[_RING : _RING + PAGE] = bytes(PAGE)
        terminal = self._set_log_aside(Terminal(80, 24, ring=self._ring()))
        self._header[_FORMAT] = FORMAT
        return terminal

    def _set_log_aside(self, terminal: Terminal) -> Terminal:
        self.bookmarks.clear()  # They count output that is now left out.
        terminal.feed(SET_ASIDE)
        _mute(terminal)
        self._terminal = terminal
        self.checkpoint()
        return terminal


def _mute(terminal: Terminal) -> None:
    terminal.take_replies()
    terminal.take_notices()
