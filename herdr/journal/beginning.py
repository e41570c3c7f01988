"""Beginning a journal: from nothing, or in place of one that has lost its newest records."""

import os
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from herdr.journal import format
from herdr.journal.disk import Disk
from herdr.journal.format import KINDS, SEGMENT, SNAPSHOT

# More than a segment has events, so that no lost seq is used again.
_SEQ_GAP = 10_000_000


def new_journal_id() -> str:
    return os.urandom(16).hex()


def create_segment(disk: Disk, journal_id: str, base: int, size: int) -> None:
    disk.put(format.file_name(base, SEGMENT), format.header(journal_id, base).ljust(size, b"\0"))


def begin_anew(disk: Disk, state: object, segment_size: int) -> int:
    """Under a new id, since cursors may point at what was lost. Returns the new base."""
    names, journal_id = disk.names(), new_journal_id()
    base = max(base for kind in KINDS for base in format.bases(names, kind)) + _SEQ_GAP
    disk.put(format.file_name(base, SNAPSHOT), format.cache_file(journal_id, base, state))
    create_segment(disk, journal_id, base, segment_size)
    return base


def files_of_predecessor(names: Sequence[str], base: int) -> list[str]:
    """Those of the journal that was replaced by one begun at `base`, if any are still there."""
    earlier = [each for kind in KINDS for each in format.bases(names, kind) if each < base]
    return format.files_before(names, base) if earlier and base - max(earlier) >= _SEQ_GAP else []


def set_aside(disk: Disk, names: Iterable[str]) -> Path:
    """Move files to a new directory, which nothing reads."""
    prefix = time.strftime("set-aside-%Y%m%d-%H%M%S-")
    directory = Path(tempfile.mkdtemp(prefix=prefix, dir=disk.path))
    for name in names:
        disk.rename(name, f"{directory.name}/{name}")
    disk.sync_names()
    return directory
