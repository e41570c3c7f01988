"""Keeping the journal's record of a pane's directory current."""

import contextlib
import os

import trio

from herdr.actors.flag import Flag
from herdr.actors.keeper_link import Held
from herdr.actors.runtime import Runtime
from herdr.host import processes
from herdr.model.properties import RecordDirectory

# Output must not be able to fill the journal.
REPORT_INTERVAL = 0.5


class DirectoryWatch:
    def __init__(self, runtime: Runtime, held: Held) -> None:
        self._runtime = runtime
        self._held = held
        self._process_cwd: str | None = None
        self._reported: str | None = None
        self._has_report = Flag()

    def report(self, path: str) -> None:
        """The program has named its directory, by OSC 7."""
        self._reported = path
        self._has_report.set()

    async def run(self) -> None:
        while True:
            await self._has_report.wait()
            self._record_report()
            await trio.sleep(REPORT_INTERVAL)

    def look(self) -> None:
        """Ask the system where the pane's own process is."""
        cwd = processes.cwd_of(self._held.pid)
        if cwd is None or cwd == self._process_cwd:
            return
        self._process_cwd = cwd
        self._record_report()
        pane = self._runtime.store.newest.terminal_pane(self._held.terminal_id)
        # The recorded path may be the same directory, by the links that the user went through.
        with contextlib.suppress(OSError):
            if pane is not None and os.path.samefile(pane.cwd, cwd):
                return
        self._record(cwd)

    def look_afresh(self) -> None:
        """What was last seen may not have been stored."""
        self._process_cwd = None
        self.look()

    def _record_report(self) -> None:
        if self._reported is not None:
            self._record(self._reported)
            self._reported = None

    def _record(self, cwd: str) -> None:
        if os.path.isdir(cwd):
            self._runtime.observe(RecordDirectory(self._held.terminal_id, cwd))
