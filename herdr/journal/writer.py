"""Appending to the newest segment. Blocking: a server calls it from a thread."""

import contextlib
import logging
from collections.abc import Sequence

from herdr.journal import format
from herdr.journal.disk import Disk
from herdr.journal.format import HEADER_SIZE, SEGMENT, SNAPSHOT, SPARES, Segment

log = logging.getLogger(__name__)


class Writer:
    """`refill` may run beside the other methods, which must take turns."""

    def __init__(self, disk: Disk, base: int, segment: Segment, segment_size: int) -> None:
        self.journal_id = segment.journal_id
        self.base = base
        self._disk = disk
        self._segment_size = segment_size
        self._end = segment.end
        self._holds_records = bool(segment.payloads)
        self._file = disk.open(format.file_name(base, SEGMENT))
        # Open and zero-filled, so that starting a segment needs neither space nor a descriptor.
        self._spares = {name: disk.open(name) for name in disk.names() if name in SPARES}
        self._debris_end = segment.end + len(segment.debris)
        # A killed predecessor may have left bytes and names that only the page cache has.
        self._names_synced = False

    def append(self, last_seq: int, payloads: Sequence[bytes]) -> None:
        """Store the records that follow `last_seq` durably, or raise OSError and take them back."""
        if self._debris_end > self._end or not self._names_synced:
            self.settle()
        if self._holds_records and self._end + format.commit_size(payloads) > self._segment_size:
            self._start_segment(last_seq)
        self._commit(payloads)
        self._holds_records = True

    def _commit(self, payloads: Sequence[bytes]) -> None:
        frames = format.frame_commit(format.header(self.journal_id, self.base), self._end, payloads)
        try:
            self._disk.write(self._file, self._end, frames)
            self._disk.sync(self._file)
        except OSError:
            # The frames may have reached the disk all the same, and must not come back.
            self._debris_end = self._end + len(frames)
            with contextlib.suppress(OSError):
                self.settle()
            raise
        self._end += len(frames)

    def settle(self) -> None:
        """Erase what a failed or torn commit left, and make all the rest durable."""
        size = self._disk.size(format.file_name(self.base, SEGMENT))
        if (length := min(self._debris_end, size) - self._end) > 0:
            self._disk.write(self._file, self._end, bytes(length))
        self._disk.sync(self._file)
        self._debris_end = 0
        self._disk.sync_names()
        self._names_synced = True

    def is_intact(self) -> bool:
        """False if another program has deleted, moved or shortened the segment."""
        name = format.file_name(self.base, SEGMENT)
        return self._disk.holds(name, self._file) and self._disk.size(name) >= self._end

    def start_over(self, seq: int, state: object) -> None:
        """Go on from a snapshot of the state at `seq`, so that no earlier file is needed."""
        self._disk.lock_again()
        if seq:
            snapshot = format.cache_file(self.journal_id, seq, state)
            self._disk.put(format.file_name(seq, SNAPSHOT), snapshot)
        self._start_segment(seq)

    def _start_segment(self, base: int) -> None:
        for spare, file in list(self._spares.items()):
            if not self._disk.holds(spare, file):
                self._disk.close(self._spares.pop(spare))
        head = format.header(self.journal_id, base)
        name = format.file_name(base, SEGMENT)
        spare = min(self._spares.copy(), default="new.spare")
        if spare in self._spares:
            file = self._spares[spare]
        else:
            self._disk.put(spare, bytes(self._segment_size))
            file = self._disk.open(spare)
        try:
            self._disk.write(file, 0, head)
            self._disk.sync(file)
            self._disk.rename(spare, name)
        except OSError:
            if spare not in self._spares:
                self._disk.close(file)
            raise
        self._spares.pop(spare, None)
        previous, self._file = self._file, file
        self.base, self._end, self._debris_end = base, HEADER_SIZE, 0
        self._holds_records = self._names_synced = False
        self._disk.close(previous)
        self._disk.sync_names()
        self._names_synced = True

    def refill(self) -> None:
        """Allocate the spare segments, which are the reserve for a full disk."""
        for name in SPARES:
            if name not in self._spares:
                self._disk.put(name, bytes(self._segment_size))
                self._spares[name] = self._disk.open(name)

    def close(self) -> None:
        try:
            self.settle()
            # Without a commit after it, damage to the last record would pass for a torn write.
            self._commit([b""])
        except OSError as error:
            log.warning("the journal was not closed cleanly: %s", error)
        for file in (self._file, *self._spares.values()):
            self._disk.close(file)
