"""Linux calls that `os` lacks in a Python built for old systems, such as conda's."""

import ctypes
import os

_MFD_CLOEXEC = 1
_PIDFD_OPEN = 434  # By number, as glibc has a function for it only since 2.36.

_libc = ctypes.CDLL(None, use_errno=True)


def memfd_create(name: str) -> int:
    return _checked(_libc.memfd_create(name.encode(), _MFD_CLOEXEC))


def pidfd_open(pid: int) -> int:
    return _checked(_libc.syscall(*map(ctypes.c_long, (_PIDFD_OPEN, pid, 0))))


def _checked(result: int) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result
