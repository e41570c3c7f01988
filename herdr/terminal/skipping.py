"""Skipping ahead through a log: lines of text with colours, tabs and links.

Lines that would scroll off go to history as they came, and only the last screenful is emulated.
"""

import re

from herdr.terminal.device import MAX_FIELD, Device
from herdr.terminal.markup import NEWLINE, height
from herdr.terminal.parser import Parser
from herdr.terminal.pen import SGR_PARAMETERS

_NOT_CONTROLS = b"\t\x1b" + bytes(range(0x20, 0x7F)) + bytes(range(0x80, 0x100))
_SEQUENCE = re.compile(rf"\x1b\[(?:{SGR_PARAMETERS}m|K)".encode())
_OTHER_SEQUENCE = re.compile(rf"\x1b(?!\[(?:{SGR_PARAMETERS}m|K))".encode())
_LINK = re.compile(
    rb"\x1b\]8;;[!-~]{1,%d}+(?:\a|\x1b\\)((?:[^\x1b\n]++|\x1b\[)*+)\x1b\]8;;(?:\a|\x1b\\)"
    % (MAX_FIELD - 1)
)
# gcc and grep erase to the line's end after every colour.
_ERASE = b"\x1b[K"
_MAYBE_BACKGROUND = re.compile(rb"\x1b\[(?:[0-;]*[;0])?(?:4[0-8]|10[0-7])[:;m]")


def as_log(lines: bytes, device: Device) -> bytes | None:
    """`lines` in the form that history stores, or None if they are no log."""
    unlinked = lines
    if b"\x1b" in lines and _OTHER_SEQUENCE.search(lines):
        unlinked = b"\x1b[m".join(_LINK.split(lines))
        if _OTHER_SEQUENCE.search(unlinked):
            return None
        lines = lines.replace(b"\a", b"\x1b\\")
    count = unlinked.count(NEWLINE)
    if extra_controls := len(unlinked.translate(None, _NOT_CONTROLS)) - 2 * count:
        # Output that has been through two terminals, as from a container, ends its lines so.
        if extra_controls != unlinked.count(b"\r" + NEWLINE):
            return None
        lines = lines.replace(b"\r" + NEWLINE, NEWLINE)
    if not lines.endswith(NEWLINE):
        return None
    return lines if b"\t" not in lines or _tabs_are_regular(unlinked, device) else None


def _tabs_are_regular(lines: bytes, device: Device) -> bool:
    """Whether each tab ends at a multiple of eight. No character is wider than its bytes."""
    cols = device.columns
    long = [line for line in lines.split(NEWLINE) if len(line.expandtabs()) >= cols]
    starts = (_SEQUENCE.sub(b"", line[: line.rfind(b"\t") + 1]) for line in long)
    return device.has_regular_tab_stops and all(len(each.expandtabs()) < cols for each in starts)


def leaves_blanks(log: bytes) -> bool:
    """Such a log is only stored as it came on the default background, where blanks are nothing."""
    return b"\t" in log or (b"\x1b" in log and _ERASE in log)


def may_set_background(log: bytes | bytearray) -> bool:
    return bool(_MAYBE_BACKGROUND.search(log))


def feed_log(parser: Parser, device: Device, log: bytes) -> None:
    """Have the effect of `parser.feed(log)`, given that `device.scrolls_plainly`."""
    start, tail = 0, _last_screenful(log, device)
    while start < tail and not (start and _on_fresh_bottom_row(device)):
        end = log.index(b"\n", start) + 1
        parser.feed(log[start:end])
        start = end
    if lines := log[start:tail]:
        if _ERASE in lines:
            # One that follows no colour still parts the bytes around it, as any sequence does.
            lines = lines.replace(b"m" + _ERASE, b"m").replace(_ERASE, b"\x1b[49m")
        for row in device.grid[:-1]:
            device.history.push(row)
        device.pen = device.history.push_lines(lines, device.pen)
        # The tail must scroll in from the bottom, as it would have, pushing out these blanks.
        device.grid[:] = device.blank_rows(device.lines)
        device.rows_to_discard = device.lines - 1
    parser.feed(log[tail:])


def _last_screenful(log: bytes, device: Device) -> int:
    """Where the fewest last lines begin that fill the screen."""
    start, rows = len(log), 0
    while start and rows < device.lines:
        end = start - len(NEWLINE)
        start = log.rfind(b"\n", 0, end) + 1
        rows += height(log[start:end], device.columns)
    return start


def _on_fresh_bottom_row(device: Device) -> bool:
    """Whether the cursor starts a logical line on an untouched last row."""
    y = device.cursor.y
    row = device.grid[y]
    continues = device.grid[y - 1].wrapped if y else device.history.unfinished
    return y == device.lines - 1 and not (continues or row.cells or row.wrapped or row.painted)
