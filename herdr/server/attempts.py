"""What a request is about to have git do, noted so that its repeat after a crash can finish it."""

import contextlib
import fcntl
import hashlib
import os
from collections.abc import AsyncIterator
from pathlib import Path

import msgspec
import trio

from herdr.host.files import make_private_directory, open_private, remove_older_than
from herdr.journal.keys import LIFETIME_MS
from herdr.server.call import Call

_POLL_SECONDS = 0.05


class Target(msgspec.Struct, frozen=True):
    """A checkout of the repository at `root`."""

    root: str
    path: str
    branch: str | None


class Attempt:
    """`interrupted` is what this request was working on when an earlier server died.

    Git outlives a killed server. Given `fd` as its standard input, it keeps the note locked until
    it ends, and the repeat waits for that. Its hooks get another input, so theirs does not count.
    """

    def __init__(self, fd: int) -> None:
        self.fd = fd
        self.interrupted: Target | None = None
        with contextlib.suppress(msgspec.DecodeError):
            self.interrupted = msgspec.json.decode(os.read(fd, os.fstat(fd).st_size), type=Target)

    def aim_at(self, target: Target) -> None:
        with contextlib.suppress(OSError):
            os.ftruncate(self.fd, 0)
            os.pwrite(self.fd, msgspec.json.encode(target), 0)


@contextlib.asynccontextmanager
async def attempt_of(call: Call) -> AsyncIterator[Attempt]:
    """The note goes once the request has an answer, and stays if the server is stopped first."""
    key = call.request.idempotency_key or os.urandom(16).hex()
    name = hashlib.sha256(f"{call.request.params.declaration.name} {key}".encode()).hexdigest()
    path = Path(call.runtime.paths.file("worktree-attempts"), name)
    with call.waiting():
        while (fd := _open_locked(path)) is None:  # noqa: ASYNC110 (the holder is a process)
            await trio.sleep(_POLL_SECONDS)
    try:
        yield Attempt(fd)
    finally:
        if trio.current_effective_deadline() > trio.current_time():
            _discard(path)
        os.close(fd)


def _discard(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()


def _open_locked(path: Path) -> int | None:
    """None while another process holds the lock."""
    try:
        make_private_directory(path.parent)
        remove_older_than(path.parent, LIFETIME_MS / 1000)
        fd = open_private(path, os.O_RDWR | os.O_CREAT)
    except OSError:  # A full disk must not prevent a removal, which makes room.
        return os.open(os.devnull, os.O_RDWR)
    try:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(fd)
        return None
    return fd
