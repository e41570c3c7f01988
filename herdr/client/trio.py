"""The client for trio. It follows the blocking client, whose docstrings apply."""

import contextlib
from collections.abc import AsyncIterator
from typing import Self

import trio

from herdr.client.conversation import (
    PING_ID,
    READ_SIZE,
    Cursor,
    Request,
    check_protocol,
    is_this_implementation,
    open_envelope,
)
from herdr.client.declared import fields_of, result_of
from herdr.client.errors import HerdrError
from herdr.client.jsonlines import Json, LineBuffer
from herdr.client.sync import connect
from herdr.host.paths import SessionPaths, session_paths
from herdr.protocol.registry import Params, Result


class Connection:
    def __init__(self, socket: trio.socket.SocketType) -> None:
        self._stream = trio.SocketStream(socket)
        self._buffer = LineBuffer()

    async def send(self, request: bytes) -> None:
        # The server may have explained itself before it hung up.
        with contextlib.suppress(trio.BrokenResourceError):
            await self._stream.send_all(request)

    async def receive(self) -> list[bytes]:
        with contextlib.suppress(trio.BrokenResourceError):
            while chunk := await self._stream.receive_some(READ_SIZE):
                if lines := self._buffer.feed(chunk):
                    return lines
        return []

    def close(self) -> None:
        self._stream.socket.close()


async def open_socket(path: str, session: str | None) -> trio.socket.SocketType:
    """A connection to one of a session's sockets. Raises NotRunning."""
    await trio.lowlevel.checkpoint()
    try:
        plain = connect(path, session, blocking=False)
    except BlockingIOError:
        # The listener's queue is full, and a unix socket cannot be polled for room in it.
        plain = await trio.to_thread.run_sync(connect, path, session, abandon_on_cancel=True)
    return trio.socket.socket(fileno=plain.detach())


class AsyncClient:
    """Calls a session's methods. Any number of tasks may share one."""

    def __init__(self, session: str | SessionPaths | None = None) -> None:
        self.paths = session if isinstance(session, SessionPaths) else session_paths(session)
        self._pong: Json | None = None

    async def ping(self) -> Json:
        pong: Json = (await self._exchange(Request("ping", {}, PING_ID, keyed=False)))["result"]
        self._pong = pong
        return pong

    async def call(self, method: str, /, **params: object) -> Json:
        pong = self._pong or await self.ping()
        check_protocol(pong)
        request = Request(method, params, "client", is_this_implementation(pong))
        result: Json = (await self._exchange(request))["result"]
        return result

    async def send[R: Result](self, params: Params[R]) -> R:
        return result_of(params, await self.call(params.declaration.name, **fields_of(params)))

    async def snapshot(self) -> Json:
        snapshot: Json = (await self.call("session.snapshot"))["snapshot"]
        return snapshot

    @contextlib.asynccontextmanager
    async def events(
        self,
        *types: str | Json,
        after: int | None = None,
        journal_id: str | None = None,
        follow: bool = True,
        patience: float = 10,
    ) -> AsyncIterator[AsyncEvents]:
        """Subscribes on entry: `async with client.events() as events: async for ...`."""
        events = AsyncEvents(self.paths, Cursor(types, after, journal_id, follow, patience))
        try:
            await events.subscribe()
            yield events
        finally:
            events.disconnect()

    async def _exchange(self, request: Request) -> Json:
        while True:
            connection = Connection(await open_socket(self.paths.socket, self.paths.name))
            with contextlib.closing(connection):
                await connection.send(request.line())
                if lines := await connection.receive():
                    return open_envelope(lines[0])
            request.lost()


class AsyncEvents:
    """Pushed events, each once and in order, across restarts. Cancelling a step loses none."""

    def __init__(self, paths: SessionPaths, cursor: Cursor) -> None:
        self.cursor = cursor
        self._paths = paths
        self._connection: Connection | None = None

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Json:
        await trio.lowlevel.checkpoint()
        while (event := self.cursor.take()) is None:
            if self.cursor.ended:
                raise StopAsyncIteration
            if not (self._connection and self.cursor.received(await self._connection.receive())):
                await self.subscribe()
        return event

    async def subscribe(self) -> None:
        self.disconnect()
        while self._connection is None:
            try:
                self._connection = await self._open()
            except HerdrError as failure:
                await trio.sleep(self.cursor.pause_after(failure))

    def disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    async def _open(self) -> Connection:
        connection = Connection(await open_socket(self._paths.socket, self._paths.name))
        try:
            await connection.send(self.cursor.request_line())
            self.cursor.acknowledged(await connection.receive())
        except BaseException:
            connection.close()
            raise
        return connection
