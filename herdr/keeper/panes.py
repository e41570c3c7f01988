"""What the keeper holds for each pane, until a server releases it."""

import os

from herdr.host import resources
from herdr.keeper import endings
from herdr.keeper.loop import Loop
from herdr.keeper.spawning import start_on_pty
from herdr.keeper.wire import Message


class Pane:
    def __init__(self, request: Message, pid: int, master_fd: int, tape_fd: int) -> None:
        self.terminal_id: str = request["terminal_id"]
        # It may hold secrets, so no file has it: the next server learns it from here.
        self.command: list[str] | None = request["argv"] if request.get("is_command") else None
        self.pid = pid
        self.shared_fds = (master_fd, tape_fd)
        self._slave_fd = resources.open_slave(master_fd)
        # As in subprocess: the exit code, or minus the signal.
        self.status: int | None = None
        # Where the journal has the pane, in the server's own terms.
        self.recorded: object = None

    def fields(self) -> Message:
        return {"terminal_id": self.terminal_id, "pid": self.pid, "status": self.status}

    def close(self) -> None:
        for fd in (*self.shared_fds, self._slave_fd):
            if fd is not None:
                os.close(fd)


class Panes:
    def __init__(self, loop: Loop) -> None:
        self._loop = loop
        self._user_limits = resources.adopt_session_limits()
        self.held: dict[str, Pane] = {}
        self._running: dict[int, Pane] = {}
        self.endings = endings.Endings()

    def spawn(self, request: Message) -> Pane:
        """Raises OSError, leaving nothing behind."""
        if request["terminal_id"] in self.held:
            raise OSError(f"terminal {request['terminal_id']} is already running")
        tape_fd = resources.shared_memory(request["tape_size"])
        try:
            pid, master_fd = start_on_pty(request, self._user_limits)
        except Exception:
            os.close(tape_fd)
            raise
        pane = Pane(request, pid, master_fd, tape_fd)
        self.held[pane.terminal_id] = self._running[pid] = pane
        return pane

    def reaped(self, pid: int, status: int) -> Pane | None:
        """The held pane whose process this was, if any."""
        self.endings.note_reaped(pid)
        pane = self._running.pop(pid, None)
        if pane:
            pane.status = status
        return pane

    def release(self, terminal_id: str) -> None:
        if pane := self.held.pop(terminal_id, None):
            if pane.status is None:
                del self._running[pane.pid]
            pane.close()
            self.endings.begin(pane.pid, reaped=pane.status is not None)
            self._loop.call_within(endings.STEP, self._step_endings)

    def release_all(self) -> None:
        for terminal_id in list(self.held):
            self.release(terminal_id)

    def _step_endings(self) -> None:
        try:
            self.endings.step()
        finally:
            if self.endings:
                self._loop.call_within(endings.STEP, self._step_endings)
