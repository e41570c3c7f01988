"""The keeper: the small process that owns what must outlive a server."""

import contextlib
import logging
import os
import selectors
import signal
import socket
import sys

from herdr.host.logs import log_to
from herdr.host.paths import SessionPaths
from herdr.keeper import wire
from herdr.keeper.claim import Claim
from herdr.keeper.launch import STARTUP_CWD_VARIABLE, Health, StartFailed
from herdr.keeper.loop import Loop, Peer
from herdr.keeper.panes import Panes
from herdr.keeper.server_process import OWN_SERVER, ServerProcess
from herdr.keeper.spawning import explain
from herdr.keeper.supervisor import Supervisor
from herdr.keeper.wire import Message

log = logging.getLogger(__name__)

CALLER_PATIENCE = 2.0


def run_keeper(paths: SessionPaths, detached: bool = False) -> int:
    """Run the session until it is stopped. Returns the exit status."""
    if wire.LINK_VARIABLE in os.environ:
        # A running keeper started this installation's `herdr server`, for a handoff.
        os.execv(OWN_SERVER[0], OWN_SERVER)
    _occupy_standard_fds()
    with contextlib.ExitStack() as cleanup:
        try:
            Keeper(paths, Claim(paths, cleanup), detached).run()
        except (StartFailed, OSError) as error:
            print(f"herdr: {str(error).removeprefix('herdr: ')}", file=sys.stderr)
            return 1
    return 0


def _occupy_standard_fds() -> None:
    """If we were started with one closed, a socket or a PTY would take its number."""
    while (fd := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(fd, True)
    os.close(fd)


class Keeper:
    def __init__(self, paths: SessionPaths, claim: Claim, detached: bool) -> None:
        self._paths = paths
        self._claim = claim
        self._detached = detached
        self._startup_cwd = os.environ.pop(STARTUP_CWD_VARIABLE, None)
        self._loop = Loop()
        self._panes = Panes(self._loop)
        self._supervisor = Supervisor(self._loop, self._welcome, self._on_server_message)

    def run(self) -> None:
        loop, supervisor, claim = self._loop, self._supervisor, self._claim
        log_to(self._paths.keeper_log)
        loop.on_signal(signal.SIGCHLD, self._reap)
        loop.on_signal(signal.SIGTERM, supervisor.stop)
        loop.on_signal(signal.SIGINT, supervisor.stop)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Respect nohup.
            loop.on_signal(signal.SIGHUP, supervisor.stop)
        claim.control.setblocking(False)
        self._listen_for_clients()
        self._watch_for_callers()
        supervisor.start()
        log.info("keeper %d started", os.getpid())
        loop.run_until(lambda: supervisor.finished)

        # From here on, a new start waits for the lock instead of queueing on our sockets.
        loop.cancel(self._listen_for_clients)
        loop.cancel(self._check_on_callers)
        for listener in (claim.api, claim.client, claim.control):
            loop.forget(listener.fileno())
            listener.close()
        self._panes.release_all()
        loop.run_until(lambda: not self._panes.endings)
        log.info("keeper %d stopped", os.getpid())
        if supervisor.gave_up:
            raise StartFailed(supervisor.gave_up)

    def _reap(self) -> None:
        while True:
            try:
                pid, wait_status = os.waitpid(-1, os.WNOHANG)
            except ChildProcessError:
                return
            if not pid:
                return
            status = os.waitstatus_to_exitcode(wait_status)
            server = self._supervisor.server
            if pane := self._panes.reaped(pid, status):
                if server and server.greeted:
                    server.link.send("exited", **pane.fields())
            else:
                self._supervisor.reaped(pid, status)

    def _welcome(self, server: ServerProcess) -> None:
        paths, claim, cold = self._paths, self._claim, self._supervisor.cold
        if claim.erased:
            self._supervisor.give_up(f"the session's files in {paths.directory} were deleted")
            return
        for pane in self._panes.held.values():
            remembered = {"recorded": pane.recorded, "command": pane.command}
            server.link.send("held", pane.shared_fds, **remembered, **pane.fields())
        server.link.send(
            "welcome",
            [claim.lock_fd, claim.api.fileno(), claim.client.fileno()],
            version=wire.VERSION,
            paths=[paths.name, paths.directory, paths.socket, paths.client_socket],
            cold=cold,
            after_crash=self._supervisor.after_crash,
            detached=self._detached,
            startup_cwd=self._startup_cwd if cold else None,
        )

    def _on_server_message(self, server: ServerProcess, message: Message) -> None:
        match message["op"]:
            case "spawn":
                self._spawn(server, message)
            case "recorded" if pane := self._panes.held.get(message["terminal_id"]):
                pane.recorded = message["at"]
            case "release":
                self._panes.release(message["terminal_id"])
            case "ready" if self._detached:
                # Whoever started us reads our stderr to its end.
                with open(os.devnull, "wb") as null:
                    os.dup2(null.fileno(), 2)

    def _spawn(self, server: ServerProcess, request: Message) -> None:
        try:
            pane = self._panes.spawn(request)
        except Exception as error:
            why = explain(error) if isinstance(error, OSError) else repr(error)
            server.link.send("spawned", terminal_id=request["terminal_id"], error=why)
        else:
            server.link.send("spawned", pane.shared_fds, error=None, **pane.fields())

    def _watch_for_callers(self) -> None:
        for listener in (self._claim.api, self._claim.client):
            self._loop.watch(listener.fileno(), self._on_caller)

    def _on_caller(self) -> None:
        """Most clients know nothing of the keeper, so see later whether this one was let in."""
        for listener in (self._claim.api, self._claim.client):
            self._loop.forget(listener.fileno())
        self._loop.call_within(CALLER_PATIENCE, self._check_on_callers)

    def _check_on_callers(self) -> None:
        with selectors.PollSelector() as queues:
            for listener in (self._claim.api, self._claim.client):
                queues.register(listener, selectors.EVENT_READ)
            if queues.select(0):
                self._supervisor.check(lambda _: None)
        self._watch_for_callers()

    def _listen_for_clients(self) -> None:
        self._loop.watch(self._claim.control.fileno(), self._accept_client)

    def _accept_client(self) -> None:
        try:
            connection, _ = self._claim.control.accept()
        except OSError:
            # Out of descriptors: the socket stays readable, so look away for a while.
            self._loop.forget(self._claim.control.fileno())
            self._loop.call_within(0.1, self._listen_for_clients)
        else:
            self._serve_client(connection)

    def _serve_client(self, connection: socket.socket) -> None:
        def answer(health: Health) -> None:
            client.send("answer", **health._asdict())
            client.close()

        def handle(request: Message) -> None:
            if request["op"] == "stop":
                self._supervisor.stop()
            self._supervisor.check(answer)

        client = Peer(self._loop, connection, handle)
