"""A terminal's content as text."""

from collections.abc import Sequence
from typing import Literal

from herdr.terminal import markup
from herdr.terminal.device import Device
from herdr.terminal.row import Row, group_wrapped, join
from herdr.terminal.style import decode, to_ansi

Source = Literal["visible", "recent", "recent_unwrapped", "detection"]
DEFAULT_LINES = 80
_WIPES_SHIFT = 48


def rows_above(device: Device, count: int, skip: int = 0) -> list[Row]:
    """Up to `count` rows of history and screen, ending `skip` rows above the bottom."""
    stop = max(0, device.lines - skip)
    rows = device.grid[max(0, stop - count) : stop]
    if len(rows) == count or device.alternate:
        return rows
    return device.history.last_rows(count - len(rows), max(0, skip - device.lines)) + rows


def _is_blank(row: Row) -> bool:
    return not row.text.strip(" ")


def _without_blank_end(rows: Sequence[Row]) -> list[Row]:
    kept = list(rows)
    while kept and _is_blank(kept[-1]):
        kept.pop()
    return kept


def render(row: Row, ansi: bool) -> str:
    """The row without the blanks at its end. Coloured blanks are kept in ANSI."""
    if not ansi:
        return row.text.rstrip(" ")
    runs = row.runs()
    while runs:
        style, text = runs.pop()
        look = decode(style)
        if look.background is None and not look.reverse:
            text = text.rstrip(" ")
        if text:
            return to_ansi([*runs, (style, text)])
    return ""


def read(
    device: Device, source: Source, lines: int | None, ansi: bool, offset: int
) -> tuple[str, bool]:
    if source in ("visible", "detection"):
        rows = _without_blank_end(rows_above(device, device.lines, offset * (source == "visible")))
        lines = len(rows) if lines is None else lines
    else:
        lines = DEFAULT_LINES if lines is None else lines
        blanks = device.lines - len(_without_blank_end(device.grid))
        # One row more than was asked for tells whether any are left out.
        rows = rows_above(device, lines + 1, blanks)
    truncated = len(rows) > lines
    rows = _without_blank_end(rows[max(0, len(rows) - lines) :])
    if source == "recent_unwrapped":
        return "\n".join([render(join(group), ansi) for group in group_wrapped(rows)]), truncated
    ansi = ansi and source != "detection"
    return "".join([render(row, ansi) + "\n" for row in rows]), truncated


def mark(device: Device, y: int) -> int:
    """A name for the logical line at row `y` of the primary screen, good after it has scrolled."""
    above = (device.primary or device.grid)[:y]
    line = device.history.line_count + sum(not row.wrapped for row in above)
    return device.wipes << _WIPES_SHIFT | line


def wiped_since(device: Device, mark: int) -> bool:
    return device.wipes > mark >> _WIPES_SHIFT


def markup_since(device: Device, mark: int) -> bytes:
    """History and the primary screen from `mark` on, then the alternate screen if it is up."""
    wipes, line = divmod(mark, 1 << _WIPES_SHIFT)
    # Once the screen is wiped, what follows the mark starts again from the top.
    line = min([line, *(top for before, top in device.wiped_at if before >= wipes)])
    groups = list(group_wrapped(_without_blank_end(device.primary or device.grid)))
    rows = [row for group in groups[max(0, line - device.history.line_count) :] for row in group]
    if device.alternate:
        rows += _without_blank_end(device.grid)
    return device.history.markup_since(line) + b"".join(map(markup.encode, rows))


def lines_since(device: Device, mark: int) -> list[str]:
    lines = markup.plain_text(markup_since(device, mark)).split("\n")
    if not lines[-1]:
        lines.pop()
    return [line.rstrip(" ") for line in lines]


def ansi_lines_since(device: Device, mark: int) -> list[str]:
    return markup.ansi_lines(markup_since(device, mark))
