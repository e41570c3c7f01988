"""Following committed changes from any point, live ones and stored ones alike."""

import contextlib
import itertools
from collections import deque
from collections.abc import Iterator

import trio

from herdr.actors.past import change_of
from herdr.journal.errors import JournalError, Unknown
from herdr.journal.replay import Replay
from herdr.model import Change, Refused, Session

RECENT_CHANGES = 1024
RECENT_BYTES = 512 * 1024
"""As stored. Ordinary changes reach the count first."""
# Replay holds the interpreter lock, so the loop gets it back after about a millisecond.
BATCH = 64


@contextlib.contextmanager
def refusing_unreadable() -> Iterator[None]:
    try:
        yield
    except JournalError as error:
        raise Refused(error.code, str(error)) from error
    except OSError as error:
        raise Refused("journal_error", f"cannot read the journal: {error}") from error


class Feed:
    """The committed changes: the latest in memory, the rest on disk."""

    def __init__(self, past: Replay[Session], seq: int) -> None:
        self.past = past
        self.seq = seq
        self.grown = trio.Event()
        self._recent: deque[Change] = deque()
        self._sizes: deque[int] = deque()
        self._size = 0

    def add(self, change: Change, size: int) -> None:
        while self._recent and (
            len(self._recent) >= RECENT_CHANGES or self._size + size > RECENT_BYTES
        ):
            self._recent.popleft()
            self._size -= self._sizes.popleft()
        self._recent.append(change)
        self._sizes.append(size)
        self._size += size
        self.seq = change.last_seq
        self.grown.set()
        self.grown = trio.Event()

    def recent(self, after: int) -> list[Change] | None:
        """The next changes with an event above `after`, or None if they have left memory."""
        if not self._recent or self._recent[0].seq > after + 1:
            return None
        newer = itertools.takewhile(lambda change: change.last_seq > after, reversed(self._recent))
        return list(newer)[: -BATCH - 1 : -1]


class Cursor:
    """Holds no queue, so a slow reader costs nothing and misses nothing."""

    def __init__(self, feed: Feed, after: int) -> None:
        self.after = after
        self._feed = feed
        self._stored: Iterator[Change] = iter(())

    async def next(self) -> list[Change]:
        """At least one change. The very first may also have events at or below `after`."""
        await trio.lowlevel.checkpoint_if_cancelled()
        if self.after >= self._feed.seq:
            while self.after >= self._feed.seq:
                await self._feed.grown.wait()
        else:
            await trio.lowlevel.cancel_shielded_checkpoint()
        if batch := self._feed.recent(self.after):
            self._stored = iter(())
        else:
            with refusing_unreadable():
                batch = await trio.to_thread.run_sync(self._read, self._feed.seq)
        self.after = batch[-1].last_seq
        return batch

    def _read(self, committed: int) -> list[Change]:
        batch: list[Change] = []
        # What can be read is delivered first; the next call meets the error again.
        with contextlib.suppress(JournalError):
            batch.extend(itertools.islice(self._stored, BATCH))
        if not batch:
            self._stored = map(change_of, self._feed.past.steps(self.after, committed))
            batch.extend(itertools.islice(self._stored, 1))
        if not batch:
            raise Unknown(committed, self.after)
        return batch
