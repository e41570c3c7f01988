"""The JSON socket: one request on each connection."""

import contextlib
import select
from collections.abc import Iterator

import trio

from herdr.protocol import wire
from herdr.server.call import answer
from herdr.server.listening import RECEIVE_SIZE, receive_some, send_all
from herdr.server.server import Server

REQUEST_SECONDS = 5.0
REPLY_SECONDS = 30.0
HALF_CLOSED_POLL_SECONDS = 1.0


class _Connection:
    client = None

    def __init__(self, server: Server, socket: trio.socket.SocketType) -> None:
        self._server = server
        self._socket = socket
        self._watching = False

    async def send(self, lines: bytes) -> None:
        await send_all(self._socket, lines)

    @contextlib.contextmanager
    def until_hang_up(self, scope: trio.CancelScope) -> Iterator[None]:
        watching, nested = trio.CancelScope(), self._watching
        if not nested:
            self._server.runtime.nursery.start_soon(self._watch, watching, scope)
        self._watching = True
        try:
            yield
        finally:
            watching.cancel()
            self._watching = nested

    async def _watch(self, watching: trio.CancelScope, call: trio.CancelScope) -> None:
        with watching:
            try:
                while await self._socket.recv(RECEIVE_SIZE):
                    pass
                # A client that has only finished writing still wants its answer.
                poll = select.poll()
                poll.register(self._socket.fileno(), select.POLLOUT)
                while not any(seen & select.POLLHUP for _, seen in poll.poll(0)):  # noqa: ASYNC110
                    await trio.sleep(HALF_CLOSED_POLL_SECONDS)
            except OSError, ValueError, trio.ClosedResourceError:
                pass
            await trio.lowlevel.checkpoint_if_cancelled()
            call.cancel()


async def serve(server: Server, socket: trio.socket.SocketType) -> None:
    try:
        line = await _receive_line(socket)
    except wire.BadRequest as bad:
        with trio.move_on_after(REQUEST_SECONDS):
            await send_all(socket, wire.error_line(bad.id, bad))
            # Closing with input unread would reset the connection before the error is read.
            socket.shutdown(trio.socket.SHUT_WR)
            while await socket.recv(RECEIVE_SIZE):
                pass
        return
    if not line.strip():
        return
    reply = await answer(server, line, _Connection(server, socket))
    await send_all(socket, reply, trio.current_time() + REPLY_SECONDS)


async def _receive_line(socket: trio.socket.SocketType) -> bytes:
    line, deadline = bytearray(), trio.current_time() + REQUEST_SECONDS
    with contextlib.suppress(trio.TooSlowError):
        while True:
            data = await receive_some(socket, deadline)
            part, newline, _ = data.partition(b"\n")
            line += part
            if len(line) > wire.MAX_REQUEST_BYTES:
                raise wire.BadRequest(
                    bytes(line), f"the request is too large: over {wire.MAX_REQUEST_BYTES} bytes"
                )
            if newline or not data:
                return bytes(line).removeprefix(b"\xef\xbb\xbf")
    if not line:
        return b""
    raise wire.BadRequest(bytes(line), f"the request had no newline after {REQUEST_SECONDS:g} s")
