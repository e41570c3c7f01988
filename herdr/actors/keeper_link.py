"""The server's side of its connection to the keeper."""

import faulthandler
import os
import select
import signal
import socket
import threading
import time
from collections.abc import Callable, Mapping, Sequence

import msgspec
import trio

import herdr
from herdr.host.paths import SessionPaths
from herdr.keeper import endings, wire
from herdr.keeper.wire import Channel, Message

_ORPHAN_PATIENCE = 8.0
_KEEPER_GONE = "the session is ending"


class SpawnFailed(Exception):
    """The pane's program did not start. The message says why."""


class HandoffFailed(Exception):
    """The new server cannot take over, and this one carries on. The message says why."""


class Exit(msgspec.Struct, frozen=True):
    code: int | None
    signal: int | None


class Held(msgspec.Struct):
    """A pane's process. The master is non-blocking. The link owns both descriptors."""

    terminal_id: str
    pid: int
    master_fd: int
    tape_fd: int
    exit: Exit | None = None
    # What it runs in place of a shell.
    command: tuple[str, ...] | None = None
    # A journal's id and a seq by which an earlier server had stored the pane.
    recorded: tuple[str, int] | None = None


def _exit_of(message: Message) -> Exit | None:
    status: int | None = message["status"]
    if status is None:
        return None
    return Exit(status, None) if status >= 0 else Exit(None, -status)


class _Reply:
    def __init__(self) -> None:
        self.arrived = trio.Event()
        self.error: str | None = None
        self.abandoned = False

    def give(self, error: str | None) -> None:
        self.error = error
        self.arrived.set()


class KeeperLink:
    """`spawn` and `handoff` get their answers through `run`, which must be running."""

    def __init__(self, channel: Channel, messages: list[Message]) -> None:
        self._channel = channel
        self.held: dict[str, Held] = {}
        # Set when a new server waits for this process to exit, which it does without `stop`.
        self.replaced = trio.Event()
        self._spawns: dict[str, _Reply] = {}
        self._handoff: _Reply | None = None
        self._backed_up = trio.Event()
        self._on_exit: Callable[[str, Exit], None] = lambda *_: None
        for message in messages:
            self._dispatch(message)

    @classmethod
    async def inherit(cls) -> KeeperLink:
        """Greet the keeper that started this process, and receive the session from it.

        In a handoff the greeting ends the old server, so import everything first.
        """
        if wire.LINK_VARIABLE not in os.environ:
            raise SystemExit("the server is started by its keeper: run `herdr server`")
        sock = socket.socket(fileno=int(os.environ.pop(wire.LINK_VARIABLE)))
        sock.set_inheritable(False)
        faulthandler.enable()
        faulthandler.register(signal.SIGUSR1, chain=True)
        threading.Thread(target=_exit_if_orphaned, args=[sock.fileno()], daemon=True).start()
        channel = Channel(sock)
        channel.send(
            "hello", speaks=[wire.VERSION], version=herdr.__version__, protocol=herdr.PROTOCOL
        )
        messages: list[Message] = []
        while not any(message["op"] == "welcome" for message in messages):
            if channel.ended:
                raise SystemExit("the keeper has gone")
            await trio.lowlevel.wait_readable(sock)
            messages += channel.receive()
        return cls(channel, messages)

    def _accept_session(self, welcome: Message) -> None:
        if welcome["version"] != wire.VERSION:
            raise SystemExit("this version cannot take over live panes: run `herdr server stop`")
        if not welcome["fds"]:
            raise SystemExit("the server has too many open files to take over the session")
        # The lock stays open until this process ends.
        _lock, api, client = welcome["fds"]
        self.api_socket = trio.socket.from_stdlib_socket(socket.socket(fileno=api))
        self.client_socket = trio.socket.from_stdlib_socket(socket.socket(fileno=client))
        self.paths = SessionPaths(*welcome["paths"])
        self.cold: bool = welcome["cold"]
        # Whether the last server crashed or hung, rather than being killed or replaced.
        self.after_crash: bool = welcome["after_crash"]
        self.detached: bool = welcome["detached"]
        self.startup_cwd: str | None = welcome["startup_cwd"]

    async def run(self, on_exit: Callable[[str, Exit], None]) -> None:
        """Serve the link. If the keeper dies, end every pane's processes and return.

        `on_exit` can come before `spawn` returns, so a pane's new owner checks `Held.exit`.
        """
        self._on_exit = on_exit
        self._send("pong")  # From now on, silence means a hang.
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._flush_when_backed_up)
            while not self._channel.ended:
                await trio.lowlevel.wait_readable(self._channel.socket)
                for message in self._channel.receive():
                    self._dispatch(message)
            nursery.cancel_scope.cancel()
        for reply in [*self._spawns.values(), self._handoff]:
            if reply:
                reply.give(_KEEPER_GONE)
        await self._end_all_panes()

    def _dispatch(self, message: Message) -> None:
        match message["op"]:
            case "welcome":
                self._accept_session(message)
            case "held" if message["fds"]:
                self._hold(message)
            case "spawned":
                self._on_spawned(message)
            case "exited" if held := self.held.get(message["terminal_id"]):
                held.exit = _exit_of(message)
                assert held.exit
                self._on_exit(held.terminal_id, held.exit)
            case "ping":
                self._send("pong")
            case "handoff_result" if self._handoff:
                self._handoff.give(message["error"])
                if message["error"] is None:
                    self.replaced.set()

    def _hold(self, message: Message) -> None:
        master_fd, tape_fd = message["fds"]
        held = Held(message["terminal_id"], message["pid"], master_fd, tape_fd, _exit_of(message))
        # An older keeper sends neither.
        held.recorded = message.get("recorded")
        held.command = tuple(message.get("command") or ()) or None
        self.held[held.terminal_id] = held

    def _on_spawned(self, message: Message) -> None:
        terminal_id, error = message["terminal_id"], message["error"]
        reply = self._spawns.pop(terminal_id)
        if message["fds"]:
            self._hold(message)
            if reply.abandoned:
                self.release(terminal_id)
        elif error is None:
            self._send("release", terminal_id=terminal_id)
            error = "the server has too many open files"
        reply.give(error)

    async def spawn(
        self,
        terminal_id: str,
        argv: Sequence[str],
        login: bool,
        cwd: str,
        env: Mapping[str, str],
        cols: int,
        rows: int,
        tape_size: int,
        is_command: bool = False,
    ) -> Held:
        """Start `argv`, found on `env`'s PATH. If cancelled, the process is ended.

        `is_command` says that it runs in place of a shell.
        """
        if self._channel.ended:
            raise SpawnFailed(_KEEPER_GONE)
        if terminal_id in self._spawns:
            raise SpawnFailed(f"terminal {terminal_id} is already starting")
        self._send(
            "spawn",
            terminal_id=terminal_id,
            argv=list(argv),
            login=login,
            cwd=cwd,
            env=dict(env),
            cols=cols,
            rows=rows,
            tape_size=tape_size,
            is_command=is_command,
        )
        reply = self._spawns[terminal_id] = _Reply()
        try:
            await reply.arrived.wait()
        except trio.Cancelled:
            reply.abandoned = True
            if reply.arrived.is_set() and reply.error is None:
                self.release(terminal_id)
            raise
        if reply.error is not None:
            raise SpawnFailed(reply.error)
        held = self.held[terminal_id]
        held.command = tuple(argv) if is_command else None
        return held

    def note_recorded(self, terminal_id: str, journal_id: str, seq: int) -> None:
        """The keeper tells later servers, which can then see that a journal has lost the pane."""
        self._send("recorded", terminal_id=terminal_id, at=(journal_id, seq))

    def release(self, terminal_id: str) -> None:
        """Close our descriptors; the keeper ends the pane's processes and forgets its exit."""
        if held := self.held.pop(terminal_id, None):
            self._send("release", terminal_id=terminal_id)
            trio.lowlevel.notify_closing(held.master_fd)
            os.close(held.master_fd)
            os.close(held.tape_fd)

    def ready(self) -> None:
        """The session is restored and requests are being served."""
        self._send("ready")

    def stop(self) -> None:
        """The keeper ends the session when this process exits, which it must within seconds."""
        self._send("stop")

    async def handoff(
        self, executable: str | None, expected_protocol: int | None, expected_version: str | None
    ) -> None:
        """Returns once a new server has loaded, and `replaced` is set."""
        if self._handoff:
            raise HandoffFailed("another handoff is under way")
        expected = {"protocol": expected_protocol, "version": expected_version}
        self._send("handoff", executable=executable, expected=expected)
        reply = self._handoff = _Reply()
        # The keeper goes on whether or not the caller still waits.
        with trio.CancelScope(shield=True):
            await reply.arrived.wait()
        if reply.error is not None:
            self._handoff = None
            raise HandoffFailed(reply.error)

    def _send(self, op: str, **fields: object) -> None:
        self._channel.send(op, (), **fields)
        if self._channel.unsent:
            self._backed_up.set()

    async def _flush_when_backed_up(self) -> None:
        while True:
            await self._backed_up.wait()
            while self._channel.unsent:
                await trio.lowlevel.wait_writable(self._channel.socket)
                self._channel.flush()
            self._backed_up = trio.Event()

    async def _end_all_panes(self) -> None:
        ending = endings.Endings()
        for held in self.held.values():
            ending.begin(held.pid, reaped=held.exit is not None)
        with trio.CancelScope(shield=True):
            while ending:
                ending.step()
                await trio.sleep(endings.STEP)


def _exit_if_orphaned(link_fd: int) -> None:
    """A hung server whose keeper has died would hold the session's lock for ever."""
    watch = select.poll()
    watch.register(link_fd, select.POLLHUP)
    watch.poll()
    time.sleep(_ORPHAN_PATIENCE)
    os._exit(1)
