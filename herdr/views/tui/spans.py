"""Runs of styled text, measured and cut by terminal columns."""

import re
from collections.abc import Hashable, Iterable, Sequence

from urwid import LayeredAttr

from herdr.terminal.cells import cells_of
from herdr.terminal.memo import Memo

Span = tuple[Hashable, str]
"""A look (an `Ink`, a pane's style, or None to inherit) and its text."""
Spans = Sequence[Span]

# Controls, line separators, bidirectional overrides, and the bytes of names that are not UTF-8.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_WIDTHS = Memo[str, int](lambda text: len(cells_of(text)), 1 << 17, lambda text: 64 + len(text))


def printable(text: str) -> str:
    return text if text.isprintable() else _UNPRINTABLE.sub(" ", text)


def width(text: str) -> int:
    return len(text) if text.isascii() else _WIDTHS[text]


def total_width(spans: Iterable[Span]) -> int:
    return sum([width(text) for _, text in spans])


def cut(spans: Iterable[Span], start: int, stop: int, fill: Hashable = None) -> list[Span]:
    """Exactly the columns from `start` to `stop`. Half a wide character becomes a space."""
    kept: list[Span] = []
    at = 0
    for look, text in spans:
        end = at + width(text)
        if start <= at and end <= stop:
            kept.append((look, text))
        elif start < end and at < stop:
            kept.append((look, _columns(text, max(start - at, 0), stop - at)))
        at = end
    if (missing := stop - max(at, start)) > 0:
        kept.append((fill, " " * missing))
    return kept


def _columns(text: str, start: int, stop: int) -> str:
    cells = cells_of(text)
    kept = cells[start:stop]
    if kept and cells[stop : stop + 1] == [""]:
        kept[-1] = " "
    if kept and not kept[0]:
        kept[0] = " "
    return "".join(kept)


def shortened(spans: Spans, cols: int) -> list[Span]:
    """Printable, and ending in an ellipsis if it is wider than `cols`."""
    clean = [(look, printable(text)) for look, text in spans]
    if total_width(clean) <= cols:
        return clean
    kept = cut(clean, 0, cols - 1)
    return [*kept, (kept[-1][0] if kept else None, "…")] if cols > 0 else []


def spread(left: Spans, right: Spans, cols: int) -> list[Span]:
    """One row with `left` and `right` at its ends. `right` keeps up to half of it."""
    if not right:
        return cut(shortened(left, cols), 0, cols)
    right = shortened(right, max(cols // 2, cols - total_width(left)))
    room = cols - total_width(right)
    return [*cut(shortened(left, room), 0, room), *right]


def marked(spans: Spans, start: int, stop: int, look: Hashable) -> list[Span]:
    """With `look` laid over some columns, widened to take in whole characters."""
    cells = cells_of("".join(text for _, text in spans))
    start, stop = min(start, len(cells)), min(stop, len(cells))
    start -= cells[start : start + 1] == [""]
    stop += cells[stop : stop + 1] == [""]
    middle = [(LayeredAttr(look, under), text) for under, text in cut(spans, start, stop)]
    return [*cut(spans, 0, start), *middle, *cut(spans, stop, len(cells))]
