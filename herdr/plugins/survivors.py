"""Startup commands that outlive a killed server, and would run beside the next one's."""

import contextlib
import os
import signal
from pathlib import Path

from herdr.host.files import open_private
from herdr.host.liveness import started_at


class Survivors:
    """A line per command. Its start time tells it from a later process with the same pid."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def note(self, pid: int) -> None:
        with contextlib.suppress(OSError), open(self._path, "a", opener=open_private) as file:
            print(pid, started_at(pid), file=file)

    def terminate(self) -> None:
        with contextlib.suppress(OSError, ValueError):
            lines = self._path.read_text().splitlines()
            self._path.unlink()
            for pid, start in map(str.split, lines):
                if 0 < float(start) == started_at(int(pid)):
                    with contextlib.suppress(OSError):
                        os.killpg(int(pid), signal.SIGTERM)
