"""Writing files so that neither a crash nor another user sees anything they should not."""

import contextlib
import fcntl
import os
import stat
import sys
import time

StrPath = str | os.PathLike[str]


def make_private_directory(path: StrPath) -> None:
    """Create `path` and its missing parents with mode 0700. Existing ones stay as they are."""
    path = os.path.abspath(path)
    if not os.path.isdir(path):
        make_private_directory(os.path.dirname(path))
        os.makedirs(path, 0o700, exist_ok=True)


def open_private(path: StrPath, flags: int) -> int:
    """An `opener` for `open` that creates files with mode 0600."""
    return os.open(path, flags, 0o600)


def remove_older_than(directory: StrPath, seconds: float) -> None:
    """Delete the files in `directory` that have not been written for that long."""
    with os.scandir(directory) as entries:
        for entry in entries:
            with contextlib.suppress(FileNotFoundError):
                if time.time() - entry.stat().st_mtime > seconds:
                    os.unlink(entry)


def sync_file(fd: int) -> None:
    """Return once the file's contents would survive a power cut."""
    if sys.platform == "darwin":
        # macOS's fsync leaves the data in the drive's cache. Network file systems lack this call.
        with contextlib.suppress(OSError):
            fcntl.fcntl(fd, fcntl.F_FULLFSYNC)
            return
    os.fsync(fd)


def sync_directory(path: StrPath) -> None:
    """Make the creations, renames and deletions in a directory durable."""
    fd = os.open(path, os.O_RDONLY)
    try:
        sync_file(fd)
    finally:
        os.close(fd)


def write_atomically(path: StrPath, data: bytes, mode: int = 0o600) -> None:
    """Replace the file's contents, all or nothing, creating its directory if need be.

    A symlink is followed and an existing file keeps its mode; `mode` is for a new file.
    """
    target = os.path.realpath(path)
    directory = os.path.dirname(target)
    make_private_directory(directory)
    with contextlib.suppress(FileNotFoundError):
        mode = stat.S_IMODE(os.stat(target).st_mode)
    draft = os.path.join(directory, f".herdr-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb", opener=open_private) as file:
            file.write(data)
            file.flush()
            os.fchmod(file.fileno(), mode)
            sync_file(file.fileno())
        os.replace(draft, target)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(draft)
        raise
    sync_directory(directory)
