"""Reading a journal's files. Changes nothing, and is safe beside a running writer."""

import bisect
import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from herdr.journal import format
from herdr.journal.disk import Disk
from herdr.journal.errors import Damaged, Expired
from herdr.journal.format import SEGMENT, Record, Segment


class Reader:
    def __init__(self, disk: Disk) -> None:
        self.disk = disk

    def bases(self) -> list[int]:
        """The base of each segment, oldest first."""
        found = format.bases(self.disk.names(), SEGMENT)
        if found and self.disk.size(format.file_name(found[-1], SEGMENT)) < format.HEADER_SIZE:
            found.pop()  # Cut off before its first record.
        return found

    def _read_segment(self, base: int) -> tuple[Path, bytes]:
        name = format.file_name(base, SEGMENT)
        try:
            return self.disk.path / name, self.disk.read(name)
        except FileNotFoundError:  # Retention came first.
            raise Expired(base, min(self.bases(), default=base)) from None

    def segment(self, base: int) -> Segment:
        previous_end = None
        while True:
            segment = format.read_segment(*self._read_segment(base), base)
            # A write under way looks like debris, but not in the same place twice.
            if not segment.debris or segment.end == previous_end:
                return segment
            previous_end = segment.end

    def segment_records(self, base: int, next_base: int | None) -> Iterator[Record]:
        """The records of one segment, raising `Damaged` at the first one that is missing."""
        path = self.disk.path / format.file_name(base, SEGMENT)
        segment = self.segment(base)
        seq = base
        for record in map(format.read_record, segment.payloads):
            if record.seq != seq + 1:
                raise Damaged(path, f"seq {record.seq} follows seq {seq}")
            seq = record.last_seq
            yield record
        if segment.damaged:
            raise Damaged(path, f"the record after seq {seq} (byte {segment.end}) does not check")
        if next_base not in (None, seq):
            raise Damaged(path, f"it ends at seq {seq}, and the next one starts after {next_base}")

    def records(self, after: int) -> Iterator[Record]:
        """Every record that has an event above `after`."""
        found = self.bases()
        if not found:
            return
        if after < found[0]:
            raise Expired(after, found[0])
        found = found[bisect.bisect_right(found, after) - 1 :]
        for base, next_base in zip(found, [*found[1:], None], strict=True):
            yield from (r for r in self.segment_records(base, next_base) if r.last_seq > after)

    def last_seq(self) -> int:
        base = max(self.bases(), default=0)
        return max((record.last_seq for record in self.records(base)), default=base)

    def seq_at(self, ts: int) -> int:
        """The last seq at or before a time. Raises Expired if retention has removed that time."""

        def starts_later(base: int) -> bool:
            first = next(self.segment_records(base, None), None)
            return first is None or first.ts > ts

        found = self.bases() or [0]
        seq = found[bisect.bisect_left(found, True, lo=1, key=starts_later) - 1]
        if seq == found[0] > 0 and starts_later(seq):
            raise Expired("that time", seq)
        for record in self.records(seq):
            if record.ts > ts:
                break
            seq = record.last_seq
        return seq

    def spans(self, after: int, until: int) -> list[tuple[int, int]]:
        """The base and the last seq, at most `until`, of each segment with events in the range."""
        edges = [base for base in self.bases() if base < until]
        return [(base, end) for base, end in itertools.pairwise([*edges, until]) if end > after]

    def mentions(self, base: int, *texts: str) -> bool:
        """Whether a segment holds any of these, which is far cheaper than reading its records."""
        data = self._read_segment(base)[1]
        return any(text.encode() in data for text in texts)

    def cache_id(self, base: int, kind: str) -> str:
        """The journal that a snapshot or key file says it belongs to."""
        name = format.file_name(base, kind)
        return format.read_header(self.disk.path / name, self.disk.read(name), base)

    def journal_id(self, base: int) -> str:
        return format.read_header(*self._read_segment(base), base)

    def cached(self, journal_id: str, base: int, kind: str) -> Any:
        """The value in a snapshot or key file."""
        name = format.file_name(base, kind)
        return format.read_cache_file(self.disk.path / name, self.disk.read(name), journal_id, base)
