"""Shared memory, pseudo-terminals and resource limits, where Linux and macOS differ."""

import contextlib
import fcntl
import importlib
import os
import resource
import sys
import termios
from collections.abc import Iterable, Iterator

from herdr.host import linux

Limits = dict[int, tuple[int, int]]

_MOST_FDS = 10240 if sys.platform == "darwin" else 65536  # macOS refuses more than OPEN_MAX.
_FD_MARGIN = 16
_IUTF8 = 0x4000
TIOCGPTPEER = 0x5441


def shared_memory(size: int) -> int:
    """A descriptor of zero-filled memory that has no name and no file behind it."""
    if sys.platform == "linux":
        fd = linux.memfd_create("herdr-tape")
    else:
        # multiprocessing.shared_memory wraps this module, but starts a tracker process.
        posix = importlib.import_module("_posixshmem")
        name = f"/herdr-{os.urandom(8).hex()}"
        fd = posix.shm_open(name, os.O_CREAT | os.O_EXCL | os.O_RDWR, 0o600)
        posix.shm_unlink(name)
    try:
        os.ftruncate(fd, size)
    except OSError:
        os.close(fd)
        raise
    return fd


def open_slave(master_fd: int) -> int | None:
    """The program's side of a PTY, where the system offers it.

    While this is open the master never hangs up, so a program may close and reopen its terminal.
    """
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            return fcntl.ioctl(master_fd, TIOCGPTPEER, os.O_RDWR | os.O_NOCTTY | os.O_CLOEXEC)
    return None


def erase_whole_characters(terminal_fd: int) -> None:
    """Make Backspace in the kernel's line editor remove a UTF-8 character, not a byte."""
    attributes = termios.tcgetattr(terminal_fd)
    attributes[0] |= _IUTF8
    termios.tcsetattr(terminal_fd, termios.TCSANOW, attributes)


def adopt_session_limits() -> Limits:
    """Allow many descriptors, and no core dump, which would put screens on the disk.

    Returns the limits as they were, for `restore_limits` in a pane.
    """
    before = {
        kind: resource.getrlimit(kind) for kind in (resource.RLIMIT_NOFILE, resource.RLIMIT_CORE)
    }
    resource.setrlimit(resource.RLIMIT_CORE, (0, before[resource.RLIMIT_CORE][1]))
    soft, hard = before[resource.RLIMIT_NOFILE]
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _MOST_FDS)), hard))
    return before


def restore_limits(limits: Limits) -> None:
    for kind, (soft, _) in limits.items():
        hard = resource.getrlimit(kind)[1]
        with contextlib.suppress(ValueError):  # Someone has lowered our hard limit since.
            resource.setrlimit(kind, (soft, hard))


def fd_limit() -> int:
    return resource.getrlimit(resource.RLIMIT_NOFILE)[0]


@contextlib.contextmanager
def fd_limit_lowered(wanted: Iterable[int]) -> Iterator[None]:
    """To just above the open and the wanted descriptors.

    A forked child closes every number up to the limit: one by one, where Python lacks close_range.
    """
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    highest = max(*wanted, *map(int, os.listdir("/dev/fd")))
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(soft, highest + _FD_MARGIN), hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
