"""The way out of a damaged journal. It moves files aside, and never changes or deletes one."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from herdr.journal import format
from herdr.journal.beginning import begin_anew, set_aside
from herdr.journal.errors import Damaged
from herdr.journal.format import SEGMENT, SNAPSHOT
from herdr.journal.recovery import DEFAULT_LIMITS
from herdr.journal.replay import Replay
from herdr.journal.verify import verify


@dataclass(frozen=True, slots=True)
class Repair:
    set_aside: Path
    files: list[str]
    seq: int  # The session is now as it was at this seq.
    lost_newest: bool


def repair[State](replay: Replay[State]) -> Repair | None:
    """Leave a journal that verifies. None if nothing was damaged."""
    disk = replay.reader.disk
    disk.lock()
    try:
        return _repair(replay)
    finally:
        disk.unlock()


def _repair[State](replay: Replay[State]) -> Repair | None:
    disk = replay.reader.disk
    report = verify(replay)
    if not report.damage:
        return None
    names = disk.names()
    damaged = {damage.path.name for damage in report.damage}
    bases = replay.reader.bases()
    last_damaged = max(format.bases(damaged, SEGMENT), default=-1)

    def can_start(base: int) -> bool:
        with contextlib.suppress(Damaged):
            sound = format.file_name(base, SNAPSHOT) not in damaged
            return sound and replay.snapshot(base) is not None
        return False

    starts = list(filter(can_start, bases))
    oldest = next((base for base in starts if base > last_damaged), None)
    seq, lost_newest = report.seq, oldest is None
    if oldest is None:
        seq, state = _salvage(replay, starts)
        oldest = begin_anew(disk, replay.model.dump(state), DEFAULT_LIMITS.segment_size)

    files = sorted(damaged.intersection(names).union(format.files_before(names, oldest)))
    return Repair(set_aside(disk, files), files, seq, lost_newest)


def _salvage[State](replay: Replay[State], starts: list[int]) -> tuple[int, State]:
    """The latest state that no damage comes before."""
    reader = replay.reader
    seq, state = 0, replay.model.empty
    if starts:
        seq, state = replay.start_for(starts[-1])
        with contextlib.suppress(Damaged):
            for step in replay.steps_from(seq, state):
                seq, state = step.record.last_seq, step.after
    # A snapshot may have outlived its segment.
    for base in reversed(format.bases(reader.disk.names(), SNAPSHOT)):
        if base > seq:
            with contextlib.suppress(Damaged):
                stored = reader.cached(reader.cache_id(base, SNAPSHOT), base, SNAPSHOT)
                return base, replay.model.load(stored)
    return seq, state
