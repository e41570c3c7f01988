"""Output that changes nothing but the screen, and so can wait until somebody looks.

By then most of it has scrolled off or been drawn over, and need not be emulated at all.
"""

import re

from herdr.terminal import overdraw, skipping
from herdr.terminal.device import SYNCHRONIZED, Device
from herdr.terminal.parser import Parser
from herdr.terminal.pen import BACKGROUND

BEGIN_FRAME, END_FRAME = b"\x1b[?2026h", b"\x1b[?2026l"
MAX_LOG = 512 * 1024
MAX_REDRAWS = 64 * 1024
"""At worst they are all emulated in one go, while every other pane waits."""
MAX_UNFINISHED = 8192

_HARMLESS_SO_FAR = re.compile(
    rb"""(?: [\t\r\n\ -\xff]++ | \x1b%b | \x1b\]8;[\ -~]*+ (?:\a | \x1b\\ | \x1b?\Z) )*+
         (?: \x1b (?:\[[0-?]*+ | \]8?)? )?"""
    % overdraw.SEQUENCE,
    re.VERBOSE,
)


def _finished_length(data: bytes) -> int:
    end = data.rfind(b"\n") + 1
    if b"?" in data:  # Much quicker to rule out than the markers themselves.
        frames, marker, rest = data.rpartition(END_FRAME)
        if BEGIN_FRAME in rest:
            return len(frames + marker) + rest.index(BEGIN_FRAME)
        end = max(end, len(frames + marker))
    return end if len(data) - end <= MAX_UNFINISHED else max(end, data.rfind(b"\r") + 1)


class Backlog:
    """In the order of the output: redraws, whole lines of log, an unfinished line or frame."""

    def __init__(self, device: Device, parser: Parser) -> None:
        self._device = device
        self._parser = parser
        self._redraws = bytearray()
        self._log = bytearray()
        self._unfinished = b""
        self._without_background = 0
        """How much of the log is known to be printed on the default background."""
        self.emulated = 0
        """Bytes that were not log: a measure of what replaying would cost."""

    def feed(self, data: bytes) -> None:
        device = self._device
        if not self._may_wait and not device.alternate:
            # Someone may have looked in the middle of a frame, a sequence or a link.
            rest, end, data = data.partition(END_FRAME if SYNCHRONIZED in device.mode else b"\n")
            self._emulate(rest + end)
        if not (self._may_wait and self._keep(self._unfinished + data)):
            self.catch_up()
            self._emulate(data)
        elif len(self._log) >= MAX_LOG or len(self._redraws) >= MAX_REDRAWS:
            self._apply_finished()

    def catch_up(self) -> None:
        if self._redraws or self._log:
            self._apply_finished()
        if self._unfinished:
            rest, self._unfinished = self._unfinished, b""
            self._parser.feed(rest)

    @property
    def size(self) -> int:
        return len(self._redraws) + len(self._log) + len(self._unfinished)

    @property
    def holds_frame(self) -> bool:
        return self._unfinished.startswith(BEGIN_FRAME)

    @property
    def _may_wait(self) -> bool:
        """What already waits cannot change the answer."""
        device = self._device
        return self._parser.idle and SYNCHRONIZED not in device.mode and device.scrolls_plainly

    def _emulate(self, data: bytes) -> None:
        if data:
            self.emulated += len(data)
            self._parser.feed(data)

    def _keep(self, data: bytes) -> bool:
        end = _finished_length(data)
        lines, rest = data[:end], data[end:]
        if len(rest) > MAX_UNFINISHED or not _HARMLESS_SO_FAR.fullmatch(rest):
            return False
        if lines and not (self._keep_log(lines) or self._keep_redraws(lines)):
            return False
        self._unfinished = rest
        return True

    def _keep_log(self, lines: bytes) -> bool:
        if not (log := skipping.as_log(lines, self._device)):
            return False
        if skipping.leaves_blanks(log):
            if skipping.may_set_background(log) or not self._is_on_default_background():
                return False
            self._without_background = len(self._log) + len(log)
        self._log += log
        return True

    def _is_on_default_background(self) -> bool:
        if self._redraws or skipping.may_set_background(self._log[self._without_background :]):
            self._apply_finished()
        return not (self._device.pen & BACKGROUND or self._device.grid[-1].fill)

    def _keep_redraws(self, data: bytes) -> bool:
        if not overdraw.is_redraw(data):
            return False
        # A log that is shorter than the screen may be part of a frame that is about to be erased.
        if self._log.count(b"\n") >= self._device.lines:
            self._apply_finished()
        self._redraws += self._take_log() + data
        self.emulated += len(data)
        return True

    def _take_log(self) -> bytes:
        self._without_background = 0
        return self._log.take_bytes()

    def _apply_finished(self) -> None:
        device, redraws, log = self._device, self._redraws.take_bytes(), self._take_log()
        if redraws:
            self._parser.feed(overdraw.thinned(redraws, device.columns, device.lines))
        if log:
            skipping.feed_log(self._parser, device, log)
