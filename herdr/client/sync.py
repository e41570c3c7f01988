"""The blocking client. The CLI is built on it, so it imports only what Python has at hand."""

import _socket
import time
lazy from collections.abc import Callable
lazy from typing import Self

from herdr.client.conversation import (
    PING_ID,
    READ_SIZE,
    Cursor,
    Request,
    check_protocol,
    is_this_implementation,
    open_envelope,
)
from herdr.client.errors import HerdrError, NotRunning
from herdr.client.jsonlines import LineBuffer
from herdr.host.paths import SessionPaths, at_socket_path, session_paths
lazy from herdr.client.declared import fields_of, result_of
lazy from herdr.client.jsonlines import Json
lazy from herdr.protocol.registry import Params, Result

_SILENCE_SECONDS = 2


def connect(path: str, session: str | None, blocking: bool = True) -> _socket.socket:
    """A connection to one of a session's sockets. Raises NotRunning."""
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    connection.setblocking(blocking)
    try:
        at_socket_path(path, connection.connect)
    except OSError as error:
        connection.close()
        if isinstance(error, FileNotFoundError | ConnectionRefusedError):
            start = f"herdr session attach {session}" if session else "herdr"
            raise NotRunning(
                "server_not_running",
                f"no herdr server is running at {path}; run `{start}` to start or attach it",
            ) from None
        raise type(error)(f"cannot connect to {path}: {error.strerror or error}") from None
    return connection


class Connection:
    """One request's connection: a line out, then lines in."""

    def __init__(self, socket: _socket.socket, request: bytes) -> None:
        self.socket = socket
        self._buffer = LineBuffer()
        try:  # noqa: SIM105 - contextlib is slow to import
            socket.sendall(request)
        except OSError:
            pass  # The server may have explained itself before it hung up.

    def receive(self, on_silence: Callable[[], object] | None = None) -> list[bytes]:
        """The next lines, or none once the connection has ended."""
        if on_silence:
            self.socket.settimeout(_SILENCE_SECONDS)
        while True:
            try:
                chunk = self.socket.recv(READ_SIZE)
            except ConnectionError:
                return []
            except TimeoutError:
                if on_silence:
                    on_silence()
                continue
            lines = self._buffer.feed(chunk)
            if lines or not chunk:
                return lines

    def close(self) -> None:
        self.socket.close()


class Client:
    """Calls a session's methods, and rides out a restart of its server.

    `session` is a name or a session's paths. Without it the environment chooses, as for the CLI.
    """

    def __init__(self, session: str | SessionPaths | None = None) -> None:
        self.paths = session if isinstance(session, SessionPaths) else session_paths(session)
        self._pong: Json | None = None

    def ping(self, on_silence: Callable[[], object] | None = None) -> Json:
        """The server's identity, whichever protocol it speaks."""
        pong: Json = self.exchange(Request("ping", {}, PING_ID, keyed=False), on_silence)["result"]
        self._pong = pong
        return pong

    def request(
        self,
        method: str,
        params: Json,
        request_id: str = "client",
        on_silence: Callable[[], object] | None = None,
    ) -> Json:
        """The whole reply to one call. Raises HerdrError for an error reply."""
        pong = self._pong or self.ping()
        check_protocol(pong)
        request = Request(method, params, request_id, is_this_implementation(pong))
        return self.exchange(request, on_silence)

    def call(self, method: str, /, **params: object) -> Json:
        """The result of a method, as JSON."""
        result: Json = self.request(method, params)["result"]
        return result

    def send[R: Result](self, params: Params[R]) -> R:
        """The typed result of a method from `herdr.protocol.methods`."""
        return result_of(params, self.call(params.declaration.name, **fields_of(params)))

    def snapshot(self) -> Json:
        """The whole session, with the `seq` and `journal_id` that its events continue from."""
        snapshot: Json = self.call("session.snapshot")["snapshot"]
        return snapshot

    def events(
        self,
        *types: str | Json,
        after: int | None = None,
        journal_id: str | None = None,
        follow: bool = True,
        patience: float = 10,
    ) -> Events:
        """Subscribe now to events of these types (default: all) that follow the cursor `after`.

        The iterator resumes by itself, and waits `patience` seconds for a stopped session.
        Without `follow` it ends at the newest event.
        """
        return Events(self, Cursor(types, after, journal_id, follow, patience))

    def open(self, request: bytes) -> Connection:
        """Send a line on a new connection. A subclass may reach the server some other way."""
        return Connection(connect(self.paths.socket, self.paths.name), request)

    def exchange(self, request: Request, on_silence: Callable[[], object] | None = None) -> Json:
        """The reply to `request`, with no check of the server's protocol.

        `on_silence` is called every two seconds until the reply comes.
        """
        while True:
            connection = self.open(request.line())
            try:
                lines = connection.receive(on_silence)
            finally:
                connection.close()
            if lines:
                return open_envelope(lines[0])
            request.lost()


class Events:
    """Pushed events, each once and in order, across restarts."""

    def __init__(self, client: Client, cursor: Cursor) -> None:
        self.cursor = cursor
        self._client = client
        self._subscribe()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Json:
        while (event := self.cursor.take()) is None:
            if self.cursor.ended:
                self.close()
                raise StopIteration
            if not self.cursor.received(self._connection.receive()):
                self._connection.close()
                self._subscribe()
        return event

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.cursor.ended = True
        self._connection.close()

    def _subscribe(self) -> None:
        while True:
            try:
                self._connection = self._client.open(self.cursor.request_line())
                try:
                    return self.cursor.acknowledged(self._connection.receive())
                except HerdrError:
                    self._connection.close()
                    raise
            except HerdrError as failure:
                time.sleep(self.cursor.pause_after(failure))
