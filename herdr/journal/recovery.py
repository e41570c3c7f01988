"""Opening a journal for writing, after a clean stop or any crash."""

import contextlib
import logging
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from herdr.journal import format
from herdr.journal.beginning import (
    begin_anew,
    create_segment,
    files_of_predecessor,
    new_journal_id,
    set_aside,
)
from herdr.journal.disk import NO_SPACE, TEMPORARY, Disk
from herdr.journal.errors import Damaged
from herdr.journal.format import SEGMENT, SNAPSHOT, SPARES
from herdr.journal.keys import KeyIndex
from herdr.journal.reader import Reader
from herdr.journal.replay import Model, Replay
from herdr.journal.upkeep import Upkeep
from herdr.journal.writer import Writer

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Limits:
    # Recovery replays one segment, about two thousand commands.
    segment_size: int = 256 * 1024
    retention: int = 256 * 1024 * 1024


DEFAULT_LIMITS = Limits()

Position = tuple[str, int]
"""A journal's id and a seq in it."""


@dataclass(frozen=True, slots=True)
class Recovered[State]:
    is_new: bool  # There was no journal.
    seq: int
    state: State
    keys: KeyIndex  # Of the newest segment only.
    replay: Replay[State]
    writer: Writer
    upkeep: Upkeep[State]


def check_nothing_follows(reader: Reader) -> None:
    """A snapshot is written after its segment, so one without shows that the segment is lost."""
    names = reader.disk.names()
    last = max(format.bases(names, SNAPSHOT), default=0)
    path = reader.disk.path / format.file_name(last, SEGMENT)
    if last > max(format.bases(names, SEGMENT), default=0) and not _was_never_begun(reader, last):
        raise Damaged(path, "it is missing")
    if last and not reader.bases():
        raise Damaged(path, "it is cut off")


def _was_never_begun(reader: Reader, base: int) -> bool:
    """Whether the snapshot is of another journal: `begin_anew` alone writes it first."""
    bases = reader.bases()
    return bool(bases) and reader.cache_id(base, SNAPSHOT) != reader.journal_id(bases[-1])


def recover[State](
    disk: Disk,
    model: Model[State],
    limits: Limits = DEFAULT_LIMITS,
    reached: Collection[Position] = (),
) -> Recovered[State]:
    """Lock the journal and replay it. Raises JournalError before changing any byte.

    A journal that ends before a position that it once `reached` has been cut, and is replaced.
    """
    disk.lock()
    try:
        return _recover(disk, model, limits, reached)
    except BaseException:
        disk.unlock()
        raise


def _recover[State](
    disk: Disk, model: Model[State], limits: Limits, reached: Collection[Position]
) -> Recovered[State]:
    reader = Reader(disk)
    replay = Replay(reader, model)
    seq, state = replay.state_at(None)
    names = disk.names()
    check_nothing_follows(reader)

    if is_new := not reader.bases():
        create_segment(disk, new_journal_id(), 0, limits.segment_size)
    base = reader.bases()[-1]
    if any(last > seq and journal == reader.journal_id(base) for journal, last in reached):
        log.warning("the journal was cut after seq %d; a new one goes on from that state", seq)
        seq = base = begin_anew(disk, model.dump(state), limits.segment_size)
    if replaced := files_of_predecessor(names, base):
        set_aside(disk, replaced)
        names = disk.names()
    leftovers = [name for name in names if name.endswith(TEMPORARY)]
    for kind in (SNAPSHOT, SEGMENT):  # Of a segment that was cut off inside its header.
        leftovers += [format.file_name(b, kind) for b in format.bases(names, kind) if b > base]
    for name in SPARES:
        if name in names and not _is_usable(disk.read(name), limits):
            leftovers.append(name)
    for name in leftovers:
        disk.remove(name)
        disk.sync_names()

    segment = reader.segment(base)
    if segment.debris:
        _keep_torn_tail(disk, seq, segment.debris)
    with _unless_full():
        # After a failed sync the page cache can hold bytes that no sync will write. A copy does.
        name = format.file_name(base, SEGMENT)
        disk.put(name, disk.read(name)[: segment.end].ljust(limits.segment_size, b"\0"))
        if replay.set_aside and seq > base:
            # The snapshot before a new segment keeps later releases from deciding otherwise.
            create_segment(disk, segment.journal_id, seq, limits.segment_size)
    if (newest := reader.bases()[-1]) != base:
        base, segment = newest, reader.segment(newest)
    writer = Writer(disk, base, segment, limits.segment_size)
    writer.settle()
    keys = KeyIndex(map(format.read_record, segment.payloads))
    upkeep = Upkeep(replay, segment.journal_id, limits.retention)
    return Recovered(is_new, seq, state, keys, replay, writer, upkeep)


def _is_usable(spare: bytes, limits: Limits) -> bool:
    return len(spare) >= limits.segment_size and format.is_blank(spare)


@contextlib.contextmanager
def _unless_full() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in NO_SPACE:
            raise


def _keep_torn_tail(disk: Disk, seq: int, debris: bytes) -> None:
    name = format.file_name(seq, "torn")
    log.warning("dropping a torn write after seq %d; a copy goes to %s", seq, disk.path / name)
    try:
        disk.put(name, debris)
    except OSError as error:  # Nobody was told that it had been stored.
        log.warning("no copy was kept: %s", error)
