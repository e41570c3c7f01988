"""Accepting connections, and moving their bytes."""

import logging
import math
import os
from collections.abc import Awaitable, Callable

import trio

log = logging.getLogger(__name__)

OUT_OF_DESCRIPTORS_PAUSE = 0.1
RECEIVE_SIZE = 64 * 1024

Serve = Callable[[trio.socket.SocketType], Awaitable[None]]


async def accept_forever(
    listener: trio.socket.SocketType, serve: Serve, connections: trio.Nursery
) -> None:
    """Cancelling this leaves the connections, which run in their own nursery, open."""
    while True:
        try:
            connection, _ = await listener.accept()
        except OSError as error:
            log.warning("cannot accept a connection: %s", error.strerror)
            await trio.sleep(OUT_OF_DESCRIPTORS_PAUSE)
        else:
            connections.start_soon(_serve_alone, serve, connection)


async def _serve_alone(serve: Serve, connection: trio.socket.SocketType) -> None:
    """Whatever goes wrong with one connection ends only that connection."""
    with connection:
        try:
            await serve(connection)
        except* ConnectionError, trio.TooSlowError:
            pass
        except* Exception:
            log.exception("a connection failed")


# These two yield only when they must wait, since each yield costs a turn of every busy pane.
# Each raises TooSlowError if it is still waiting at the deadline.


async def receive_some(connection: trio.socket.SocketType, deadline: float) -> bytes:
    try:
        return os.read(connection.fileno(), RECEIVE_SIZE)
    except BlockingIOError:
        with trio.fail_at(deadline):
            return await connection.recv(RECEIVE_SIZE)


async def send_all(
    connection: trio.socket.SocketType, data: bytes, deadline: float = math.inf
) -> None:
    rest = memoryview(data)
    while rest:
        try:
            rest = rest[os.write(connection.fileno(), rest) :]
        except BlockingIOError:
            with trio.fail_at(deadline):
                await trio.lowlevel.wait_writable(connection)
