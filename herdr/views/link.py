"""A client's end of the view stream. It keeps a copy of the state, and outlives any one server."""

import os
import socket
from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, Literal, NamedTuple

import msgspec
import trio

from herdr import model
from herdr.host.paths import SessionPaths, at_socket_path
from herdr.protocol import stream
from herdr.protocol.methods.server import Ping
from herdr.protocol.registry import Params, Result

Connect = Callable[[], Awaitable[trio.abc.Stream]]
"""Opens a stream. OSError means "try again later", `Disconnected` that there is no point."""
OnSilence = Callable[[], str | None]
"""Called in a thread when the server has said nothing since we last spoke, and may be hung.

Returns the reason, if it knows that the server keeps failing.
"""

_RETRY_SECONDS = (0, 0.05, 0.2, 0.5, 1, 2, 5)
# Keys typed during a restart arrive after it. After a longer gap the user no longer means them.
_INPUT_KEEPS_SECONDS = 5
_SILENCE_SECONDS = 2
# A write this small happens whole or not at all, so one that fails is safe to repeat.
_BATCH_BYTES = 4096
_FLUSH_SECONDS = 0.5
_BROKEN = (trio.BrokenResourceError, trio.ClosedResourceError, OSError)


class Disconnected(Exception):
    """The stream has ended for good. `reason` is a `Goodbye`'s, or "lost"."""

    def __init__(self, message: str, reason: str = "lost") -> None:
        super().__init__(message)
        self.reason = reason


class _Pending(NamedTuple):
    params: Params[Any]
    message: stream.Request
    on_answer: Callable[[Any], object]
    sent: bool


class _Outgoing(NamedTuple):
    data: bytes
    typed_at: float | None = None


def local(paths: SessionPaths) -> Connect:
    """The keeper listens for as long as the session lives, so a refusal is final."""

    async def connect() -> trio.SocketStream:
        with socket.socket(socket.AF_UNIX) as plain:
            try:
                at_socket_path(paths.client_socket, plain.connect)
            except OSError as error:
                raise Disconnected(f"the session is not running ({error.strerror})") from None
            return trio.SocketStream(trio.socket.from_stdlib_socket(plain.dup()))

    return connect


class Link:
    def __init__(
        self,
        connect: Connect,
        role: Literal["ui", "observer"],
        cwd: str | None = None,
        on_silence: OnSilence | None = None,
    ) -> None:
        self.client = os.urandom(6).hex()
        self.state = model.Session()
        self.hostname = ""
        self.connected = False
        self.failure = ""
        self._connect = connect
        self._hello = stream.Hello(stream.VERSION, self.client, role, cwd=cwd)
        self._standing: dict[type, stream.Message] = {}
        self._pending: dict[str, _Pending] = {}
        self._requests = 0
        self._on_silence = on_silence
        self._spoke = trio.Event()
        self._unanswered = False
        self._unsent: list[_Outgoing] = []
        self._outbox: deque[_Outgoing] = deque()
        self._posted = trio.Event()

    def send(self, message: stream.Message) -> None:
        """At most once. If it cannot be written, only `Input` waits for the next connection."""
        typed_at = trio.current_time() if isinstance(message, stream.Input) else None
        if self.connected:
            self._outbox.append(_Outgoing(stream.pack(message), typed_at))
            self._posted.set()
        elif typed_at is not None:
            self._unsent.append(_Outgoing(stream.pack(message), typed_at))

    def declare(self, message: stream.Message) -> None:
        """Say what holds until another message of this type does, to every later server too."""
        if self._standing.get(type(message)) != message:
            self._standing[type(message)] = message
            self.send(message)

    def request[R: Result](
        self, params: Params[R], on_answer: Callable[[R | model.Refused], object]
    ) -> None:
        """Call a method. `state` has its changes by the time of `on_answer`."""
        self._requests += 1
        name = f"{self.client}:{self._requests}"
        line = {"id": name, "method": params.declaration.name, "params": params}
        if params.declaration.effect == "change":
            line["idempotency_key"] = name
        message = stream.Request(msgspec.json.encode(line))
        self._pending[name] = _Pending(params, message, on_answer, self.connected)
        self.send(message)

    async def flush(self) -> None:
        """Give the server a moment to take all that was sent."""
        taken = trio.Event()
        self.request(Ping(), lambda _: taken.set())
        with trio.move_on_after(_FLUSH_SECONDS):
            await taken.wait()

    async def run(
        self,
        on_message: Callable[[stream.ServerMessage], object],
        on_lull: Callable[[], object] = lambda: None,
    ) -> None:
        """Deliver messages, with `state` brought up to each, until `Disconnected` is raised.

        `on_lull` is called when all that has arrived is delivered, when the stream breaks, and
        when `failure` is set.
        """
        failures = 0
        while True:
            await trio.sleep(_RETRY_SECONDS[min(failures, len(_RETRY_SECONDS) - 1)])
            failures += 1
            try:
                connection = await self._connect()
            except OSError:
                continue
            try:
                await self._converse(connection, on_message, on_lull)
            except* (Disconnected, stream.BadStream) as ended:
                cause = ended.exceptions[0]
                raise Disconnected(str(cause), getattr(cause, "reason", "incompatible")) from None
            finally:
                await trio.aclose_forcefully(connection)
            if self.connected:
                failures, self.connected = 0, False
                on_lull()

    async def _converse(
        self,
        connection: trio.abc.Stream,
        on_message: Callable[[stream.ServerMessage], object],
        on_lull: Callable[[], object],
    ) -> None:
        self._unsent[:0] = self._outbox
        self._outbox = deque([_Outgoing(stream.pack(self._hello))])
        unpacker = stream.Unpacker[stream.ServerMessage](stream.ServerMessage)
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._write, connection)
            if self._on_silence:
                nursery.start_soon(self._report_silence, self._on_silence, on_lull)
            while data := await _receive(connection):
                self._unanswered = False
                for message in unpacker.feed(data):
                    self._absorb(message)
                    on_message(message)
                on_lull()
            nursery.cancel_scope.cancel()

    async def _write(self, connection: trio.abc.Stream) -> None:
        """A message leaves the outbox only once it is written."""
        while True:
            while not self._outbox:
                self._posted = trio.Event()
                await self._posted.wait()
            batch = self._next_batch()
            self._unanswered = True
            self._spoke.set()
            try:
                await connection.send_all(b"".join(batch))
            except _BROKEN:
                return
            for _ in batch:
                self._outbox.popleft()

    def _next_batch(self) -> list[bytes]:
        batch: list[bytes] = []
        size = 0
        for data, _ in self._outbox:
            size += len(data)
            if batch and size > _BATCH_BYTES:
                break
            batch.append(data)
        return batch

    async def _report_silence(self, on_silence: OnSilence, on_lull: Callable[[], object]) -> None:
        while True:
            await self._spoke.wait()
            await trio.sleep(_SILENCE_SECONDS)
            if self.connected:
                self._spoke = trio.Event()
            if self._unanswered:
                failure = await trio.to_thread.run_sync(on_silence, abandon_on_cancel=True)
                if failure and not self.connected:
                    self.failure = failure
                    on_lull()

    def _absorb(self, message: stream.ServerMessage) -> None:
        match message:
            case stream.Changed():
                for event in stream.unpack_events(message.events):
                    self.state = model.apply(self.state, event)
                self._hello = msgspec.structs.replace(self._hello, after=message.last_seq)
            case stream.Reply():
                self._answer(msgspec.json.decode(message.line))
            case stream.Welcome():
                self._resume(message)
            case stream.Foreground(yours):
                self._hello = msgspec.structs.replace(self._hello, background=not yours)
            case stream.Goodbye():
                raise Disconnected(message.message, message.reason)

    def _resume(self, welcome: stream.Welcome) -> None:
        self.connected, self.failure, self.hostname = True, "", welcome.hostname
        if welcome.state is not None:
            self.state = stream.unpack_state(welcome.state)
            self._hello = msgspec.structs.replace(
                self._hello, after=welcome.seq, journal_id=welcome.journal_id
            )
        for message in self._standing.values():
            self.send(message)
        for name, pending in list(self._pending.items()):
            if pending.sent and pending.params.declaration.effect == "act":
                del self._pending[name]
                pending.on_answer(model.Refused("outcome_unknown", "the server restarted"))
            else:
                self._pending[name] = pending._replace(sent=True)
                self.send(pending.message)
        oldest = trio.current_time() - _INPUT_KEEPS_SECONDS
        self._outbox += [each for each in self._unsent if (each.typed_at or oldest) > oldest]
        self._unsent.clear()
        self._posted.set()

    def _answer(self, reply: dict[str, Any]) -> None:
        if pending := self._pending.pop(reply["id"], None):
            if error := reply.get("error"):
                pending.on_answer(model.Refused(error["code"], error["message"]))
            else:
                result = pending.params.declaration.result
                pending.on_answer(msgspec.convert(reply["result"], result))


async def _receive(connection: trio.abc.Stream) -> bytes | bytearray:
    try:
        return await connection.receive_some(1 << 18)
    except _BROKEN:
        return b""
