"""The form in which history is stored: the UTF-8 that would print it.

Lines end in CR LF and hold text, tabs, SGR sequences, OSC 8 links and a closing EL for a painted
fill. Ordinary log output already has this form, so it is stored as it came.
"""

import io
import re

from herdr.terminal import cells
from herdr.terminal.pen import EFFECTS, pen_after, with_link
from herdr.terminal.row import Row
from herdr.terminal.style import RESET, STYLES, sgr, to_ansi

NEWLINE = b"\r\n"
TAB = 8

_TOKEN = re.compile(r"\x1b(?:\[([0-9;:]*+)m|\]8;;([^\x1b]*+)\x1b\\|\[K)")
_SGR = re.compile(r"\x1b\[[0-;]*+m")


def encode(row: Row) -> bytes:
    text = to_ansi(row.runs()) if any(row.pens) else "".join(row.cells)
    if row.wrapped:
        return text.encode()
    if row.fill and row.painted:
        text += to_ansi([(STYLES[row.fill], "\x1b[K")])
    return text.encode() + NEWLINE


def decode(line: bytes, pen: int = 0) -> tuple[Row, int]:
    """The logical line that `line` prints, starting with `pen`, and the pen that it leaves."""
    row = Row()
    tokens = iter(_TOKEN.split(line.decode(errors="replace")))
    x = 0
    for text in tokens:
        first, *tabbed = text.split("\t")
        x = _print(row, x, first, pen)
        for text in tabbed:
            x = _print(row, x + TAB - x % TAB, text, pen)
        parameters, link = next(tokens, ""), next(tokens, False)
        if link is False:
            break
        if parameters is not None:
            keep, add = EFFECTS[parameters]
            pen = pen & keep | add
        elif isinstance(link, str):
            pen = with_link(pen, link)
        else:
            row.fill, row.painted = pen, True
    return row, pen


def _print(row: Row, x: int, text: str, pen: int) -> int:
    """Add `text` at `x`, which a tab may have left beyond the row's end. Returns the next x."""
    if x > len(row.cells):
        if new := cells.cells_of(text):
            row.write(x, new, pen)
    elif text:
        cells.extend(row.cells, text)
        if x < len(row.cells) and not row.cells[x]:
            row.pens.append(row.pens[-1])
        row.pens += [pen] * (len(row.cells) - len(row.pens))
    return max(x, len(row.cells))


def _without_tabs(line: str) -> str:
    if line.isascii():
        return line.rstrip("\t").expandtabs(TAB)
    return decode(line.encode())[0].text


def _unmarked(data: bytes) -> str:
    text = data.decode(errors="replace")
    if "\x1b" in text:
        text = _SGR.sub("", text)
    if "\x1b" in text:
        text = _TOKEN.sub("", text)
    if "\t" in text:
        lines = text.split("\r\n")
        text = "\r\n".join([_without_tabs(line) if "\t" in line else line for line in lines])
    return text


def plain_text(data: bytes) -> str:
    """What `data` says, with lines ended by LF."""
    return cells.without_orphan_marks(cells.shown(_unmarked(data)))


def ansi_lines(data: bytes) -> list[str]:
    """Lines that are safe to print, each on its own. A log's may hold C1 and leave a colour on."""
    lines, pen = [], 0
    for line in split(data):
        if b"\t" in line:
            row, pen = decode(line, pen)
            lines.append(to_ansi(row.runs()))
            continue
        opening, pen = sgr(STYLES[pen]) if pen else "", pen_after(pen, line)
        text = "\x1b".join(map(cells.shown, line.decode(errors="replace").split("\x1b")))
        lines.append(opening + text + (RESET if pen else ""))
    return lines


def height(line: bytes, cols: int) -> int:
    """How many rows `line` takes."""
    return 1 if len(line.expandtabs(TAB)) <= cols else cells.height(_unmarked(line), cols)


def split(data: bytes) -> list[bytes]:
    """The lines of `data`; the last may be unfinished."""
    lines = data.split(NEWLINE)
    if not lines[-1]:
        lines.pop()
    return lines


def count_rows(data: bytes, cols: int) -> int:
    """The sum of the lines' heights. A flood waits for this, so most lines are only measured."""
    lines = io.BytesIO(data).readlines()
    longest = cols + len(NEWLINE)
    if b"\t" in data:
        long = [line for line in lines[:-1] if len(line.expandtabs(TAB)) > longest]
    else:
        long = [line for line in lines[:-1] if len(line) > longest]
    texts = _unmarked(b"".join(long + lines[-1:])).split("\r\n")
    return len(lines) + sum([cells.height(text, cols) - 1 for text in texts])
