"""Finding the record that carries an idempotency key, among a day's worth of them.

An entry is 18 bytes in one of 256 byte strings, so a million keys load with a few joins and
are searched with one `find`. A hit is only a candidate: the record has the key itself.
"""

import hashlib
import logging
import struct
from collections.abc import Iterable, Iterator

from herdr.journal import format
from herdr.journal.errors import JournalError
from herdr.journal.format import KEYS, Record
from herdr.journal.reader import Reader

log = logging.getLogger(__name__)

LIFETIME_MS = 24 * 60 * 60 * 1000
_BUCKETS = 256
_ENTRY = struct.Struct(">6sQI")  # digest, seq, Unix seconds


def _locate(key: str) -> tuple[int, bytes]:
    digest = hashlib.blake2s(format.pack(key), digest_size=7).digest()
    return digest[0], digest[1:]


class KeyIndex:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.buckets = [bytearray() for _ in range(_BUCKETS)]
        self.last_ts = 0
        for record in records:
            self.add(record)

    def add(self, record: Record) -> None:
        self.last_ts = record.ts
        if record.key is not None:
            bucket, digest = _locate(record.key)
            self.buckets[bucket] += _ENTRY.pack(digest, record.seq, record.ts // 1000)

    def candidates(self, key: str) -> Iterator[int]:
        """The seqs of records that may carry the key, newest first."""
        bucket, digest = _locate(key)
        entries = bytes(self.buckets[bucket])
        offset = len(entries)
        while (offset := entries.rfind(digest, 0, offset)) >= 0:
            if offset % _ENTRY.size == 0:
                yield _ENTRY.unpack_from(entries, offset)[1]

    def forget(self, oldest_seq: int, now: int) -> None:
        """Drop the keys that have expired or whose records retention has removed."""
        for entries in self.buckets:
            while entries:
                _, seq, seconds = _ENTRY.unpack_from(entries)
                if seq > oldest_seq and (seconds + 1) * 1000 > now - LIFETIME_MS:
                    break
                del entries[: _ENTRY.size]

    def prepend(self, older: list[bytes]) -> None:
        for entries, first in zip(self.buckets, older, strict=True):
            entries[:0] = first


def index_segment(reader: Reader, base: int) -> tuple[int, list[bytes]]:
    """What a segment's key file holds: its last record's time, and the buckets."""
    index = KeyIndex(reader.segment_records(base, None))
    return index.last_ts, list(map(bytes, index.buckets))


def load_keys(reader: Reader, journal_id: str, before: int, now: int) -> list[bytes]:
    """The buckets of the segments before a base, as far back as keys live."""
    parts = [[b""] * _BUCKETS]
    for base in reversed([base for base in reader.bases() if base < before]):
        try:
            try:
                last_ts, buckets = reader.cached(journal_id, base, KEYS)
            except FileNotFoundError, JournalError:
                last_ts, buckets = index_segment(reader, base)
        except JournalError as error:
            log.warning("some idempotency keys are lost: %s", error)
            continue
        if last_ts < now - LIFETIME_MS:
            break
        parts.append(buckets)
    return [b"".join(column) for column in zip(*reversed(parts), strict=True)]
