"""Serving the session's two sockets, and leaving them to a new server without dropping a call."""

from functools import partial

import trio

from herdr.server import api_socket, view_socket
from herdr.server.listening import accept_forever
from herdr.server.server import Server

# A call that is older than this is a wait or a subscription, which its client resumes.
QUICK_CALL_SECONDS = 0.5
STEP_DOWN_SECONDS = 2.0


class Doors:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._calls: dict[trio.Event, float] = {}

    async def serve_until_replaced(self) -> None:
        server, keeper = self._server, self._server.runtime.keeper
        connections = server.runtime.nursery
        async with trio.open_nursery() as accepting:
            accepting.start_soon(accept_forever, keeper.api_socket, self._serve_call, connections)
            serve_view = partial(view_socket.serve, server)
            accepting.start_soon(accept_forever, keeper.client_socket, serve_view, connections)
            await keeper.replaced.wait()
            accepting.cancel_scope.cancel()
        with trio.move_on_after(STEP_DOWN_SECONDS):
            await self._finish_quick_calls()
            for pane in list(server.runtime.panes.values()):
                await pane.input.written()
        server.finished.set()

    async def _serve_call(self, connection: trio.socket.SocketType) -> None:
        done = trio.Event()
        self._calls[done] = trio.current_time()
        try:
            await api_socket.serve(self._server, connection)
        finally:
            del self._calls[done]
            done.set()

    async def _finish_quick_calls(self) -> None:
        await trio.sleep(0.01)  # Connections that were just accepted have yet to start.
        for done, began in list(self._calls.items()):
            with trio.move_on_at(began + QUICK_CALL_SECONDS):
                await done.wait()
