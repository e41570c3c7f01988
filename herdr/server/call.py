"""One request being answered, and the table of who answers what."""

import contextlib
import logging
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, Protocol, cast

import trio

from herdr.actors.pane import PaneActor
from herdr.model import Change, Command, Pane, Refused, Session
from herdr.model.change import cause_of
from herdr.model.lookup import find_pane
from herdr.protocol import wire
from herdr.protocol.registry import Params, Result
from herdr.server.server import Server
from herdr.views.describe import Describer

log = logging.getLogger(__name__)


class Caller(Protocol):
    """The other end of a request."""

    @property
    def client(self) -> str | None:
        """The name of the view that it is, if any."""

    async def send(self, lines: bytes) -> None: ...

    def until_hang_up(self, scope: trio.CancelScope) -> AbstractContextManager[None]:
        """While inside, `scope` is cancelled if the caller goes away."""


class Call:
    def __init__(self, server: Server, request: wire.Request, caller: Caller) -> None:
        self.server = server
        self.runtime = server.runtime
        self.request = request
        self.caller = caller
        self.cause = cause_of(request.params.declaration.name, caller.client)
        self._scope = trio.CancelScope()

    @property
    def state(self) -> Session:
        return self.runtime.store.committed

    def describe(self, state: Session | None = None) -> Describer:
        return self.server.describe(state)

    def running_pane(
        self, written: str | None, failure: str = "pane_not_running"
    ) -> tuple[Pane, PaneActor]:
        pane = find_pane(self.state, written)
        actor = self.runtime.panes.get(pane.terminal)
        if actor is None:
            raise Refused(failure, f"{pane.id} has no process: {pane.restore_error}")
        actor.output.attend()
        return pane, actor

    async def change(self, command: Command) -> Change:
        """Make a durable change, or get the one that this idempotency key has made already.

        Build the reply from the `Change` alone, so that a repeat gets the same answer.
        """

        async def ready() -> Command:
            return command

        return await self.change_after(ready)

    async def change_after(self, prepare: Callable[[], Awaitable[Command]]) -> Change:
        """As `change`, if the command takes look-ups or effects to make. A repeat skips them."""

        async def make(key: str | None) -> Change:
            return await self.server.session.change(await prepare(), self.cause, key)

        return await self.once(make)

    async def once(self, make: Callable[[str | None], Awaitable[Change]]) -> Change:
        """Have `make` store a change under the request's key, unless that has been done."""
        key = self.request.idempotency_key
        if key is None:
            return await make(None)
        async with self.only_user_of(key):
            return await self.earlier(key) or await make(key)

    async def earlier(self, key: str) -> Change | None:
        change = await self.runtime.store.earlier(key)
        if change is not None and change.method != self.request.params.declaration.name:
            raise Refused("idempotency_key_reused", f"that key has been used for {change.method}")
        return change

    @contextlib.asynccontextmanager
    async def only_user_of(self, key: str) -> AsyncIterator[None]:
        in_flight = self.server.keys_in_flight
        while key in in_flight:
            await in_flight[key].wait()
        in_flight[key] = trio.Event()
        try:
            yield
        finally:
            in_flight.pop(key).set()

    @contextlib.contextmanager
    def waiting(self, timeout_ms: int | None = None, what: str = "it") -> Iterator[None]:
        """Around a wait: it ends with `timeout`, or silently when the caller hangs up.

        Anything outside such a block runs to its end, whether or not the caller stays.
        """
        seconds = math.inf if timeout_ms is None else timeout_ms / 1000
        with self.caller.until_hang_up(self._scope), trio.move_on_after(seconds) as patience:
            yield
        if patience.cancelled_caught:
            raise Refused("timeout", f"waited {timeout_ms} ms for {what}")

    async def delegate[R: Result](self, params: Params[R]) -> R:
        """The result of another method, as a part of this call."""
        return cast(R, await HANDLERS[type(params)](self, params))

    async def reply(self, result: Result) -> None:
        """For a handler that goes on after its first answer."""
        await self.caller.send(wire.success_line(self.request.id, result))

    async def answer(self) -> bytes:
        """The last line to send: nothing if the caller has gone."""
        params = self.request.params
        try:
            with self._scope:
                if self.server.stopping and params.declaration.name not in ("ping", "server.stop"):
                    raise Refused("server_unavailable", "the server is stopping")
                return wire.success_line(self.request.id, await self.delegate(params))
        except Exception as error:
            return wire.error_line(self.request.id, self._as_refusal(error))
        return b""

    def _as_refusal(self, error: BaseException) -> Refused:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(error, Refused):
            return error
        if not isinstance(error, ConnectionError):
            log.exception("%s failed", self.cause)
        return Refused("internal_error", f"{self.cause} failed; see {self.runtime.paths.log}")


type Handler[P: Params[Any]] = Callable[[Call, P], Awaitable[Result]]

HANDLERS: dict[type[Params[Any]], Handler[Any]] = {}


def handles[P: Params[Any]](*methods: type[P]) -> Callable[[Handler[P]], Handler[P]]:
    def register(handler: Handler[P]) -> Handler[P]:
        HANDLERS.update(dict.fromkeys(methods, handler))
        return handler

    return register


async def answer(server: Server, line: bytes, caller: Caller) -> bytes:
    try:
        request = wire.parse_request(line)
    except wire.BadRequest as bad:
        return wire.error_line(bad.id, bad)
    return await Call(server, request, caller).answer()
