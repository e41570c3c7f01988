"""Signs of life from the program in a pane."""

import array
import contextlib
import fcntl
import os
import select
import sys
import termios
from collections.abc import Iterable, Iterator

import psutil

from herdr.host import linux
from herdr.host.resources import TIOCGPTPEER

_TIOCPTYGNAME = 0x40807453
_PEEK = os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK | os.O_CLOEXEC


def unread_input(master_fd: int) -> int:
    """How many bytes the terminal holds that its program has not read. 0 if there is no telling."""
    with contextlib.suppress(OSError), _closing(_open_slave(master_fd)) as slave:
        return _unread(slave)
    return 0


def is_catching_up(master_fd: int, pids: Iterable[int]) -> bool:
    """Whether a terminal's programs have work in hand, or have written what is not yet read."""
    unread_input(master_fd)  # Input that is still on its way would not have woken them.
    with contextlib.suppress(OSError):
        return any(map(is_runnable, pids)) or _unread(master_fd) > 0
    return False


def _unread(terminal_fd: int) -> int:
    if sys.platform == "linux":  # It hands written bytes over lazily; this hurries it.
        poll = select.poll()
        poll.register(terminal_fd, select.POLLIN)
        poll.poll(0)
    count = array.array("i", [0])
    fcntl.ioctl(terminal_fd, termios.FIONREAD, count)
    return count[0]


def _open_slave(master_fd: int) -> int:
    if sys.platform == "linux":
        return fcntl.ioctl(master_fd, TIOCGPTPEER, _PEEK)
    return os.open(fcntl.ioctl(master_fd, _TIOCPTYGNAME, bytes(128)).rstrip(b"\0"), _PEEK)


@contextlib.contextmanager
def _closing(descriptor: int) -> Iterator[int]:
    try:
        yield descriptor
    finally:
        os.close(descriptor)


@contextlib.contextmanager
def exit_descriptor(pid: int) -> Iterator[int]:
    """A descriptor that becomes readable when the process ends. Raises OSError."""
    if sys.platform == "linux":
        with _closing(linux.pidfd_open(pid)) as descriptor:
            yield descriptor
    else:
        with contextlib.closing(select.kqueue()) as queue:
            event = select.kevent(pid, select.KQ_FILTER_PROC, fflags=select.KQ_NOTE_EXIT)
            queue.control([event], 0)
            yield queue.fileno()


def cpu_seconds(pids: Iterable[int]) -> float:
    total = 0.0
    for pid in pids:
        with contextlib.suppress(psutil.Error):
            times = psutil.Process(pid).cpu_times()
            total += times.user + times.system
    return total


def leads_group(pid: int) -> bool:
    try:
        return os.getpgid(pid) == pid
    except OSError:
        return False


def started_at(pid: int) -> float:
    try:
        return psutil.Process(pid).create_time()
    except psutil.Error:
        return 0.0


def is_runnable(pid: int) -> bool:
    """Whether it computes, or waits for a processor or a disk, rather than for input."""
    try:
        return psutil.Process(pid).status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    except psutil.Error:
        return False
