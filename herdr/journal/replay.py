"""Folding records into states, starting from the nearest sound snapshot."""

import bisect
import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from herdr.events import UnknownEvent
from herdr.journal import format
from herdr.journal.errors import Damaged, Expired, NewerFormat, Unknown
from herdr.journal.format import SEGMENT, SNAPSHOT, Record
from herdr.journal.reader import Reader

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Model[State]:
    """What stored values mean.

    `decode` raises UnknownEvent for an event from a newer release, and `check` raises for a state
    that no command could have led to.
    """

    empty: State
    decode: Callable[[Any], Any]
    apply: Callable[[State, Any], State]
    dump: Callable[[State], Any]
    load: Callable[[Any], State]
    check: Callable[[State], None]


@dataclass(frozen=True, slots=True)
class Step[State]:
    """A replayed record. One that could not be applied has an `error` and changes nothing."""

    record: Record
    events: tuple[Any, ...]
    before: State
    after: State
    error: Exception | None = None


class Replay[State]:
    def __init__(self, reader: Reader, model: Model[State]) -> None:
        self.reader = reader
        self.model = model
        self.bad_snapshots: set[int] = set()
        self.set_aside: set[int] = set()

    def snapshot(self, base: int) -> State | None:
        """The stored state before the segment with this base, if it is there and sound."""
        if base == 0:
            return self.model.empty
        journal_id = self.reader.journal_id(base)
        try:
            return self.model.load(self.reader.cached(journal_id, base, SNAPSHOT))
        except FileNotFoundError:
            return None
        except OSError:
            raise
        except Exception as error:  # A cache: whatever is wrong with it, the records decide.
            log.warning("ignoring the snapshot at seq %d: %r", base, error)
            self.bad_snapshots.add(base)
            return None

    def start_for(self, seq: int | None) -> tuple[int, State]:
        """The last snapshot at or before `seq`; with None, the last of all."""
        found = self.reader.bases()
        if not found:
            return 0, self.model.empty
        reach = len(found) if seq is None else bisect.bisect_right(found, seq)
        if seq is not None and not reach:
            raise Expired(seq, found[0])
        for base in reversed(found[:reach]):
            if (state := self.snapshot(base)) is not None:
                return base, state
        path = self.reader.disk.path / format.file_name(found[0], SNAPSHOT)
        raise Damaged(path, "it is missing or does not check, and the events before it are gone")

    def step(self, state: State, record: Record) -> Step[State]:
        try:
            events = self._decode(record)
            after = state
            for event in events:
                after = self.model.apply(after, event)
            if self.set_aside:  # This record may build on one that was skipped.
                self.model.check(after)
        except NewerFormat:
            raise
        except Exception as error:  # Otherwise one event would stop every later start.
            if record.seq not in self.set_aside:
                log.exception("setting aside the record at seq %d", record.seq)
                self.set_aside.add(record.seq)
            return Step(record, (), state, state, error)
        return Step(record, events, state, after)

    def _decode(self, record: Record) -> tuple[Any, ...]:
        try:
            return tuple(map(self.model.decode, record.events))
        except UnknownEvent as error:
            base = max(base for base in self.reader.bases() if base < record.seq)
            path = self.reader.disk.path / format.file_name(base, SEGMENT)
            raise NewerFormat(path, f"seq {record.seq} holds the event {error}") from error

    def steps_from(self, seq: int, state: State) -> Iterator[Step[State]]:
        """Every step after `seq`, where the state is known."""
        for count, record in enumerate(self.reader.records(seq), 1):
            if count % 32 == 0:
                # In a thread, this would hold the interpreter lock for 5 ms at a time.
                time.sleep(0)
            step = self.step(state, record)
            state = step.after
            yield step

    def steps(self, after: int, until: int) -> Iterator[Step[State]]:
        """The steps with an event above `after`, up to the one that has the event `until`."""
        if after >= until:
            return
        for step in self.steps_from(*self.start_for(after)):
            if step.record.last_seq > after:
                yield step
            if step.record.last_seq >= until:
                return

    def state_at(self, seq: int | None) -> tuple[int, State]:
        """The state after the last whole record at or before `seq`, and where that record ends."""
        reached, state = self.start_for(seq)
        if reached == seq:
            return reached, state
        for step in self.steps_from(reached, state):
            if seq is not None and step.record.last_seq > seq:
                return reached, state
            reached, state = step.record.last_seq, step.after
            if reached == seq:
                return reached, state
        if seq is not None:
            raise Unknown(seq, reached)
        return reached, state
