"""Work that no commit waits for: snapshots, key files and retention."""

import itertools
import logging

from herdr.journal import format
from herdr.journal.errors import JournalError
from herdr.journal.format import KEYS, KINDS, SEGMENT, SNAPSHOT
from herdr.journal.keys import index_segment
from herdr.journal.replay import Replay

log = logging.getLogger(__name__)

# A start must not cost more as the journal grows, so it checks the caches of only so many segments.
_CHECKED_SEGMENTS = 8


class Upkeep[State]:
    def __init__(self, replay: Replay[State], journal_id: str, retention: int) -> None:
        self.oldest = replay.reader.bases()[0]
        # States that the writer had at hand when it started a segment; others are replayed.
        self.known_states: dict[int, State] = {}
        self._replay = replay
        self._disk = replay.reader.disk
        self._journal_id = journal_id
        self._retention = retention
        self._sizes: dict[str, int] = {}
        self._hopeless: set[tuple[int, str]] = set()
        self._spoiled: set[tuple[int, str]] | None = None

    def step(self) -> bool:
        """Do one short piece of work. False if none was left."""
        names = self._disk.names()
        segments = format.bases(names, SEGMENT)
        if not segments:  # Deleted under us: the writer will start it again.
            return False
        snapshots = {0, *format.bases(names, SNAPSHOT)} - self._replay.bad_snapshots
        key_files = {segments[-1], *format.bases(names, KEYS)}
        missing = [(base, SNAPSHOT) for base in segments if base not in snapshots]
        missing += [(base, KEYS) for base in segments if base not in key_files]
        if self._spoiled is None:
            recent = itertools.product(segments[-_CHECKED_SEGMENTS:], (SNAPSHOT, KEYS))
            self._spoiled = {cache for cache in recent if self._is_spoiled(*cache)}
        missing += sorted(self._spoiled)
        missing = [cache for cache in missing if cache not in self._hopeless]
        if missing:
            # The newest snapshot comes first, as the next recovery starts from it.
            newest = (segments[-1], SNAPSHOT)
            cache = newest if newest in missing else missing[0]
            self._build(*cache)
            self._spoiled.discard(cache)
            return True
        for base in [base for base in self.known_states.copy() if base in snapshots]:
            del self.known_states[base]
        return self._compact(names, segments)

    def _is_spoiled(self, base: int, kind: str) -> bool:
        try:
            self._replay.reader.cached(self._journal_id, base, kind)
        except FileNotFoundError:
            return False
        except JournalError:
            return True
        return False

    def _build(self, base: int, kind: str) -> None:
        try:
            if kind == KEYS:
                value = index_segment(self._replay.reader, base)
            elif base in self.known_states:
                value = self._replay.model.dump(self.known_states[base])
            else:
                value = self._replay.model.dump(self._replay.state_at(base)[1])
        except JournalError as error:
            log.warning("cannot rebuild %s: %s", format.file_name(base, kind), error)
            self._hopeless.add((base, kind))
            return
        self._disk.sync_names()  # A snapshot must never outlive its segment's name.
        self._disk.put(
            format.file_name(base, kind), format.cache_file(self._journal_id, base, value)
        )
        if kind == SNAPSHOT:
            self._replay.bad_snapshots.discard(base)

    def _compact(self, names: list[str], segments: list[int]) -> bool:
        """Past the size limit, let a snapshot stand for the oldest segments."""
        self._sizes = {
            name: self._sizes.get(name) or self._disk.size(name)
            for name in names
            if name.endswith(KINDS)
        }
        if sum(self._sizes.values()) > self._retention:
            # The last but one stays, so that the newest snapshot can always be rebuilt.
            self.oldest = next(filter(self._can_start, segments[1:-1]), self.oldest)
        stale = format.files_before(names, self.oldest)
        for name in stale:
            self._disk.remove(name)
            self._disk.sync_names()  # In order, or a power cut could leave a hole.
        return bool(stale)

    def _can_start(self, base: int) -> bool:
        try:
            # After a failed `put`, the snapshot's name may not be durable yet.
            self._disk.sync_names()
            return base >= self.oldest and self._replay.snapshot(base) is not None
        except JournalError:
            return False
