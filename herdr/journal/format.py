"""The bytes of segments and cache files. No I/O.

Every file is named by its base: the seq just before a segment's first event. So the snapshot
with a segment's base is the state that the segment's records apply to.
"""

import re
import struct
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgpack

from herdr.journal.errors import Damaged, NewerFormat

VERSION = 1
KINDS = SEGMENT, SNAPSHOT, KEYS = "segment", "snapshot", "keys"
SPARES = ("a.spare", "b.spare")

_MAGIC = b"HERDRJNL"
_HEADER = struct.Struct(">8sI16sQ")  # magic, version, journal id, base
_CRC = struct.Struct(">I")
_FRAME = struct.Struct(">2sII")  # mark, payload length, CRC
HEADER_SIZE = _HEADER.size + _CRC.size

# A commit starts only once the one before it is durable. So a sound frame that opens a commit
# proves that all bytes before it were synced, which tells damage from a torn write.
_OPENS_COMMIT, _CONTINUES_COMMIT = b"\xc1\x01", b"\xc1\x02"
_NAME = re.compile(r"([0-9]{16})\.([a-z]+)")


class Record(NamedTuple):
    """One command's events. `seq` is the first event's."""

    seq: int
    ts: int
    cause: str
    key: str | None
    events: Sequence[Any]

    @property
    def last_seq(self) -> int:
        return self.seq + len(self.events) - 1


class Segment(NamedTuple):
    journal_id: str
    payloads: list[bytes]
    end: int  # The offset after the last sound frame.
    debris: bytes  # What follows `end`, up to the last byte that is not zero.
    damaged: bool  # The debris was durable once, so it is no torn write.


def file_name(base: int, kind: str) -> str:
    return f"{base:016}.{kind}"


def bases(names: Iterable[str], kind: str) -> list[int]:
    found = (_NAME.fullmatch(name) for name in names if name.endswith(kind))
    return sorted(int(match[1]) for match in found if match)


def files_before(names: Sequence[str], limit: int) -> list[str]:
    """Segments first, and oldest first: the order in which they can be removed."""
    return [file_name(base, kind) for kind in KINDS for base in bases(names, kind) if base < limit]


def pack(value: object) -> bytes:
    # Paths that are not UTF-8 reach us as lone surrogates.
    packed: bytes = msgpack.packb(value, unicode_errors="surrogatepass")
    return packed


def unpack(data: bytes) -> Any:
    return msgpack.unpackb(data, unicode_errors="surrogatepass", strict_map_key=False)


def read_record(payload: bytes) -> Record:
    return Record(*unpack(payload))


def header(journal_id: str, base: int) -> bytes:
    fields = _HEADER.pack(_MAGIC, VERSION, bytes.fromhex(journal_id), base)
    return fields + _CRC.pack(zlib.crc32(fields))


def read_header(path: Path, data: bytes, base: int) -> str:
    """The journal id of a file that should have this base."""
    fields = data[: _HEADER.size]
    if data[_HEADER.size : HEADER_SIZE] != _CRC.pack(zlib.crc32(fields)):
        raise Damaged(path, "its header does not check")
    magic, version, journal_id, stored_base = _HEADER.unpack(fields)
    if version > VERSION:
        raise NewerFormat(path, f"it has format {version}, and this one reads format {VERSION}")
    if (magic, stored_base) != (_MAGIC, base):
        raise Damaged(path, "its header belongs to another file")
    return str(journal_id.hex())


def _checksum(head: bytes, offset: int, mark: bytes, payload: bytes) -> int:
    # Covering the file's header and the offset keeps a frame from checking anywhere else.
    return zlib.crc32(b"".join((head[: _HEADER.size], offset.to_bytes(8), mark, payload)))


def frame_commit(head: bytes, offset: int, payloads: Iterable[bytes]) -> bytes:
    """The frames of one commit, to be written at `offset` of the segment with header `head`."""
    frames = bytearray()
    for payload in payloads:
        mark = _CONTINUES_COMMIT if frames else _OPENS_COMMIT
        checksum = _checksum(head, offset + len(frames), mark, payload)
        frames += _FRAME.pack(mark, len(payload), checksum) + payload
    return bytes(frames)


def commit_size(payloads: Iterable[bytes]) -> int:
    return sum(_FRAME.size + len(payload) for payload in payloads)


def _payload_at(data: bytes, offset: int) -> bytes | None:
    start = offset + _FRAME.size
    if start > len(data):
        return None
    mark, length, checksum = _FRAME.unpack_from(data, offset)
    if mark not in (_OPENS_COMMIT, _CONTINUES_COMMIT) or start + length > len(data):
        return None
    payload = data[start : start + length]
    return payload if checksum == _checksum(data, offset, mark, payload) else None


def _commit_follows(data: bytes, offset: int) -> bool:
    while (offset := data.find(_OPENS_COMMIT, offset + 1)) >= 0:
        if _payload_at(data, offset) is not None:
            return True
    return False


def read_segment(path: Path, data: bytes, base: int) -> Segment:
    journal_id = read_header(path, data, base)
    payloads = []
    end = HEADER_SIZE
    while (payload := _payload_at(data, end)) is not None:
        end += _FRAME.size + len(payload)
        if payload:  # An empty frame only vouches for what is before it.
            payloads.append(payload)
    debris = data[end:].rstrip(b"\0")
    return Segment(journal_id, payloads, end, debris, _commit_follows(data, end))


def is_blank(spare: bytes) -> bool:
    """A crash may have left the header of the segment that a spare was about to become."""
    return spare.count(0, HEADER_SIZE) >= len(spare) - HEADER_SIZE


def cache_file(journal_id: str, base: int, value: object) -> bytes:
    head = header(journal_id, base)
    return head + frame_commit(head, HEADER_SIZE, [pack(value)])


def read_cache_file(path: Path, data: bytes, journal_id: str, base: int) -> Any:
    if read_header(path, data, base) != journal_id:
        raise Damaged(path, "it belongs to another journal")
    payload = _payload_at(data, HEADER_SIZE)
    if payload is None or len(data) != HEADER_SIZE + commit_size([payload]):
        raise Damaged(path, "its contents do not check")
    return unpack(payload)
