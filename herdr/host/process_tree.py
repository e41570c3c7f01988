"""Finding a process's relatives. On Linux this reads only their part of /proc."""

import os
from collections.abc import Iterable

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
    import psutil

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
