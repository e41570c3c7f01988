"""Lines that scrolled off the screen: kept as markup in blocks, and laid out on demand."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from herdr.terminal import markup
from herdr.terminal.markup import NEWLINE
from herdr.terminal.pen import pen_after
from herdr.terminal.ring import Ring
from herdr.terminal.row import Row
from herdr.terminal.style import RESET, STYLES, sgr

BLOCK_SIZE = 32 * 1024
_CACHED_LINES = 256


@dataclass(slots=True)
class Block:
    """Markup that starts with the default pen. Only a very long line runs on into the next."""

    position: int
    size: int
    lines: int
    rows: int | None = None
    earlier_rows: int | None = None
    """At the width before this one: zooming, or opening an editor, soon comes back to it."""


class History:
    """Full blocks are immutable and live in the ring; only the open one is on the heap."""

    def __init__(self, ring: Ring, cols: int) -> None:
        self._ring = ring
        self._cols = self._earlier_cols = cols
        self._block_size = min(BLOCK_SIZE, ring.capacity // 16)
        self._blocks: deque[Block] = deque()
        self._open = bytearray()
        self._open_counted = (0, 0)
        self._sealed_rows: int | None = 0
        self._laid_out: dict[tuple[bytes, int, bool], tuple[list[Row], int]] = {}
        self.dropped_rows = 0
        self.line_count = 0
        """Lines ever ended here: the number of the logical line at the top of the screen."""

    def push(self, row: Row) -> None:
        self._open += markup.encode(row)
        self.line_count += not row.wrapped
        if len(self._open) > self._block_size * (2 if row.wrapped else 1):
            self._seal()

    def push_lines(self, data: bytes, pen: int) -> int:
        """Add whole lines, begun with `pen`. Returns the pen after them."""
        start, end = 0, len(data)
        while start < end:
            room = max(0, self._block_size - len(self._open))
            stop = data.find(b"\n", start + room, end) + 1 or end
            piece = data[start:stop]
            if pen:
                self._open += sgr(STYLES[pen]).encode()
            pen = pen_after(pen, piece)
            self._open += piece[:-2] + RESET.encode() + NEWLINE if pen else piece
            self.line_count += piece.count(b"\n")
            if len(self._open) >= self._block_size:
                self._seal()
            start = stop
        return pen

    def _seal(self) -> None:
        data = bytes(self._open)
        self._blocks.append(Block(self._ring.append(data), len(data), data.count(b"\n")))
        self._reopen(b"")
        self._drop_overwritten()

    def _reopen(self, data: bytes) -> None:
        self._open = bytearray(data)
        self._open_counted = (0, 0)
        self._sealed_rows = None

    def _drop_overwritten(self) -> None:
        floor = self._ring.floor
        while self._blocks and self._blocks[0].position < floor:
            block = self._blocks.popleft()
            self.dropped_rows += block.rows or block.lines

    @property
    def unfinished(self) -> bool:
        """Whether the last line runs on into the screen."""
        if self._open or not self._blocks:
            return bool(self._open) and not self._open.endswith(NEWLINE)
        last = self._blocks[-1]
        return self._ring.read(last.position + last.size - 1, 1) != b"\n"

    def pop(self) -> Row | None:
        """Take the last logical line back."""
        if not self._open and not self._blocks:
            return None
        data = bytes(self._open) or self._read(self._blocks.pop())
        ended = data.endswith(NEWLINE)
        before, newline, last = data.removesuffix(NEWLINE).rpartition(NEWLINE)
        pen = pen_after(0, before)
        self._reopen(before + (RESET.encode() if pen else b"") + newline)
        self.line_count -= ended
        line, _ = markup.decode(last, pen)
        line.wrapped = not ended
        return line

    def clear(self) -> None:
        self.dropped_rows += sum(block.rows or block.lines for block in self._blocks)
        self.dropped_rows += self._open_rows()
        self._blocks.clear()
        self._reopen(b"")
        self._ring.clear()

    def set_width(self, cols: int) -> None:
        if cols == self._cols:
            return
        for block in self._blocks:
            known = block.earlier_rows if cols == self._earlier_cols else None
            if cols > self._cols and block.rows == block.lines:
                known = block.lines
            block.rows, block.earlier_rows = known, block.rows
        self._cols, self._earlier_cols = cols, self._cols
        self._laid_out.clear()
        self._reopen(bytes(self._open))

    def _read(self, block: Block) -> bytes:
        return self._ring.read(block.position, block.size)

    def _rows_in(self, block: Block) -> int:
        if block.rows is None:
            block.rows = markup.count_rows(self._read(block), self._cols)
        return block.rows

    def count_a_block(self) -> bool:
        """Do a little of what `row_count` would have to. False if nothing was left."""
        for block in self._blocks:
            if block.rows is None:
                self._rows_in(block)
                return True
        return False

    def _open_rows(self) -> int:
        counted, rows = self._open_counted
        if counted == len(self._open):
            return rows
        whole = self._open.rfind(b"\n") + 1
        rows += markup.count_rows(bytes(self._open[counted:whole]), self._cols)
        self._open_counted = whole, rows
        return rows + markup.count_rows(bytes(self._open[whole:]), self._cols)

    @property
    def row_count(self) -> int:
        if self._sealed_rows is None:
            self._sealed_rows = sum(map(self._rows_in, self._blocks))
        return self._sealed_rows + self._open_rows()

    def last_rows(self, count: int, skip: int = 0) -> list[Row]:
        """Up to `count` rows, ending `skip` rows above the screen."""
        found: list[Row] = []
        for block in (None, *reversed(self._blocks)):
            if len(found) >= count:
                break
            rows = self._rows_in(block) if block else self._open_rows()
            if skip < rows:
                data = self._read(block) if block else bytes(self._open)
                stop = rows - skip
                found[:0] = self._lay_out(data, max(0, stop - count + len(found)), stop, rows)
            skip = max(0, skip - rows)
        return found

    def _lay_out(self, data: bytes, start: int, stop: int, rows: int) -> list[Row]:
        """Rows `start` to `stop` of a block that has `rows` of them."""
        lines = markup.split(data)
        first, top = start, start
        if rows != len(lines):
            first, top = len(lines), rows
            while top > start:
                first -= 1
                top -= markup.height(lines[first], self._cols)
        pen = pen_after(0, NEWLINE.join(lines[:first]))
        unfinished = -1 if data.endswith(NEWLINE) else len(lines) - 1
        found: list[Row] = []
        for index in range(first, len(lines)):
            if top + len(found) >= stop:
                break
            wrapped, pen = self._wrap(lines[index], pen, index == unfinished)
            found += wrapped
        return found[start - top : stop - top]

    def _wrap(self, line: bytes, pen: int, unfinished: bool) -> tuple[list[Row], int]:
        """Cached, so that a step of scrolling lays out only the lines that it brings into view."""
        key = line, pen, unfinished
        if (known := self._laid_out.get(key)) is None:
            row, pen = markup.decode(line, pen)
            row.wrapped = unfinished
            known = row.wrap(self._cols), pen
            if len(self._laid_out) >= _CACHED_LINES or len(line) > 4096:
                self._laid_out.clear()
            self._laid_out[key] = known
        return known

    def blocks(self) -> Iterator[tuple[bytes, int]]:
        """Each block's markup and its height in rows, oldest first."""
        for block in self._blocks:
            yield self._read(block), self._rows_in(block)
        yield bytes(self._open), self._open_rows()

    def markup_since(self, line: int) -> bytes:
        """Everything that is kept from the start of the line numbered `line`."""
        wanted = self.line_count - line
        if wanted < 0:
            return b""
        pieces = [bytes(self._open)]
        ended = pieces[0].count(b"\n")
        for block in reversed(self._blocks):
            if ended > wanted:
                break
            pieces.append(self._read(block))
            ended += block.lines
        oldest = pieces.pop()
        if ended > wanted:
            rest = oldest.split(NEWLINE, ended - wanted)[-1]
            pen = pen_after(0, oldest[: len(oldest) - len(rest)])
            oldest = (sgr(STYLES[pen]).encode() if pen else b"") + rest
        return b"".join([oldest, *reversed(pieces)])

    def save(self) -> list[Any]:
        blocks = [(block.position, block.size, block.lines, block.rows) for block in self._blocks]
        return [blocks, self._open, self._ring.end, self.dropped_rows, self.line_count]

    def load(self, saved: list[Any]) -> None:
        blocks, data, end, self.dropped_rows, self.line_count = saved
        self._blocks = deque(Block(*block) for block in blocks)
        self._ring.end = max(end, self._ring.floor)
        self._reopen(data)
        self._drop_overwritten()
