"""Telling a pane that its user ended from one that a shutdown is killing.

A reboot or a logout signals the panes' processes and the server in no set order. An exit that
may be part of that is not recorded at once: if the server is stopped first, the journal still has
the pane, and the next start restores it.
"""

import math
import re
from signal import SIGHUP, SIGKILL, SIGTERM

import trio

from herdr.actors.keeper_link import Exit

CLEAN_EXIT_GRACE = 0.5
FAILED_EXIT_GRACE = 1.0
MASS_EXIT_GRACE = 3.0
# How soon after its input a process must end for the input to count as the cause.
_QUIT_KEY_SECONDS = 0.25
_EXIT_COMMAND_SECONDS = 2.0
_START_SECONDS = 5.0

# A line that ends in `exit` or `logout`, typed or pasted, or Ctrl-D, plain or as kitty sends it.
_ASKS_TO_EXIT = re.compile(
    rb"(?:(?:exit|logout)(?: +\d+)? *(?:\x1b\[201~)?[\r\n]+|\x04|\x1b\[100;5u)\Z"
)
_PASTE_BRACKET = re.compile(rb"\x1b\[20[01]~")
_TRAILING_TEXT = re.compile(rb"[^\x00-\x1f\x7f]*\Z")
_REMEMBERED_BYTES = 32
_SHUTDOWN_SIGNALS = (SIGHUP, SIGTERM, SIGKILL)


class RecentInput:
    def __init__(self) -> None:
        self._born_at = trio.current_time()
        self._tail = b""
        self._at = -math.inf

    def note(self, data: bytes) -> None:
        self._tail = (self._tail + data[-_REMEMBERED_BYTES:])[-_REMEMBERED_BYTES:]
        self._at = trio.current_time()

    @property
    def age(self) -> float:
        return trio.current_time() - self._at

    @property
    def unsent_text(self) -> str:
        """The end of what has been typed or pasted since the last key that is not text."""
        text: bytes = _TRAILING_TEXT.findall(_PASTE_BRACKET.sub(b"", self._tail))[0]
        return text.decode(errors="ignore")

    def explains(self, exit: Exit) -> bool:
        """Whether the process ended because it was told to."""
        age = self.age
        if exit.signal is not None:
            return False
        if _ASKS_TO_EXIT.search(self._tail):
            return age < _EXIT_COMMAND_SECONDS
        ran_a_command = self._tail.endswith((b"\r", b"\n"))
        return exit.code == 0 and age < _QUIT_KEY_SECONDS and not ran_a_command

    def failed_to_start(self, exit: Exit) -> bool:
        """Whether the process gave up by itself before anyone had used it."""
        young = trio.current_time() - self._born_at < _START_SECONDS
        return bool(exit.code) and young and not self._tail


class ShutdownWatch:
    """One for the session, because panes that fail together are the best sign of a shutdown."""

    def __init__(self) -> None:
        self._failing = 0

    async def wait_out(self, exit: Exit) -> None:
        """Wait for as long as this unexplained exit may turn out to be part of a shutdown."""
        if exit.signal not in (None, *_SHUTDOWN_SIGNALS):
            return
        if exit.code == 0:
            await trio.sleep(CLEAN_EXIT_GRACE)
            return
        self._failing += 1
        try:
            await trio.sleep(FAILED_EXIT_GRACE)
            if self._failing > 1:
                await trio.sleep(MASS_EXIT_GRACE - FAILED_EXIT_GRACE)
        finally:
            self._failing -= 1
