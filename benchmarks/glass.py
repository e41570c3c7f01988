"""The terminal that a multiplexer's client runs in, as the benchmarks see it."""

import itertools
import os
import select
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from ptyprocess import PtyProcess

from benchmarks.harness import PATIENCE
from herdr.terminal.emulator import Terminal

COLS, ROWS = 160, 45
# A new one each time, or a repaint of the last would stop the clock.
MARKS = [chr(code) for code in range(0x180, 0x250)]


class Glass:
    """While a clock runs it only reads and searches, so that it costs every client the same."""

    def __init__(self, argv: Sequence[str], env: Mapping[str, str], cwd: Path) -> None:
        self.process = PtyProcess.spawn(argv, env=env, cwd=str(cwd), dimensions=(ROWS, COLS))
        self._terminal = Terminal(COLS, ROWS)
        self._marks = itertools.cycle(MARKS)

    def type(self, keys: str) -> None:
        os.write(self.process.fd, keys.encode())

    def _read(self, timeout: float) -> bytes:
        ready, _, _ = select.select([self.process.fd], [], [], max(0, timeout))
        return os.read(self.process.fd, 1 << 16) if ready else b""

    def time_until(self, keys: str, text: str) -> float:
        """Seconds from typing `keys` until the client writes `text`."""
        wanted, seen = text.encode(), b""
        start = time.perf_counter()
        self.type(keys)
        while wanted not in seen:
            if time.perf_counter() - start > PATIENCE:
                raise TimeoutError(f"{text!r} never appeared in {self.process.argv[0]}")
            seen = seen[-len(wanted) :] + self._read(1)
        return time.perf_counter() - start

    def time_until_done(self, keys: str) -> float:
        """Seconds from typing `keys` and then a command, until that command's output is drawn."""
        mark = next(self._marks)
        octal = "".join(f"\\{byte:o}" for byte in mark.encode())
        return self.time_until(f"{keys}printf '\\033[m\\n{octal}\\n'\r", mark)

    def drain(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._read(left)

    def reset(self) -> None:
        """Have the shell reset its terminal."""
        self.type("printf '\\033c'\r")
        self.drain(0.3)

    def wait_for_screen(self, text: str) -> None:
        """Behave as a real terminal, answering queries, until `text` is on the screen."""
        deadline = time.monotonic() + PATIENCE
        while text not in (screen := self._terminal.read("visible")[0]):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{text!r} never appeared on:\n{screen}")
            self._terminal.feed(self._read(1))
            os.write(self.process.fd, self._terminal.take_replies())

    def close(self) -> None:
        self.process.close(force=True)
