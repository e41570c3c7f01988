"""Waking a task that has something new to look at."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import trio


class Flag:
    """However often it is raised before the waiter looks, the waiter wakes once."""

    def __init__(self, raised: bool = False) -> None:
        self.raised = raised
        self._waiters = trio.lowlevel.ParkingLot()

    def set(self) -> None:
        if not self.raised:
            self.raised = True
            self._waiters.unpark_all()

    async def wait(self) -> None:
        """Lowers the flag."""
        if self.raised:
            await trio.lowlevel.checkpoint()
        else:
            await self._waiters.park()
        self.raised = False


@contextlib.contextmanager
def listening[C: Callable[..., Any]](listeners: set[C], listener: C) -> Iterator[None]:
    listeners.add(listener)
    try:
        yield
    finally:
        listeners.discard(listener)
