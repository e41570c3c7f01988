"""The session's state and its journal: decide, append, commit in groups, tell the listeners."""

import contextlib
import errno
import logging
import math
from collections.abc import Callable, Collection
from os import PathLike
from pathlib import Path

import trio

from herdr import events
from herdr.actors.cursor import Cursor, Feed, refusing_unreadable
from herdr.actors.flag import Flag
from herdr.actors.past import SESSION_MODEL
from herdr.host.clock import now_ms
from herdr.journal import format
from herdr.journal.disk import NO_SPACE, Disk
from herdr.journal.errors import Expired, JournalError, Unknown
from herdr.journal.format import Record
from herdr.journal.keys import LIFETIME_MS, load_keys
from herdr.journal.recovery import DEFAULT_LIMITS, Limits, Position, recover
from herdr.model import Change, Command, Refused, Session
from herdr.model.deciding import draft_of

log = logging.getLogger(__name__)

RETRY_SECONDS = 1.0


class _Group:
    """The commands that share one write and one sync."""

    def __init__(self) -> None:
        self.entries: list[tuple[Change, Record]] = []
        self.payloads: list[bytes] = []
        self.has_room = False
        self.failure: Refused | None = None
        self.finished = trio.Event()


class Commit:
    def __init__(self, change: Change, group: _Group | None) -> None:
        self.change = change
        self._group = group

    async def done(self) -> Change:
        """Wait until the change is durable. Raises Refused if it was rolled back."""
        if self._group is None:
            await trio.lowlevel.checkpoint()
        else:
            await self._group.finished.wait()
            if failure := self._group.failure:
                raise Refused(failure.code, failure.message)
        return self.change


class Store:
    """`newest` is what commands are decided on. Only `committed` may be shown to anyone."""

    def __init__(
        self,
        disk: Disk,
        limits: Limits = DEFAULT_LIMITS,
        clock: Callable[[], int] = now_ms,
        reached: Collection[Position] = (),
    ) -> None:
        recovered = recover(disk, SESSION_MODEL, limits, reached)
        self.newest = self.committed = recovered.state
        self.journal_id = recovered.writer.journal_id
        self.past = recovered.replay
        self.is_new = recovered.is_new
        self.trouble: str | None = None
        self._disk = disk
        self._limits = limits
        self._clock = clock
        self._writer = recovered.writer
        self._upkeep = recovered.upkeep
        self._feed = Feed(recovered.replay, recovered.seq)
        self._newest_seq = recovered.seq
        self._listeners: list[Callable[[Change], None]] = []
        self._trouble_listeners: list[Callable[[str | None], None]] = []
        self._gathering = _Group()
        self._writing: _Group | None = None
        self._commit_due = Flag()
        self._upkeep_due = Flag()
        self._retry_at = math.inf
        # Its own thread, so that commits never queue behind other blocking work.
        self._commit_thread = trio.CapacityLimiter(1)
        self._keys = recovered.keys
        self._keys_unloaded_before: int | None = recovered.writer.base or None
        self._keys_loading = trio.Lock()
        self._pending_keys: dict[str, Commit] = {}

    @classmethod
    def open(cls, directory: str | PathLike[str], reached: Collection[Position] = ()) -> Store:
        """Recover the session. Raises JournalError, whose message is for the user."""
        try:
            return cls(Disk(Path(directory)), reached=reached)
        except OSError as error:
            raise JournalError(f"cannot open the journal in {directory}: {error}") from error

    def close(self) -> None:
        """Call once `run` has ended. Skipping it loses nothing."""
        with contextlib.suppress(OSError):  # The writer logs that it could not close.
            self._replace_lost_files()
        self._writer.close()
        self._disk.unlock()

    @property
    def seq(self) -> int:
        return self._feed.seq

    @property
    def oldest(self) -> int:
        """The lowest cursor that retention still serves."""
        return self._upkeep.oldest

    def listen(self, callback: Callable[[Change], None]) -> None:
        """Be called with each committed change, in order, before its caller wakes."""
        self._listeners.append(callback)

    def listen_for_trouble(self, callback: Callable[[str | None], None]) -> None:
        """Be called with the new value whenever `trouble` changes."""
        self._trouble_listeners.append(callback)

    def execute(self, command: Command, cause: str = "", key: str | None = None) -> Commit:
        """Decide on the newest state and queue the events. Raises Refused."""
        now = self._clock()
        draft = draft_of(self.newest, command, now)
        seq = self._newest_seq + 1
        change = Change(seq, now, cause, tuple(draft.events), self.newest, draft.state)
        group = self._gathering
        if not change.events:
            return Commit(change, group if group.entries else self._writing)
        if not (command.essential or group.has_room):
            self.require_space()
            group.has_room = True
        record = Record(seq, now, cause, key, [events.encode(event) for event in change.events])
        try:
            group.payloads.append(format.pack(record))
        except (OverflowError, ValueError) as error:
            raise Refused("invalid_request", f"a value cannot be stored: {error}") from error
        group.entries.append((change, record))
        self.newest, self._newest_seq = change.after, change.last_seq
        self._commit_due.set()
        commit = Commit(change, group)
        if key is not None:
            self._pending_keys[key] = commit
        return commit

    def require_space(self) -> None:
        """Refuse on a full disk, so that the room set aside lasts for closes and observed facts."""
        try:
            self._check_space()
        except OSError as error:
            raise self._report(error) from None

    def follow(self, after: int, journal_id: str | None = None) -> Cursor:
        if journal_id not in (None, self.journal_id):
            raise Refused(
                Unknown.code, f"that cursor is from journal {journal_id}; this is {self.journal_id}"
            )
        self._check_kept(after)
        return Cursor(self._feed, after)

    async def state_at(self, seq: int) -> Session:
        """The state after the last whole command at or before `seq`."""
        self._check_kept(seq)
        if seq == self.seq:
            return self.committed
        return (await Cursor(self._feed, seq).next())[0].before

    async def earlier(self, key: str) -> Change | None:
        """The change that was made with this key in the last 24 hours, once it is durable."""
        await self.load_keys()
        if commit := self._pending_keys.get(key):
            return await commit.done()
        for seq in self._keys.candidates(key):
            if seq <= self.oldest:
                break
            with refusing_unreadable():
                record = await trio.to_thread.run_sync(next, self.past.reader.records(seq - 1))
            if record.key == key and record.ts > self._clock() - LIFETIME_MS:
                return (await Cursor(self._feed, seq - 1).next())[0]
        return None

    async def run(self) -> None:
        """Commit until cancelled, and then once more for what is still queued."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_up)
            try:
                while True:
                    with trio.move_on_at(self._retry_at):
                        await self._commit_due.wait()
                    if trio.current_time() >= self._retry_at:
                        await self._heal()
                    if self._gathering.entries:
                        await self._commit()
            finally:
                if self._gathering.entries:
                    await self._commit()

    async def _commit(self) -> None:
        group, self._gathering = self._gathering, _Group()
        self._writing = group
        base = self._writer.base
        try:
            with trio.CancelScope(shield=True):
                await self._write(self._writer.append, self.seq, group.payloads)
        except OSError as error:
            self._roll_back(group, error)
            return
        finally:
            self._writing = None
            if self._writer.base != base:
                self._upkeep.known_states[self._writer.base] = self.committed
                self._upkeep_due.set()
        for (change, record), payload in zip(group.entries, group.payloads, strict=True):
            self.committed = change.after
            self._feed.add(change, len(payload))
            self._keys.add(record)
            if record.key is not None:
                self._pending_keys.pop(record.key, None)
            for listener in self._listeners:
                try:
                    listener(change)
                except Exception:
                    log.exception("a listener failed on seq %d", change.seq)
        group.finished.set()

    async def _write[*Args](self, action: Callable[[*Args], None], *args: *Args) -> None:
        def in_thread() -> None:
            self._replace_lost_files()
            action(*args)

        await trio.to_thread.run_sync(in_thread, limiter=self._commit_thread)

    def _replace_lost_files(self) -> None:
        """Writes to a deleted file succeed, and no start would ever read them."""
        if not self._writer.is_intact():
            self._writer.start_over(self.seq, SESSION_MODEL.dump(self.committed))
            self._upkeep.oldest = self.past.reader.bases()[0]
            log.warning("the journal was deleted or cut; it goes on from seq %d", self.seq)

    def _roll_back(self, written: _Group, error: OSError) -> None:
        """Commands that came during the write were decided on top of it, so they fail too."""
        failed = (written, self._gathering)
        self._gathering, self._writing = _Group(), None
        self.newest, self._newest_seq = self.committed, self.seq
        self._pending_keys.clear()
        failure = self._report(error)
        for group in failed:
            group.failure = failure
            group.finished.set()

    async def _heal(self) -> None:
        try:
            self._check_space()
            await self._write(self._writer.settle)
        except OSError:
            self._retry_at = trio.current_time() + RETRY_SECONDS
            return
        self._retry_at = math.inf
        self._set_trouble(None)
        self._upkeep_due.set()

    async def _keep_up(self) -> None:
        while True:
            patience = math.inf
            try:
                await trio.to_thread.run_sync(self._writer.refill)
                if await trio.to_thread.run_sync(self._upkeep.step):
                    continue
            except Exception as error:  # Commits do not depend on upkeep, so they go on.
                is_bug = not isinstance(error, OSError)
                log.warning("journal upkeep is put off: %s", error, exc_info=is_bug)
                patience = 30 * RETRY_SECONDS
            self._keys.forget(self.oldest, self._clock())
            with trio.move_on_after(patience):
                await self._upkeep_due.wait()

    async def load_keys(self) -> None:
        """Read the keys of the older segments, unless that has been done."""
        if self._keys_unloaded_before is None:
            return
        async with self._keys_loading:
            if (before := self._keys_unloaded_before) is not None:
                with refusing_unreadable():
                    older = await trio.to_thread.run_sync(
                        load_keys, self.past.reader, self.journal_id, before, self._clock()
                    )
                self._keys.prepend(older)
                self._keys_unloaded_before = None

    def _check_kept(self, seq: int) -> None:
        with refusing_unreadable():
            if seq < self.oldest:
                raise Expired(seq, self.oldest)
            if seq > self.seq:
                raise Unknown(seq, self.seq)

    def _check_space(self) -> None:
        if self._disk.free_bytes() < self._limits.segment_size:
            raise OSError(errno.ENOSPC, "the disk is full")

    def _report(self, error: OSError) -> Refused:
        if error.errno in NO_SPACE:
            code = "disk_full"
            message = f"the disk is full: only closing works until {self._disk.path} has room"
        else:
            code = "journal_error"
            message = f"changes cannot be saved in {self._disk.path}: {error.strerror}"
        if self.trouble is None:
            self._retry_at = trio.current_time() + RETRY_SECONDS
            self._commit_due.set()
        self._set_trouble(message)
        return Refused(code, message)

    def _set_trouble(self, trouble: str | None) -> None:
        if trouble != self.trouble:
            log.warning("%s", trouble or "changes can be saved again")
            self.trouble = trouble
            for listener in self._trouble_listeners:
                listener(trouble)
