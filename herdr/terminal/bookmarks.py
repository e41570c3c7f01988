"""Which line the cursor was on at each revision that a reader was given."""

import mmap
import struct

REMEMBERED = 1024

_COUNT = struct.Struct("Q")
_ENTRY = struct.Struct("Q16s")
# The spare slot is the one being written, so a kill never leaves half an entry among the rest.
_SLOTS = REMEMBERED + 1


class Bookmarks:
    """The newest (revision, mark) pairs, in a zero-filled region of a mapping."""

    SIZE = _COUNT.size + _SLOTS * _ENTRY.size

    def __init__(self, buffer: mmap.mmap, offset: int) -> None:
        self._buffer = buffer
        self._offset = offset

    @property
    def _count(self) -> int:
        return int(_COUNT.unpack_from(self._buffer, self._offset)[0])

    @_count.setter
    def _count(self, count: int) -> None:
        self._buffer[self._offset : self._offset + _COUNT.size] = _COUNT.pack(count)

    def _position(self, number: int) -> int:
        return self._offset + _COUNT.size + number % _SLOTS * _ENTRY.size

    def find(self, revision: int) -> int | None:
        """The revision's mark. Revisions only rise, so asking for a new one costs one step."""
        count = self._count
        for number in reversed(range(max(0, count - REMEMBERED), count)):
            found, mark = _ENTRY.unpack_from(self._buffer, self._position(number))
            if found <= revision:
                return int.from_bytes(mark) if found == revision else None
        return None

    def add(self, revision: int, mark: int) -> None:
        _ENTRY.pack_into(self._buffer, self._position(self._count), revision, mark.to_bytes(16))
        self._count += 1

    def clear(self) -> None:
        self._count = 0
