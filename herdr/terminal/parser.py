"""Output to operations on a device, a run of text at a time."""

import codecs
import re
from collections.abc import Sequence
from typing import Any

from pyte.modes import DECOM

from herdr.terminal import cells as clusters
from herdr.terminal.device import SYNCHRONIZED, Device
from herdr.terminal.memo import Memo
from herdr.terminal.pen import BACKGROUND, LOOK
from herdr.terminal.sequences import (
    CALL,
    COLOURS,
    COLUMN,
    DOWN,
    ERASE_LINE,
    MAX_SEQUENCE,
    MAX_STRING,
    MOVE,
    NEW_LINE,
    OPERATIONS,
    RIGHT,
    SGR,
    STEP,
    UP,
    Step,
    is_unfinished,
    perform,
)
from herdr.terminal.style import RESET

MAX_FRAME = 128 * 1024
"""A held frame is emulated in one go, while every other pane waits."""
DEL = "\x7f"
"""Ignored wherever it stands."""
_BEGIN_FRAME, _END_FRAME = "\x1b[?2026h", "\x1b[?2026l"
# The end of a frame, or a query: its program may be waiting for the answer.
_RELEASES_FRAME = re.compile(
    r"\x1b(?:\[[<-?]?[0-9;]*+(?:[cnt]|\$p|(?<![0-9 ])q|(?<=>0)q|(?<=\?)u|(?<=2026)l|(?<=\?4)m)"
    r"|\][0-9;]++\?|P[+$]q|c)"
)
# These can touch every row, so they count as that many characters of a frame.
_SWEEP, _SWEEP_SIZE = re.compile(r"\x1b(?:#8|\[[0-?]*+[JLMSTbhl])"), 128
_ENDS_STRING = re.compile(r"[\x07\x18\x1a\x1b]")

# None stands for text that may join the cell before it.
_CELLS = Memo[str, list[str] | None](
    lambda text: None if clusters.may_join(text) else clusters.cells_of(text),
    1 << 16,
    lambda text: 4 + len(text),
)


class Parser:
    """Holds back an unfinished sequence and an unfinished frame, so neither is ever half seen."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._held: list[str] = []
        self._held_size = 0
        self.holds_frame = False

    @property
    def idle(self) -> bool:
        return not self._held and not self.holds_frame

    def feed(self, data: bytes) -> None:
        text = self._decoder.decode(data).replace(DEL, "")
        if not self.idle:
            if self._keeps_holding(text):
                self._held.append(text)
                self._held_size += len(text) + _SWEEP_SIZE * len(_SWEEP.findall(text))
                return
            if self.holds_frame and self._held_size >= MAX_FRAME:
                self._run(self._take_held())
            text = self._take_held() + text
        start = text.find(_BEGIN_FRAME, max(0, text.rfind(_END_FRAME)))
        if start < 0 or len(text) - start > MAX_FRAME or _RELEASES_FRAME.search(text, start):
            self._run(text)
        else:
            # The frame's opening runs now, and again with the frame, where it changes nothing.
            self._run(text[: start + len(_BEGIN_FRAME)])
            self._hold(text[start:])
            self.holds_frame = True

    def end_frame(self) -> None:
        """Show a frame that its program has not finished."""
        if self.holds_frame:
            self._run(self._take_held())
        self._device.mode.discard(SYNCHRONIZED)

    def _keeps_holding(self, text: str) -> bool:
        if self.holds_frame:
            recent = "".join(piece[-32:] for piece in self._held[-32:])[-32:] + text
            return self._held_size < MAX_FRAME and not _RELEASES_FRAME.search(recent)
        in_long_string = MAX_SEQUENCE < self._held_size < MAX_STRING and self._held[0][1] in "]P"
        return in_long_string and not _ENDS_STRING.search(self._held[-1][-1:] + text)

    def _hold(self, text: str) -> None:
        self._held, self._held_size = [text], len(text)

    def _take_held(self) -> str:
        text = "".join(self._held)
        self._held, self._held_size, self.holds_frame = [], 0, False
        return text

    def _run(self, text: str) -> None:
        steps = STEP.findall(text)
        if text:
            # The very last step is the empty match at the end.
            before, token, after, last_text = steps[-2]
            if token and not after and not last_text and is_unfinished(token):
                self._hold(_shortened(token))
                steps[-2] = before, "", "", ""
        run(self._device, steps)

    def save(self) -> list[Any]:
        return [self._decoder.getstate()[0], "".join(self._held), self.holds_frame]

    def load(self, saved: list[Any]) -> None:
        undecoded, held, self.holds_frame = saved
        self._decoder.setstate((undecoded, 0))
        if held:
            self._hold(held)


def _shortened(token: str) -> str:
    """An unfinished sequence, cut down if it can only ever be ignored. "-" marks such a string."""
    kind = token[1:2]
    if kind in ("]", "P") and token[2:3] != "-" and len(token) < MAX_STRING:
        return token
    if kind in ("]", "P", "X", "^", "_"):
        return f"\x1b{kind}-" + "\x1b" * token.endswith("\x1b")
    return token[: MAX_SEQUENCE + 1]


def run(device: Device, steps: list[Step]) -> None:
    """Every byte that is emulated passes through this loop.

    So it keeps the cursor in local variables, and does the common case of the commonest
    operations itself. `perform` and `Device.draw` do all of every case.
    """
    known, colour, cols, rows = OPERATIONS.get, COLOURS.get, device.columns, device.lines
    cursor, grid, pen = device.cursor, device.grid, device.pen
    x, y = cursor.x, cursor.y
    top, bottom = device.region
    plain = device.writes_plainly and DECOM not in device.mode
    new: Sequence[str] | None
    for before, token, after, text in steps:
        if not before:
            pass
        elif before == RESET and pen <= LOOK:
            pen = 0
        else:
            a, b = colour(before) or COLOURS[before]
            pen = pen & a | b
        if token:
            kind, a, b = known(token) or OPERATIONS[token]
            if kind == MOVE and plain and a < rows and b < cols:
                y = a
                x = b
            elif kind == SGR:
                pen = pen & a | b
            elif kind == COLUMN and a < cols:
                x = a
            elif kind == NEW_LINE and y < bottom:
                y += 1
                x = 0
            elif kind == NEW_LINE and y == bottom:
                device.scroll_one(top, bottom, pen)
                x = 0
            elif kind == ERASE_LINE and x < cols:
                row = grid[y]
                if a or not x:
                    row.cells = []
                    row.pens = []
                    row.fill = pen and pen & BACKGROUND
                    row.painted = True
                    row.wrapped = False
                    row.drawn = None
                else:
                    row.erase_from(x, pen & BACKGROUND)
            elif kind == UP and y - a >= top and x < cols:
                y -= a
            elif kind == DOWN and y + a <= bottom and x < cols:
                y += a
            elif kind == RIGHT and x + a < cols:
                x += a
            else:
                cursor.x, cursor.y, device.pen = x, y, pen
                perform(device, (kind, a, b))
                cursor, grid, pen = device.cursor, device.grid, device.pen
                x, y = cursor.x, cursor.y
                if kind == CALL:
                    top, bottom = device.region
                    plain = device.writes_plainly and DECOM not in device.mode
        if after:
            a, b = colour(after) or COLOURS[after]
            pen = pen & a | b if pen else b
        if not text:
            continue

        new = text if text.isascii() else _CELLS[text]
        if new and plain and (end := x + (size := len(new))) <= cols:
            row = grid[y]
            cells = row.cells
            used = len(cells)
            if x == used:
                cells += new
                row.pens += (pen,) * size
                row.drawn = None
            elif x > used:
                cells += " " * (x - used)
                cells += new
                row.pens += (row.fill,) * (x - used) + (pen,) * size
                row.drawn = None
            elif cells[x] and (end >= used or cells[end]):
                cells[x:end] = new
                row.pens[x:end] = (pen,) * size
                row.drawn = None
            else:
                row.write(x, new, pen)
            x = end
        else:
            cursor.x, cursor.y, device.pen = x, y, pen
            device.draw(text)
            x, y = cursor.x, cursor.y
    cursor.x, cursor.y, device.pen = x, y, pen
