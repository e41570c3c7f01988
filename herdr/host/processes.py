"""What runs in a pane. A process may end at any moment, so nothing here raises when it has."""

import os
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

import psutil

from herdr.host.process_tree import descendants


class Process(NamedTuple):
    pid: int
    name: str
    argv: tuple[str, ...]
    exe: str | None


def _ask[T](pid: int, question: Callable[[psutil.Process], T]) -> T | None:
    try:
        return question(psutil.Process(pid))
    except psutil.Error, OSError:
        return None


def foreground_group(master_fd: int) -> int | None:
    """The process group that has the terminal, if any has."""
    try:
        return os.tcgetpgrp(master_fd) or None
    except OSError:
        return None


def describe(pid: int) -> Process | None:
    """None for a process that has ended."""
    name = _ask(pid, psutil.Process.name)
    argv = _ask(pid, psutil.Process.cmdline)
    if name is None or argv is None:
        return None
    return Process(pid, name, tuple(argv), _ask(pid, psutil.Process.exe) or None)


def group_members(pgid: int, shell_pid: int) -> list[Process]:
    """The live members of a process group in the pane that runs `shell_pid`, leader first."""
    pids = sorted(set(_in_group(pgid, shell_pid)), key=lambda pid: (pid != pgid, pid))
    return [process for pid in pids if (process := describe(pid))]


def _in_group(pgid: int, shell_pid: int) -> Iterator[int]:
    for pid in descendants({shell_pid, pgid}):
        try:
            if os.getpgid(pid) == pgid:
                yield pid
        except OSError:
            continue


def cwd_of(pid: int) -> str | None:
    if sys.platform != "linux":
        return _ask(pid, psutil.Process.cwd) or None
    # Every listing of panes asks this, and psutil would first read the process's status.
    try:
        return os.readlink(f"/proc/{pid}/cwd").removesuffix(" (deleted)")
    except OSError:
        return None


def environ_of(pid: int) -> dict[str, str]:
    """The environment that the process started with; empty if it cannot be read."""
    return _ask(pid, psutil.Process.environ) or {}
