"""One run of the server, as the keeper sees it."""

import contextlib
import logging
import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial

from herdr.keeper.loop import Loop, Peer
from herdr.keeper.wire import LINK_VARIABLE, Message

log = logging.getLogger(__name__)

OWN_SERVER = [sys.executable, "-P", "-m", "herdr.server"]
_KEPT_STDERR = 4096
# With FORCE_COLOR set, Python colours a traceback even in a pipe.
_COLOURS = re.compile(rb"\x1b\[[0-9;]*m")


class ServerProcess:
    def __init__(
        self, loop: Loop, command: list[str], handle: Callable[[ServerProcess, Message], None]
    ) -> None:
        self._loop = loop
        self.command = command
        self.started_at = time.monotonic()
        self.greeted = False
        # Reading a long journal blocks it, so it is not pinged before it has spoken again.
        self.takes_pings = False
        self.ready = False
        self.aborted = False
        self._said = b""
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                command,
                env={**os.environ, LINK_VARIABLE: str(theirs.fileno())},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is for the keeper, which stops things in order.
            )
        self.pid = self._process.pid
        self.link = Peer(loop, ours, partial(handle, self))
        assert self._process.stderr
        self._stderr = self._process.stderr
        os.set_blocking(self._stderr.fileno(), False)
        loop.watch(self._stderr.fileno(), self._read_stderr)

    @property
    def age(self) -> float:
        return time.monotonic() - self.started_at

    def _read_stderr(self) -> None:
        with contextlib.suppress(BlockingIOError):
            if data := os.read(self._stderr.fileno(), 65536):
                data = _COLOURS.sub(b"", data)
                self._said = (self._said + data)[-_KEPT_STDERR:]
                log.warning("server %d: %s", self.pid, data.decode(errors="replace").rstrip())
            else:
                self._loop.forget(self._stderr.fileno())

    def signal(self, number: int) -> None:
        # Not Popen.send_signal, which would reap the process behind the keeper's back.
        if self._process.returncode is None:
            os.kill(self.pid, number)

    def kill(self) -> None:
        self.signal(signal.SIGKILL)

    def end_within(self, seconds: float) -> None:
        self._loop.call_within(seconds, self.kill)

    def abort(self) -> None:
        """End a hung server. On SIGUSR1 it prints where it is stuck before it dies."""
        self.aborted = True
        self.signal(signal.SIGUSR1)
        self.end_within(0.2)

    def discard(self) -> None:
        """Be rid of a server that never had the session."""
        if self._process.returncode is None:
            self.kill()
            self.reaped(-signal.SIGKILL)

    def reaped(self, status: int) -> str:
        """Act on its last messages, and say how it ended."""
        self._process.returncode = status
        self.link.serve()
        self.link.close()
        self._read_stderr()
        self._loop.forget(self._stderr.fileno())
        self._loop.cancel(self.kill)
        self._stderr.close()
        how = f"exited with status {status}" if status >= 0 else f"was ended by signal {-status}"
        log.info("server %d %s", self.pid, how)
        return self._said.decode(errors="replace").strip() or f"the server {how}"
