"""Carries one WebSocket's requests to the session's socket, each on a connection of its own."""

import contextlib
from collections.abc import Callable
from socket import gethostname
from typing import Any

import msgspec
import trio
from trio_websocket import WebSocketConnection

from herdr.client import HerdrError, jsonlines
from herdr.client.conversation import Cursor
from herdr.client.trio import AsyncEvents, Connection, open_socket
from herdr.host.clock import now_ms
from herdr.host.paths import SessionPaths
from herdr.model import Refused
from herdr.protocol import wire
from herdr.protocol.methods.events import EventsSubscribe, SubscriptionEnded
from herdr.protocol.methods.web import WebCancel, WebInfo, WebInfoResult
from herdr.protocol.registry import Ok
from herdr.views.web.access import for_reading

MAX_REQUESTS_AT_ONCE = 128
# How long a request waits for a place. Until then the client is slowed down, not refused.
_QUEUE_SECONDS = 5
_RESTART_SECONDS = 10
_QUIET_SECONDS = 25


async def receive(socket: WebSocketConnection) -> bytes:
    message = await socket.get_message()
    return message.encode() if isinstance(message, str) else message


class Relay:
    def __init__(self, paths: SessionPaths, socket: WebSocketConnection, read_only: bool) -> None:
        self._paths = paths
        self._socket = socket
        self._read_only = read_only
        self._places = trio.Semaphore(MAX_REQUESTS_AT_ONCE)
        self._open: dict[trio.CancelScope, str] = {}
        # One task writes, so that cancelling a request cannot cut a message in two.
        outbox, self._outgoing = trio.open_memory_channel[bytes](0)
        self._send = outbox.send

    async def run_while(self, allowed: Callable[[], bool]) -> None:
        """`allowed` is asked for each message, in either direction. Raises ConnectionClosed."""
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._write, allowed, nursery.cancel_scope)
            while True:
                line = await receive(self._socket)
                if not allowed():
                    break
                try:
                    await self._begin(wire.parse_request(line), nursery)
                except Refused as refusal:
                    await self._send(wire.error_line(wire.readable_id(line), refusal))
            nursery.cancel_scope.cancel()

    async def _write(self, allowed: Callable[[], bool], everything: trio.CancelScope) -> None:
        while True:
            line = None
            with trio.move_on_after(_QUIET_SECONDS):
                line = await self._outgoing.receive()
            if not allowed():
                return everything.cancel()
            if line is None:
                # Keeps proxies from closing it, and lets TCP find a peer that has vanished.
                await self._socket.pong()
            else:
                await self._socket.send_message(line.decode().rstrip("\n"))

    async def _begin(self, request: wire.Request, nursery: trio.Nursery) -> None:
        match request.params:
            case WebInfo():
                now = now_ms()
                info = WebInfoResult(self._read_only, gethostname(), self._paths.name, now)
                await self._send(wire.success_line(request.id, info))
            case WebCancel(id=target):
                for scope in [scope for scope, name in self._open.items() if name == target]:
                    scope.cancel()
                await self._send(wire.success_line(request.id, Ok()))
            case params:
                request = request._replace(
                    params=for_reading(params) if self._read_only else params
                )
                await self._take_place()
                scope = trio.CancelScope()
                self._open[scope] = request.id
                nursery.start_soon(self._carry, request, scope)

    async def _take_place(self) -> None:
        with trio.move_on_after(_QUEUE_SECONDS):
            return await self._places.acquire()
        raise Refused(
            "too_many_requests",
            f"{MAX_REQUESTS_AT_ONCE} requests are open on this connection; end one with web.cancel",
        )

    async def _carry(self, request: wire.Request, scope: trio.CancelScope) -> None:
        try:
            if isinstance(request.params, EventsSubscribe):
                last = await self._follow(request.id, request.params, scope)
            else:
                last = await self._ask(request, scope)
        except HerdrError as error:
            last = wire.error_line(request.id, Refused(error.code, error.message))
        except OSError as error:
            last = wire.error_line(request.id, Refused("server_unavailable", str(error)))
        cancelled = Refused("cancelled", "ended by web.cancel")
        await self._send(last or wire.error_line(request.id, cancelled))
        del self._open[scope]
        self._places.release()

    async def _ask(self, request: wire.Request, scope: trio.CancelScope) -> bytes | None:
        """The reply; None if cancelled."""
        # Written out again, so that the server gets exactly what was checked here.
        envelope: dict[str, Any] = request._asdict() | {"method": request.params.declaration.name}
        with scope:
            socket = await open_socket(self._paths.socket, self._paths.name)
            with contextlib.closing(Connection(socket)) as connection:
                await connection.send(msgspec.json.encode(envelope) + b"\n")
                if lines := await connection.receive():
                    return lines[0]
            raise HerdrError(
                "outcome_unknown",
                "the server restarted before it answered; a read, or a change with an "
                "idempotency_key, can safely be sent again",
            )
        return None

    async def _follow(
        self, request_id: str, params: EventsSubscribe, scope: trio.CancelScope
    ) -> bytes | None:
        """Pass events on, across restarts of the server. Returns the last line, unless cancelled.

        A client that does not read stops this, and so falls behind in the journal, not in memory.
        """
        entries = msgspec.to_builtins(params.subscriptions)
        cursor = Cursor(entries, params.after, params.journal_id, params.follow, _RESTART_SECONDS)
        events = AsyncEvents(self._paths, cursor)
        with scope, contextlib.ExitStack() as cleanup:
            cleanup.callback(events.disconnect)
            await events.subscribe()
            await self._send(jsonlines.encode({"id": request_id, "result": cursor.started}))
            async for event in events:
                await self._send(jsonlines.encode(event | {"subscription_id": request_id}))
            return wire.success_line(request_id, SubscriptionEnded(cursor.seq or 0))
        return None
