"""Finding the relatives of a process. On Linux this needs only /proc, so the keeper stays small."""

import os
import sys
from collections.abc import Iterable

lazy import psutil

_KERNEL_LISTS_CHILDREN = os.path.exists("/proc/thread-self/children")


def children(pid: int) -> list[int]:
    if not _KERNEL_LISTS_CHILDREN:
        return _children_by_scanning(pid)
    found: list[int] = []
    try:
        threads = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return found
    for thread in threads:
        try:
            with open(f"/proc/{pid}/task/{thread}/children", "rb", buffering=0) as listing:
                found += map(int, listing.read().split())
        except OSError:
            continue
    return found


def _children_by_scanning(pid: int) -> list[int]:
    try:
        return [child.pid for child in psutil.Process(pid).children()]
    except psutil.Error:
        return []


def descendants(roots: Iterable[int]) -> set[int]:
    """The given processes and all that descend from them."""
    found = set(roots)
    unvisited = list(found)
    while unvisited:
        new = set(children(unvisited.pop())) - found
        found |= new
        unvisited += new
    return found


def session_members(sessions: Iterable[int]) -> dict[int, list[int]]:
    """The processes of each Unix session. Orphans count, so this looks at every process."""
    members: dict[int, list[int]] = {session: [] for session in sessions}
    for pid in _all_pids():
        try:
            session = os.getsid(pid)
        except OSError:
            continue
        if session in members:
            members[session].append(pid)
    return members


def _all_pids() -> list[int]:
    if sys.platform == "linux":
        return [int(name) for name in os.listdir("/proc") if name.isdigit()]
    return psutil.pids()
