"""The form in which history is stored: the UTF-8 that would print it.

Lines end in CR LF and hold text, SGR sequences, OSC 8 links and a closing EL for a painted
fill. Ordinary log output already has this form, so it is stored as it came.
"""

import re

from herdr.terminal import cells
from herdr.terminal.pen import EFFECTS, with_link
from herdr.terminal.row import Row
from herdr.terminal.style import STYLES, to_ansi

NEWLINE = b"\r\n"

_TOKEN = re.compile(r"\x1b(?:\[([0-9;:]*+)m|\]8;;([^\x1b]*+)\x1b\\|\[K)")
_ANY_TOKEN = re.compile(rb"\x1b(?:\[[0-9;:]*+[mK]|\][^\x1b]*+\x1b\\)")


def encode(row: Row) -> bytes:
    runs = row.runs()
    if row.wrapped:
        return to_ansi(runs).encode()
    if row.fill and row.painted:
        runs.append((STYLES[row.fill], "\x1b[K"))
    return to_ansi(runs).encode() + NEWLINE


def decode(line: bytes, pen: int = 0) -> tuple[Row, int]:
    """The logical line that `line` prints, starting with `pen`, and the pen that it leaves."""
    row = Row()
    tokens = iter(_TOKEN.split(line.decode(errors="replace")))
    for text in tokens:
        if text:
            before = len(row.cells)
            cells.extend(row.cells, text)
            if before < len(row.cells) and not row.cells[before]:
                row.pens.append(row.pens[-1])
            row.pens += [pen] * (len(row.cells) - len(row.pens))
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


def plain_text(data: bytes) -> str:
    """What `data` says, with lines ended by LF."""
    if not data.isascii():
        # Mend first: without the sequence between them, two broken halves could make a character.
        data = data.decode(errors="replace").encode()
    return cells.without_orphan_marks(cells.shown(_ANY_TOKEN.sub(b"", data).decode()))


def height(line: bytes, cols: int) -> int:
    """How many rows `line` takes."""
    if len(line) <= cols:
        return 1
    if line.isascii():
        return max(1, -(-len(_ANY_TOKEN.sub(b"", line)) // cols))
    text = plain_text(line)
    # No character is wider than the mean of its length in bytes and one.
    if len(text.encode()) + len(text) <= 2 * cols:
        return 1
    return len(cells.row_starts(cells.cells_of(text), cols))


def split(data: bytes) -> list[bytes]:
    """The lines of `data`; the last may be unfinished."""
    lines = data.split(NEWLINE)
    if not lines[-1]:
        lines.pop()
    return lines


def count_rows(data: bytes, cols: int) -> int:
    lines = split(data)
    if max(map(len, lines), default=0) <= cols:
        return len(lines)
    return len(lines) + sum([height(line, cols) - 1 for line in lines if len(line) > cols])
