"""A circular byte store over a region of a mapping."""

import contextlib
import mmap

PAGE = mmap.PAGESIZE


def whole_pages(size: int) -> int:
    return -(-size // PAGE) * PAGE


def release(buffer: mmap.mmap, start: int, size: int) -> None:
    """Give the memory of these pages back, and so zero them, where the system can."""
    if size > 0 and (advice := getattr(mmap, "MADV_REMOVE", None)) is not None:
        with contextlib.suppress(OSError):
            buffer.madvise(advice, start, size)


class Ring:
    """Positions only rise. The first page records how far old bytes have been given up.

    That floor is stored before the bytes are overwritten, so a checkpoint taken earlier can
    always tell which of the positions that it names are still good.
    """

    @staticmethod
    def size_for(capacity: int) -> int:
        return PAGE + whole_pages(capacity)

    def __init__(self, capacity: int, buffer: mmap.mmap | None = None, offset: int = 0) -> None:
        self.capacity = capacity
        self._buffer = mmap.mmap(-1, self.size_for(capacity)) if buffer is None else buffer
        self._offset = offset
        self._start = offset + PAGE
        self.end = self.floor

    @property
    def floor(self) -> int:
        return int.from_bytes(self._buffer[self._offset : self._offset + 8], "little")

    def _raise_floor(self, position: int) -> None:
        if position > self.floor:
            self._buffer[self._offset : self._offset + 8] = position.to_bytes(8, "little")

    def append(self, data: bytes) -> int:
        """Store `data` and return its position, which is under the floor if it cannot fit."""
        position = self.end
        self.end += len(data)
        self._raise_floor(self.end - self.capacity)
        if 0 < len(data) <= self.capacity:
            at, first = self._locate(position, len(data))
            self._buffer[at : at + first] = data[:first]
            self._buffer[self._start : self._start + len(data) - first] = data[first:]
        return position

    def read(self, position: int, size: int) -> bytes:
        at, first = self._locate(position, size)
        return (
            self._buffer[at : at + first] + self._buffer[self._start : self._start + size - first]
        )

    def clear(self) -> None:
        if self.floor < self.end:
            self._raise_floor(self.end)
            release(self._buffer, self._start, whole_pages(self.capacity))

    def _locate(self, position: int, size: int) -> tuple[int, int]:
        """Where in the buffer `position` is, and how much of `size` fits before the turn."""
        within = position % self.capacity
        return self._start + within, min(size, self.capacity - within)
