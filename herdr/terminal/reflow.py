"""Resizing: the primary screen is wrapped anew, the alternate one is cropped."""

from herdr.terminal.history import History
from herdr.terminal.row import Row, group_wrapped, join
from herdr.terminal.screen import Screen


def resize(screen: Screen, cols: int, rows: int) -> None:
    cursor, history = screen.cursor, screen.history
    history.set_width(cols)
    if screen.primary is None:
        cursor.x, cursor.y = _reflow(screen.grid, history, cursor.x, cursor.y, cols, rows)
    else:
        saved = screen.saved[0]
        y = min(saved.y, screen.lines - 1)
        x, y = _reflow(screen.primary, history, saved.x, y, cols, rows)
        screen.saved[0] = saved._replace(x=x, y=y)
        _crop(screen, cols, rows)
    screen.tabstops.update(stop for stop in range(screen.columns, cols) if stop % 8 == 0)
    screen.columns, screen.lines, screen.margins = cols, rows, None


def _crop(screen: Screen, cols: int, rows: int) -> None:
    top = max(0, screen.cursor.y + 1 - rows)
    kept = screen.grid[top : top + rows]
    for row in kept:
        row.crop(cols)
        row.wrapped &= cols == screen.columns
    screen.grid[:] = kept + screen.blank_rows(rows - len(kept))
    screen.cursor.x = min(screen.cursor.x, cols - 1)
    screen.cursor.y -= top


def _reflow(
    grid: list[Row], history: History, x: int, y: int, cols: int, rows: int
) -> tuple[int, int]:
    """Fit `grid` to the new size in place, and return where (x, y) went."""
    old, cursor_row = grid[:], grid[y]
    while old[-1] is not cursor_row and not old[-1].cells:
        old.pop()
    was_full = len(old) == len(grid)
    if history.unfinished and (start := history.pop()):
        old.insert(0, start)

    new: list[Row] = []
    for group in group_wrapped(old):
        wrapped = join(group).wrap(cols)
        if cursor_row in group:
            offset = x + sum(len(row.cells) for row in group[: group.index(cursor_row)])
            x, y = _place(offset, wrapped, cols)
            y += len(new)
        new += wrapped

    while was_full and len(new) < rows and (line := history.pop()):
        wrapped = line.wrap(cols)
        new[:0] = wrapped
        y += len(wrapped)
    excess = max(0, len(new) - rows)
    for row in new[:excess]:
        history.push(row)
    grid[:] = new[excess:] + [Row() for _ in range(rows - len(new))]
    return x, max(0, y - excess)


def _place(offset: int, rows: list[Row], cols: int) -> tuple[int, int]:
    """The column and row of the cell `offset` of a logical line."""
    for y, row in enumerate(rows[:-1]):
        if offset < len(row.cells):
            return offset, y
        offset -= len(row.cells)
    pending_wrap = offset == len(rows[-1].cells)
    return offset if pending_wrap else min(offset, cols - 1), len(rows) - 1
