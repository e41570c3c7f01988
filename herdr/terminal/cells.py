"""Text to cells. A cell holds one grapheme cluster; a wide one is followed by the cell "".

Whether a character joins the cell before it depends on that cell alone, so text gives the same
cells however it is cut up.
"""

import re
from itertools import dropwhile

from wcwidth import wcswidth, wcwidth

from herdr.terminal.memo import Memo

MAX_CLUSTER = 32
"""Code points kept in one cell. The longest emoji has ten."""

_ZWJ = "\u200d"
_NEVER_SHOWN = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]")
# Text whose width as a whole is that of our cells: Latin to Cyrillic, symbols, CJK and lone emoji.
_MEASURABLE = re.compile(
    "(?:[ -~\xa0-\u02ff\u0370-\u0482\u2010-\u2027\u2190-\u2bff\u3000-\u3029\u3030-\u3096"
    "\u309b-\u3163\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff9d\U0001f300-\U0001f3fa\U0001f400-\U0001faff]++"
    "\ufe0f?)+"
)
_LINE_START = re.compile("^[^\x00-\xac]+", re.MULTILINE)
_PICTOGRAPH = re.compile("[\u2190-\u21aa\u2600-\u27bf\u2b05-\u2b55\U0001f000-\U0001faff]")


def _is_flag_half(text: str) -> bool:
    return len(text) == 1 and "\U0001f1e6" <= text <= "\U0001f1ff"


def _is_skin_tone(character: str) -> bool:
    return "\U0001f3fb" <= character <= "\U0001f3ff"


def _width(character: str) -> int:
    if _NEVER_SHOWN.match(character):
        return -1
    return 2 if _is_skin_tone(character) or _is_flag_half(character) else wcwidth(character)


_WIDTHS = Memo(_width, 1 << 15)
_MAY_JOIN = Memo[str, bool](lambda c: _WIDTHS[c] <= 0 or bool(_PICTOGRAPH.match(c)), 1 << 15)


def may_join(text: str) -> bool:
    """Whether the start of `text` could become part of the cell before it."""
    return _MAY_JOIN[text[0]]


def _joins(cluster: str, character: str) -> bool:
    if _is_flag_half(character):
        return _is_flag_half(cluster)
    return bool(_PICTOGRAPH.match(cluster)) and (cluster[-1] == _ZWJ or _is_skin_tone(character))


def _takes_a_cell_each(text: str) -> bool:
    return not may_join(text) and {_WIDTHS[character] for character in set(text)} == {1}


def extend(cells: list[str], text: str) -> None:
    """Add `text` to `cells`, whose last cluster may grow, and may grow wide."""
    if text.isprintable() and (text.isascii() or _takes_a_cell_each(text)):
        cells += text
        return
    for character in text:
        width = _WIDTHS[character]
        if _MAY_JOIN[character]:
            if width < 0 or not (width or cells):
                continue
            last = -1 if not cells or cells[-1] else -2
            if not width or (cells and _joins(cells[last], character)):
                if len(cells[last]) < MAX_CLUSTER:
                    cells[last] += character
                    if last == -1 and wcswidth(cells[last]) > 1:
                        cells.append("")
                continue
        cells.append(character)
        if width == 2:
            cells.append("")


def cells_of(text: str) -> list[str]:
    """One entry per column that `text` takes."""
    cells: list[str] = []
    extend(cells, text)
    return cells


def shown(text: str) -> str:
    """`text` without the controls that take no cell. Line feeds stay."""
    text = text.replace("\r", "")
    return text if text.replace("\n", "").isprintable() else _NEVER_SHOWN.sub("", text)


def without_orphan_marks(text: str) -> str:
    """`text` without the marks that start a line, which have no cell to join."""
    if text.isascii():
        return text
    return _LINE_START.sub(lambda start: "".join(dropwhile(_is_mark, start[0])), text)


def _is_mark(character: str) -> bool:
    return not _WIDTHS[character]


def height(text: str, cols: int) -> int:
    """`len(row_starts(cells_of(text), cols))`, mostly without making the cells."""
    if text.isascii():
        return (len(text) - 1) // cols + 1 or 1
    # No character is wider than the mean of its length in bytes and one.
    if len(text.encode()) + len(text) <= 2 * cols:
        return 1
    if _MEASURABLE.fullmatch(text):
        width = wcswidth(text)
        rows = (width - 1) // cols + 1
        # Wide cells can leave the last column of every row but the last one empty.
        if width <= rows * (cols - 1) + 1:
            return rows
    return len(row_starts(cells_of(text), cols))


def row_starts(cells: list[str], cols: int) -> list[int]:
    """Where each row begins when `cells` wrap at `cols`. A wide cell is never cut."""
    starts = [0]
    while (start := starts[-1] + cols) < len(cells):
        starts.append(start if cells[start] else start - 1)
    return starts
