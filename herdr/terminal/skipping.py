"""Skipping ahead through log output.

Lines of text with colours change nothing but the screen, so they can wait until somebody looks.
By then most would have scrolled off: those go to history as they came, and only the last
screenful is emulated.
"""

import re

from herdr.terminal.device import Device
from herdr.terminal.parser import Parser
from herdr.terminal.pen import BACKGROUND, SGR_PARAMETERS

LONGEST_MEAN_LINE = 1024
"""Keeps the last screenful, which is emulated in one go, from holding up other panes."""

_NOT_CONTROLS = bytes(byte for byte in range(256) if byte == 0x1B or 0x20 <= byte != 0x7F)
_OTHER_SEQUENCE = re.compile(rf"\x1b(?!\[(?:{SGR_PARAMETERS}m|K))".encode())
# gcc and grep erase to the line's end after every colour. With no background, that does nothing.
_ERASE = b"\x1b[K"
_MAYBE_BACKGROUND = re.compile(rb"\x1b\[(?:[0-;]*[;0])?(?:4[0-8]|10[0-7])[:;m]")
_SGR_START = re.compile(rf"\x1b(?:\[{SGR_PARAMETERS})?".encode())


def log_length(data: bytes) -> int:
    """How much of `data` is log: all, or all but a cut-off SGR sequence or CR LF, or else 0."""
    end = len(data)
    if b"\x1b" in data and (other := _OTHER_SEQUENCE.search(data)):
        end = other.start()
        if not _SGR_START.fullmatch(data, end):
            return 0
    elif data.endswith(b"\r"):
        end -= 1
    if end < len(data) and not data[end - 1 : end].isascii():
        return 0  # What is cut off may be what shows this character to be broken.
    if _ERASE in data and _MAYBE_BACKGROUND.search(data):
        return 0
    lines = data.count(b"\r\n")
    controls = len(data.translate(None, _NOT_CONTROLS)) - (data[end:] == b"\r")
    return end if controls == 2 * lines and end <= lines * LONGEST_MEAN_LINE else 0


def feed_log(parser: Parser, device: Device, log: bytes) -> None:
    """Have the effect of `parser.feed(log)`, given that `device.scrolls_plainly`."""
    tail = len(log)
    for _ in range(device.lines + 1):
        tail = log.rfind(b"\n", 0, tail)
        if tail < 0:
            parser.feed(log)
            return
    tail += 1
    start = 0
    while start < tail and not (start and _on_fresh_bottom_row(device)):
        end = log.index(b"\n", start) + 1
        parser.feed(log[start:end])
        start = end
    lines = log[start:tail]
    if _ERASE in lines:
        if device.pen & BACKGROUND or device.grid[-1].fill or _MAYBE_BACKGROUND.search(lines):
            parser.feed(log[start:])
            return
        # One that follows no colour still parts the bytes around it, as any sequence does.
        lines = lines.replace(b"m" + _ERASE, b"m").replace(_ERASE, b"\x1b[49m")
    if lines:
        for row in device.grid[:-1]:
            device.history.push(row)
        device.pen = device.history.push_lines(lines, device.pen)
        # The tail must scroll in from the bottom, as it would have, pushing out these blanks.
        device.grid[:] = device.blank_rows(device.lines)
        device.rows_to_discard = device.lines - 1
    parser.feed(log[tail:])


def _on_fresh_bottom_row(device: Device) -> bool:
    """Whether the cursor starts a logical line on an untouched last row."""
    y = device.cursor.y
    row = device.grid[y]
    continues = device.grid[y - 1].wrapped if y else device.history.unfinished
    return y == device.lines - 1 and not (continues or row.cells or row.wrapped or row.painted)
