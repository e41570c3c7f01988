"""One row of cells, or a whole logical line before it is wrapped."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from herdr.terminal.cells import row_starts
from herdr.terminal.style import STYLES, Line

MAX_STYLE_BYTES = 32 * 1024
"""Each run repeats its link. A row past this is drawn without links, which bounds a frame."""


class Row:
    """`cells` and `pens` reach as far as anything was written; the rest is blank, in `fill`.

    A fill that a program asked for by erasing is `painted`, and follows the row into history.
    One that the row merely picked up as it scrolled in does not.
    """

    __slots__ = ("cells", "drawn", "fill", "painted", "pens", "wrapped")

    def __init__(self, fill: int = 0, painted: bool = False) -> None:
        self.cells: list[str] = []
        self.pens: list[int] = []
        self.fill = fill
        self.painted = painted
        self.wrapped = False
        self.drawn: Line | None = None

    @property
    def text(self) -> str:
        return "".join(self.cells)

    def write(self, x: int, cells: Sequence[str], pen: int) -> None:
        end = x + len(cells)
        if x >= len(self.cells):
            self._pad(x)
        else:
            self._cut(x)
            self._cut(end)
        self.cells[x:end] = cells
        self.pens[x:end] = [pen] * len(cells)
        self.drawn = None

    def erase(self, start: int, end: int, pen: int, cols: int) -> None:
        if end >= cols:
            self.erase_from(start, pen)
        elif start < len(self.cells) or pen != self.fill:
            self.write(start, " " * (end - start), pen)

    def erase_from(self, x: int, pen: int) -> None:
        if pen != self.fill:
            self._pad(x)
        self.crop(x)
        self.fill = pen
        self.painted = True
        self.wrapped = False

    def insert(self, x: int, count: int, pen: int, cols: int) -> None:
        if x < len(self.cells) or pen != self.fill:
            self._pad(x)
            self._cut(x)
            self.cells[x:x] = " " * count
            self.pens[x:x] = [pen] * count
            self.crop(cols)

    def delete(self, x: int, count: int, pen: int, cols: int) -> None:
        if pen != self.fill or self.wrapped:
            self._pad(cols)
            self.cells += " " * count
            self.pens += [pen] * count
        self._cut(x)
        self._cut(x + count)
        del self.cells[x : x + count], self.pens[x : x + count]
        self.drawn = None

    def crop(self, cols: int) -> None:
        self._cut(cols)
        del self.cells[cols:], self.pens[cols:]
        self.drawn = None

    def wrap_at(self, x: int) -> None:
        """The line goes on in the next row; a last column that a wide cell skips is left out."""
        self._pad(x)
        self.crop(x)
        self.wrapped = True

    def _pad(self, length: int) -> None:
        if (missing := length - len(self.cells)) > 0:
            self.cells += " " * missing
            self.pens += [self.fill] * missing

    def _cut(self, x: int) -> None:
        """Blank a wide cell that an edit at `x` would halve."""
        if x < len(self.cells) and not self.cells[x]:
            self.cells[x - 1] = self.cells[x] = " "

    def runs(self) -> list[tuple[str, str]]:
        """The written cells as (style, text)."""
        cells, pens = self.cells, self.pens
        if not cells:
            return []
        if pens[0] == pens[-1] and pens == pens[:1] * len(pens):
            return [(STYLES[pens[0]], "".join(cells))]
        runs = []
        start = 0
        for pen, group in groupby(pens):
            end = start + len(list(group))
            runs.append((STYLES[pen], "".join(cells[start:end])))
            start = end
        return runs

    def line(self, cols: int) -> Line:
        """The row for a view: the same object for as long as the row is unchanged."""
        if self.drawn is None:
            runs = self.runs()
            if sum([len(style) for style, _ in runs]) > MAX_STYLE_BYTES:
                runs = [(style.partition(" ")[0], text) for style, text in runs]
            if self.fill and len(self.cells) < cols:
                style = STYLES[self.fill]
                text = runs.pop()[1] if runs and runs[-1][0] == style else ""
                runs.append((style, text + " " * (cols - len(self.cells))))
            self.drawn = tuple(runs)
        return self.drawn

    def wrap(self, cols: int) -> list[Row]:
        """This logical line as rows."""
        if len(self.cells) <= cols:
            return [self]
        starts = row_starts(self.cells, cols)
        rows = []
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            row = Row() if end else Row(self.fill, self.painted)
            row.cells, row.pens = self.cells[start:end], self.pens[start:end]
            row.wrapped = bool(end) or self.wrapped
            rows.append(row)
        return rows


def group_wrapped(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """The rows of each logical line."""
    group: list[Row] = []
    for row in rows:
        group.append(row)
        if not row.wrapped:
            yield group
            group = []
    if group:
        yield group


def join(rows: Sequence[Row]) -> Row:
    """The logical line that wrapped into `rows`."""
    line = Row(rows[-1].fill, rows[-1].painted)
    line.wrapped = rows[-1].wrapped
    for row in rows:
        line.cells += row.cells
        line.pens += row.pens
    return line
