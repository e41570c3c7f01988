"""Keeping one server alive: restarts, hang checks, handoffs and the orderly stop."""

import logging
import signal
from collections.abc import Callable

from herdr.keeper import wire
from herdr.keeper.launch import Health
from herdr.keeper.loop import Loop
from herdr.keeper.server_process import OWN_SERVER, ServerProcess
from herdr.keeper.wire import Message

log = logging.getLogger(__name__)

PING_PATIENCE = 3.0
START_PATIENCE = 60.0
HANDOFF_PATIENCE = 20.0
EXIT_PATIENCE = 5.0
_STEADY_AFTER = 10.0
_FAILING_AFTER = 3


def restart_delay(failures: int) -> float:
    return 0.0 if failures < 2 else min(5.0, 0.025 * 2.0 ** min(failures, 10))


class Supervisor:
    """`welcome` hands a server the session; `handle` gets its messages about panes."""

    def __init__(
        self,
        loop: Loop,
        welcome: Callable[[ServerProcess], None],
        handle: Callable[[ServerProcess, Message], None],
    ) -> None:
        self._loop = loop
        self._welcome = welcome
        self._handle = handle
        self.server: ServerProcess | None = None
        self.cold = True
        self.after_crash = False
        self.stopping = False
        self.gave_up: str | None = None
        self._command = OWN_SERVER
        self._successor: ServerProcess | None = None
        self._expected: Message = {}
        self._failures = 0
        self._last_failure = ""
        self._failed_handoff = ""
        self._heir: ServerProcess | None = None
        self._checks: list[Callable[[Health], None]] = []

    @property
    def finished(self) -> bool:
        return self.stopping and not self.server and not self._successor

    def start(self) -> None:
        if self.stopping or self.server:
            return
        try:
            self.server = ServerProcess(self._loop, self._command, self._on_message)
        except OSError as error:
            self._failed(f"cannot run {self._command[0]}: {error.strerror}", for_good=self.cold)
            self._command = OWN_SERVER

    def stop(self) -> None:
        if not self.stopping and self.server:
            self.server.signal(signal.SIGTERM)
            self.server.signal(signal.SIGCONT)
        self._begin_stopping()

    def give_up(self, why: str) -> None:
        self.gave_up = why
        self.stop()

    def _begin_stopping(self) -> None:
        self.stopping = True
        if self.server:
            self.server.end_within(EXIT_PATIENCE)
        if self._successor:
            self._successor.kill()

    def _on_message(self, server: ServerProcess, message: Message) -> None:
        if message["op"] == "hello":
            self._greet(server, message)
        elif server is self.server:
            server.takes_pings = True
            if self._checks:
                state = "alive" if server.ready else "starting"
                self._answer_checks(Health(state, failed_handoff=self._failed_handoff))
            match message["op"]:
                case "stop":
                    self._begin_stopping()
                case "handoff":
                    self._begin_handoff(server, message)
                case "ready":
                    server.ready, self.cold, self._command = True, False, server.command
                    if not self.stopping:
                        self._loop.cancel(server.kill)
            self._handle(server, message)

    def _greet(self, server: ServerProcess, hello: Message) -> None:
        if server is self._successor:
            self._judge_successor(server, hello)
        elif server is self.server:
            # A server that cannot speak our version learns so from the welcome, and says so.
            server.greeted = True
            self._welcome(server)

    def reaped(self, pid: int, status: int) -> None:
        if self._successor and pid == self._successor.pid:
            self._refuse_handoff(f"the new server did not start: {self._successor.reaped(status)}")
        elif self.server and pid == self.server.pid:
            server = self.server
            last_words = server.reaped(status)
            self.server = None
            self._answer_checks(Health("restarted"))
            self._replace(server, status, last_words)

    def _replace(self, server: ServerProcess, status: int, last_words: str) -> None:
        if self.stopping:
            return
        # SIGKILL comes from outside, and says nothing about what the server was doing.
        self.after_crash = server.aborted or status not in (0, -signal.SIGKILL)
        if server is self._heir and not server.ready:
            self._failed_handoff = last_words
        if self._successor and self._successor.greeted:
            self.server = self._heir = self._successor
            self._successor = None
            self.server.end_within(START_PATIENCE)
            self._welcome(self.server)
            return
        self._refuse_handoff("the server ended during the handoff")
        if status == -signal.SIGTERM:
            self.stop()  # It was told to stop before it could handle the signal.
            return
        if server.ready and (status == -signal.SIGKILL or server.age > _STEADY_AFTER):
            self._failures = 0
        hopeless = status >= 0 or self._failures >= _FAILING_AFTER
        self._failed(last_words, for_good=self.cold and hopeless)

    def _failed(self, why: str, for_good: bool) -> None:
        self._failures += 1
        self._last_failure = why
        if for_good:
            self.give_up(why)
        else:
            self._loop.call_within(restart_delay(self._failures), self.start)

    def check(self, answer: Callable[[Health], None]) -> None:
        """Restart the server only if it fails to answer us too, whatever the client believes."""
        server = self.server
        if self.stopping:
            answer(Health("stopping"))
        elif server and (server.takes_pings or server.age > START_PATIENCE):
            self._checks.append(answer)
            server.link.send("ping")
            self._loop.call_within(PING_PATIENCE, self._abort_hung_server)
        elif self._failures >= _FAILING_AFTER:
            answer(Health("failing", self._last_failure))
        else:
            answer(Health("starting"))

    def _abort_hung_server(self) -> None:
        if self.server:
            log.warning("server %d did not answer in %g s", self.server.pid, PING_PATIENCE)
            self.server.abort()

    def _answer_checks(self, health: Health) -> None:
        self._loop.cancel(self._abort_hung_server)
        while self._checks:
            self._checks.pop()(health)

    def _begin_handoff(self, server: ServerProcess, request: Message) -> None:
        """Start the new code beside the old server, which steps down only if that loads."""
        if self._successor or self.stopping:
            server.link.send("handoff_result", error="the server is already being replaced")
            return
        command = [request["executable"], "server"] if request["executable"] else self._command
        self._expected, self._failed_handoff = request["expected"], ""
        try:
            self._successor = ServerProcess(self._loop, command, self._on_message)
        except (OSError, ValueError) as error:
            server.link.send("handoff_result", error=f"the new server did not start: {error}")
        else:
            self._successor.end_within(HANDOFF_PATIENCE)

    def _judge_successor(self, successor: ServerProcess, hello: Message) -> None:
        objections = [
            f"the new server has {name} {hello.get(name)}, not {value}"
            for name, value in self._expected.items()
            if value is not None and hello.get(name) != value
        ]
        if wire.VERSION not in hello["speaks"]:
            objections.append("the new server cannot work with the running keeper")
        if objections:
            self._refuse_handoff("; ".join(objections))
        elif self.server:
            successor.greeted = True
            self._loop.cancel(successor.kill)
            self.server.link.send("handoff_result", error=None)
            self.server.end_within(EXIT_PATIENCE)

    def _refuse_handoff(self, why: str) -> None:
        successor, self._successor = self._successor, None
        if successor:
            log.warning("handoff failed: %s", why)
            successor.discard()
            if self.server:
                self.server.link.send("handoff_result", error=why)
