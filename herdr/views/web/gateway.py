"""Accepts connections, and lets through only those that show a token."""

import contextlib
import logging
from http import HTTPStatus

import msgspec
import trio
from trio_websocket import ConnectionClosed, WebSocketConnection, wrap_server_stream

from herdr.host.paths import SessionPaths
from herdr.protocol.wire import MAX_REQUEST_BYTES
from herdr.views.web.access import Hosts, Tokens
from herdr.views.web.http import Exchange, Head, Rejected
from herdr.views.web.relay import Relay, receive

log = logging.getLogger(__name__)

GREETING_SECONDS = 5
MAX_STRANGERS = 128
# Above the limit on requests, so that one that is a little too large gets an error with its id.
MAX_MESSAGE_BYTES = 2 * MAX_REQUEST_BYTES
_POLICY_VIOLATION = 1008
_HANDSHAKE = ("connection", "sec-websocket-")


class _Greeting(msgspec.Struct):
    token: str


class Gateway:
    def __init__(self, paths: SessionPaths, tokens: Tokens, hosts: Hosts, read_only: bool) -> None:
        self._paths = paths
        self._tokens = tokens
        self._hosts = hosts
        self._read_only = read_only
        # Connections that have shown no token yet, oldest first.
        self._strangers: dict[trio.CancelScope, None] = {}

    async def handle(self, stream: trio.abc.Stream) -> None:
        """Serve one connection. Nothing that happens on it reaches another."""
        # Twice over: once for the request's head, and once for a browser's token.
        with trio.move_on_after(2 * GREETING_SECONDS) as scope:
            self._admit(scope)
            try:
                await self._serve(Exchange(stream), scope)
            except* ConnectionClosed, trio.BrokenResourceError, trio.ClosedResourceError:
                pass
            except* Exception:
                log.exception("a connection failed")
            finally:
                self._strangers.pop(scope, None)

    def _admit(self, scope: trio.CancelScope) -> None:
        """The oldest stranger makes room, so that idle connections cannot lock the user out."""
        if len(self._strangers) >= MAX_STRANGERS:
            oldest = next(iter(self._strangers))
            oldest.cancel()
            del self._strangers[oldest]
        self._strangers[scope] = None

    async def _serve(self, exchange: Exchange, scope: trio.CancelScope) -> None:
        try:
            if head := await exchange.read_head():
                self._check_site(head)
                if head.path == "/ws":
                    await self._upgrade(exchange, self._bearer(head), scope)
                else:
                    await exchange.send_file(head.path)
        except Rejected as rejected:
            await exchange.send_rejection(rejected)

    async def _upgrade(
        self, exchange: Exchange, bearer: bytes | None, scope: trio.CancelScope
    ) -> None:
        async with trio.open_nursery() as nursery:
            request = await wrap_server_stream(
                nursery, exchange, max_message_size=MAX_MESSAGE_BYTES, receive_buffer_size=1 << 16
            )
            socket = await request.accept()
            token = bearer or await _first_message(socket)
            if role := self._tokens.role_of(token):
                self._strangers.pop(scope, None)
                scope.deadline = float("inf")
                read_only = self._read_only or role == "read_only"
                relay = Relay(self._paths, socket, read_only)
                await relay.run_while(lambda: self._tokens.role_of(token) is not None)
            with trio.move_on_after(GREETING_SECONDS):
                await socket.aclose(_POLICY_VIOLATION, "the token is missing, wrong or revoked")
            nursery.cancel_scope.cancel()

    def _check_site(self, head: Head) -> None:
        host, origin = head.headers.get("host", ""), head.headers.get("origin")
        if not self._hosts.allows_host(host):
            raise Rejected(HTTPStatus.FORBIDDEN, "unknown Host; name it with --allow-host")
        if origin is not None and not self._hosts.allows_origin(origin, host):
            raise Rejected(HTTPStatus.FORBIDDEN, "pages of other sites may not connect")
        if head.method not in ("GET", "HEAD"):
            raise Rejected(HTTPStatus.METHOD_NOT_ALLOWED, "only GET is served")

    def _bearer(self, head: Head) -> bytes | None:
        """The valid token in a WebSocket handshake; None if it is left to the first message."""
        if head.headers.get("upgrade", "").lower() != "websocket":
            raise Rejected(HTTPStatus.UPGRADE_REQUIRED, "/ws is a WebSocket")
        handshake = (text for name, text in head.headers.items() if name.startswith(_HANDSHAKE))
        if not all(map(str.isascii, handshake)):
            raise Rejected(HTTPStatus.BAD_REQUEST, "the handshake's headers must be ASCII")
        if "authorization" not in head.headers:
            return None
        scheme, _, text = head.headers["authorization"].partition(" ")
        token = text.strip().encode("latin-1")
        if scheme.lower() != "bearer" or not self._tokens.role_of(token):
            raise Rejected(HTTPStatus.UNAUTHORIZED, "the token is wrong or revoked")
        return token


async def _first_message(socket: WebSocketConnection) -> bytes:
    """The token, bare or as {"token": ...}; empty if none comes in time."""
    with trio.move_on_after(GREETING_SECONDS):
        message = await receive(socket)
        with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            return msgspec.json.decode(message, type=_Greeting).token.encode()
        return message.strip()
    return b""
