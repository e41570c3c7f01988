"""Every system call that the journal makes, in one class that tests replace with a faulty disk."""

import errno
import fcntl
import os
from pathlib import Path

from herdr.host.files import make_private_directory, open_private, sync_directory, sync_file
from herdr.journal.errors import Busy

TEMPORARY = ".tmp"
NO_SPACE = (errno.ENOSPC, errno.EDQUOT)


class Disk:
    """The files of one directory. Reading needs no `lock`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._directory = -1
        self._parent: os.stat_result | None = None

    def names(self) -> list[str]:
        try:
            return os.listdir(self.path)
        except FileNotFoundError:
            return []

    def read(self, name: str) -> bytes:
        return (self.path / name).read_bytes()

    def size(self, name: str) -> int:
        return (self.path / name).stat().st_size

    def lock(self) -> None:
        """Become the only writer, creating the directory if there is none."""
        self._directory = self._open_locked()
        self._parent = self.path.parent.stat()

    def lock_again(self) -> None:
        """If the locked directory was deleted or moved, make a new one and lock that."""
        if self.holds(".", self._directory):
            return
        if self._parent is None or not os.path.samestat(self._parent, self.path.parent.stat()):
            raise OSError(errno.ENOENT, "the directory belongs to a newer session")
        try:
            directory = self._open_locked()
        except Busy:
            raise OSError(errno.EBUSY, "another process has locked the directory") from None
        # Under the same number, because other threads may be using it.
        os.dup2(directory, self._directory, inheritable=False)
        os.close(directory)

    def _open_locked(self) -> int:
        make_private_directory(self.path)
        sync_directory(self.path.parent)
        directory = os.open(self.path, os.O_RDONLY)
        try:
            fcntl.flock(directory, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(directory)
            raise Busy(self.path) from None
        return directory

    def unlock(self) -> None:
        os.close(self._directory)

    def free_bytes(self) -> float:
        usage = os.fstatvfs(self._directory)
        if not usage.f_blocks:  # Some network and FUSE file systems do not say.
            return float("inf")
        return (usage.f_bavail if os.geteuid() else usage.f_bfree) * usage.f_frsize

    def open(self, name: str, *, empty: bool = False) -> int:
        flags = os.O_CREAT | os.O_TRUNC if empty else 0
        return open_private(self.path / name, os.O_WRONLY | flags)

    def holds(self, name: str, file: int) -> bool:
        """Whether the name still leads to this open file."""
        try:
            return os.path.samestat((self.path / name).stat(), os.fstat(file))
        except FileNotFoundError, NotADirectoryError:
            return False

    def close(self, file: int) -> None:
        os.close(file)

    def write(self, file: int, offset: int, data: bytes) -> None:
        while data:
            written = os.pwrite(file, data, offset)
            offset += written
            data = data[written:]

    def sync(self, file: int) -> None:
        # Skipping the timestamps, where the system can, saves a write to its own journal.
        getattr(os, "fdatasync", sync_file)(file)

    def sync_names(self) -> None:
        sync_file(self._directory)

    def rename(self, old: str, new: str) -> None:
        os.replace(self.path / old, self.path / new)

    def remove(self, name: str) -> None:
        (self.path / name).unlink(missing_ok=True)

    def put(self, name: str, data: bytes) -> None:
        """Store a whole file durably, or leave what was there."""
        file = self.open(name + TEMPORARY, empty=True)
        try:
            self.write(file, 0, data)
            self.sync(file)
            self.rename(name + TEMPORARY, name)
        except OSError:
            self.remove(name + TEMPORARY)
            raise
        finally:
            self.close(file)
        self.sync_names()
