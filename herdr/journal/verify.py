"""Checking every byte of a journal, and that each snapshot is what the records before it give."""

import contextlib
from dataclasses import dataclass, field

from herdr.journal import format
from herdr.journal.errors import Damaged, Expired
from herdr.journal.format import KEYS, SEGMENT, SNAPSHOT, SPARES
from herdr.journal.keys import index_segment
from herdr.journal.recovery import check_nothing_follows
from herdr.journal.replay import Replay


@dataclass(slots=True)
class Report:
    segments: int = 0
    snapshots: int = 0
    records: int = 0
    oldest: int = 0
    seq: int = 0
    damage: list[Damaged] = field(default_factory=list)
    # What a start deals with by itself: a torn tail, a record that cannot be applied.
    flaws: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[str]:
        return [damage.finding for damage in self.damage] + self.flaws


def verify[State](replay: Replay[State]) -> Report:
    """Raises NewerFormat for a journal that this release cannot judge."""
    while True:
        try:
            return _Verifier(replay).run()
        except Expired:  # A running server's retention overtook us.
            continue


class _Verifier[State]:
    def __init__(self, replay: Replay[State]) -> None:
        self.replay = replay
        self.reader = replay.reader
        self.disk = replay.reader.disk
        self.report = Report()
        self.state: State | None = None

    def run(self) -> Report:
        bases = self.reader.bases()
        self.report.segments = len(bases)
        self.report.oldest = self.report.seq = min(bases, default=0)
        if self.report.oldest == 0:
            self.state = self.replay.model.empty
        elif format.file_name(bases[0], SNAPSHOT) not in self.disk.names():
            self._damaged(bases[0], SNAPSHOT, "it is missing, and the events before it are gone")
        for base, next_base in zip(bases, [*bases[1:], None], strict=False):
            try:
                journal_id = self.reader.journal_id(base)
                self._check_cache(journal_id, base, SNAPSHOT)
                self._check_records(base, next_base)
                self._check_cache(journal_id, base, KEYS)
            except Damaged as damage:
                self.report.damage.append(damage)
                self.state = None
        try:
            check_nothing_follows(self.reader)
            self._check_newest_segment()
        except Damaged as damage:
            self.report.damage.append(damage)
        self._check_spares()
        return self.report

    def _check_newest_segment(self) -> None:
        newest = max(format.bases(self.disk.names(), SEGMENT), default=0)
        if newest not in self.reader.bases():
            self.report.flaws.append(
                f"{self.disk.path / format.file_name(newest, SEGMENT)} is missing or has no "
                f"header; the next start goes on from seq {self.report.seq}"
            )

    def _check_spares(self) -> None:
        for name in SPARES:
            with contextlib.suppress(FileNotFoundError):
                # Twice, because a running server may just be making a segment of it.
                if not any(format.is_blank(self.disk.read(name)) for _ in range(2)):
                    self.report.flaws.append(
                        f"{self.disk.path / name} has stray bytes; the next start replaces it"
                    )

    def _check_records(self, base: int, next_base: int | None) -> None:
        path = self.disk.path / format.file_name(base, SEGMENT)
        for record in self.reader.segment_records(base, next_base):
            self.report.records += 1
            self.report.seq = record.last_seq
            if self.state is not None:
                step = self.replay.step(self.state, record)
                self.state = step.after
                if step.error is not None:
                    self.report.flaws.append(
                        f"{path}: replay sets aside the record at seq {record.seq}: {step.error!r}"
                    )
        if self.reader.segment(base).debris:
            if next_base is not None:
                raise Damaged(path, "it has stray bytes after its last record")
            self.report.flaws.append(
                f"{path} ends in a torn write after seq {self.report.seq}; the next start drops it"
            )

    def _check_cache(self, journal_id: str, base: int, kind: str) -> None:
        try:
            value = self.reader.cached(journal_id, base, kind)
        except FileNotFoundError:
            return
        except Damaged as damage:
            self.report.damage.append(damage)
            return
        if kind == KEYS:
            agrees = tuple(value) == index_segment(self.reader, base)
        else:
            self.report.snapshots += 1
            stored = self.replay.snapshot(base)
            self.state = stored if self.state is None else self.state
            agrees = stored is not None and stored == self.state
        if not agrees:
            self._damaged(base, kind, "it is not what the records give")

    def _damaged(self, base: int, kind: str, problem: str) -> None:
        self.report.damage.append(Damaged(self.disk.path / format.file_name(base, kind), problem))
