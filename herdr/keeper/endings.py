"""Ending everything that runs in a pane: HUP, then TERM, then KILL."""

import contextlib
import os
import time
from signal import SIGCONT, SIGHUP, SIGKILL, SIGTERM

from herdr.host.process_tree import session_members

GRACE = 0.25
# One look at the process table serves every pane that is closing, at most this often.
STEP = 0.025


class _Ending:
    def __init__(self, leader_reaped: bool) -> None:
        self.leader_reaped = leader_reaped
        self.signals = [SIGHUP, SIGTERM, SIGKILL]
        self.due = 0.0


class Endings:
    """The Unix sessions that are being ended. Call `step` every STEP seconds while true."""

    def __init__(self) -> None:
        self._sessions: dict[int, _Ending] = {}

    def __bool__(self) -> bool:
        return bool(self._sessions)

    def begin(self, leader: int, reaped: bool) -> None:
        self._sessions[leader] = _Ending(reaped)

    def note_reaped(self, pid: int) -> None:
        if ending := self._sessions.get(pid):
            ending.leader_reaped = True

    def step(self) -> None:
        now = time.monotonic()
        for leader, members in session_members(self._sessions).items():
            ending = self._sessions[leader]
            pid_was_reused = ending.leader_reaped and leader in members
            if not members or pid_was_reused or not ending.signals:
                del self._sessions[leader]
            elif now >= ending.due:
                ending.due = now + GRACE
                _signal_all(members, ending.signals.pop(0))


def _signal_all(pids: list[int], number: int) -> None:
    for pid in pids:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)
            os.kill(pid, SIGCONT)  # A stopped job cannot act on the signal.
