"""The server's end of the view stream."""

import math
import socket as stdlib_socket
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager

import trio

from herdr.actors.cursor import Cursor
from herdr.actors.flag import listening
from herdr.actors.pane import PaneActor
from herdr.model import Change, Refused
from herdr.protocol import stream
from herdr.server import view_input
from herdr.server.audience import Viewer
from herdr.server.call import answer
from herdr.server.frames import FrameSource
from herdr.server.listening import RECEIVE_SIZE, send_all
from herdr.server.pasted_images import save_image
from herdr.server.server import Server
from herdr.terminal.keys import Key, Paste
from herdr.terminal.mouse import Mouse

HELLO_SECONDS = 10.0
MAX_REQUESTS_UNDER_WAY = 256
MAX_UNSENT_REPLIES = 64
# Further behind than this, the whole state is the quicker way to catch up.
MAX_CATCH_UP = 2000
# A shell that exits at once must not make workspaces as fast as they close.
REOPEN_SECONDS = 1.0


async def serve(server: Server, socket: trio.socket.SocketType) -> None:
    messages = _messages(socket)
    try:
        hello = None
        with trio.move_on_after(HELLO_SECONDS):
            hello = await anext(messages, None)
        if isinstance(hello, stream.Hello) and hello.version == stream.VERSION:
            await _View(server, socket, hello).run(messages)
        elif hello is not None:
            raise stream.BadStream("it speaks another version of the view stream")
    except* stream.BadStream as errors:
        reason = f"the server cannot understand this client: {errors.exceptions[0]}"
        await send_all(socket, stream.pack(stream.Goodbye("incompatible", reason)))


async def _messages(socket: trio.socket.SocketType) -> AsyncIterator[stream.ClientMessage]:
    unpacker = stream.Unpacker[stream.ClientMessage](stream.ClientMessage)
    while data := await socket.recv(RECEIVE_SIZE):
        for message in unpacker.feed(data):
            yield message


class _View:
    def __init__(self, server: Server, socket: trio.socket.SocketType, hello: stream.Hello) -> None:
        self.client = hello.client
        self._server = server
        self._runtime = server.runtime
        self._socket = socket
        self._viewer = Viewer(hello)
        self._frames = FrameSource(server.runtime, self._viewer.wake.set)
        self._replies: deque[stream.Message] = deque()
        self._reply_room = trio.Semaphore(MAX_UNSENT_REPLIES)
        self._requests = trio.Semaphore(MAX_REQUESTS_UNDER_WAY)
        self._on_hang_up: set[Callable[[], None]] = set()
        self._gone = False
        self._opening = False

    async def run(self, messages: AsyncIterator[stream.ClientMessage]) -> None:
        self._server.audience.join(self._viewer)
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._send_forever, nursery)
                async for message in messages:
                    try:
                        await self._receive(message)
                    except Refused as refusal:
                        self._viewer.flash(stream.Refusal(refusal.code, refusal.message))
                nursery.cancel_scope.cancel()
        finally:
            self._gone = True
            for cancel in self._on_hang_up:
                cancel()
            self._frames.watch(())
            self._server.audience.leave(self._viewer)

    # From the client

    async def _receive(self, message: stream.ClientMessage) -> None:
        audience, viewer = self._server.audience, self._viewer
        match message:
            case stream.Input(terminal, Key("enter", kind="press")) if (
                terminal not in self._runtime.panes
            ) and (pane := self._runtime.store.committed.terminal_pane(terminal)):
                await self._server.session.revive(pane.id)
            case stream.Input(terminal, event):
                if not (isinstance(event, Mouse) and event.action == "move"):
                    audience.activate(viewer)
                    self._frames.hurry()
                if viewer.goodbye is None:
                    view_input.deliver(self._runtime, self._pane(terminal), event)
            case stream.PasteImage(terminal, png):
                path = await trio.to_thread.run_sync(save_image, self._runtime.paths, png)
                view_input.deliver(self._runtime, self._pane(terminal), Paste(path))
            case stream.Drawn():
                self._frames.confirm()
            case stream.Request(line):
                # Also a checkpoint, so that requests start in the order that they came.
                await self._requests.acquire()
                # Not in our nursery: a change goes through even if the client leaves at once.
                self._runtime.nursery.start_soon(self._answer, line)
            case stream.Active():
                audience.activate(viewer)
            case stream.Show():
                audience.show(viewer, message)
            case stream.Watch(terminals):
                self._frames.watch(terminals)
            case stream.ScrollBy(terminal, rows):
                screen = self._pane(terminal).screen
                self._frames.hurry()
                screen.scroll_to(screen.offset + rows)
            case stream.HostReports():
                audience.host_reports(viewer, message)
            case stream.Control():
                audience.control(viewer, message)
            case stream.Hello():
                raise stream.BadStream("it said Hello twice")

    def _pane(self, terminal: str) -> PaneActor:
        if terminal not in self._runtime.panes:
            raise Refused("pane_not_found", "that pane has no process")
        return self._runtime.panes[terminal]

    async def _answer(self, line: bytes) -> None:
        try:
            reply = await answer(self._server, line, self)
            self._frames.hurry()
            with trio.CancelScope() as sending, self.until_hang_up(sending):
                await self.send(reply)
        finally:
            self._requests.release()

    # As the caller of a request

    async def send(self, lines: bytes) -> None:
        for line in lines.splitlines():
            await self._reply_room.acquire()
            self._replies.append(stream.Reply(line))
            self._viewer.wake.set()

    def until_hang_up(self, scope: trio.CancelScope) -> AbstractContextManager[None]:
        if self._gone:
            scope.cancel()
        return listening(self._on_hang_up, lambda: scope.cancel())

    # To the client

    async def _send_forever(self, nursery: trio.Nursery) -> None:
        viewer, store = self._viewer, self._runtime.store
        welcome, cursor = self._welcome()
        await send_all(self._socket, stream.pack(welcome))
        while viewer.goodbye is None:
            due = self._frames.due_at()
            if due is None:
                await viewer.wake.wait()
            else:
                with trio.move_on_at(due or -math.inf):
                    await viewer.wake.wait()
            while cursor.after < store.seq:
                await send_all(self._socket, b"".join(map(_pack_change, await cursor.next())))
            self._frames.find_screens()
            if not store.committed.workspaces and viewer.hello.role == "ui" and not self._opening:
                self._opening = True
                nursery.start_soon(self._open_workspace)
            await send_all(self._socket, self._take_messages() + self._frames.take())
        await send_all(self._socket, stream.pack(viewer.goodbye))
        nursery.cancel_scope.cancel()

    def _welcome(self) -> tuple[stream.Welcome, Cursor]:
        store, hello = self._runtime.store, self._viewer.hello
        seq, state = hello.after, None
        oldest = max(store.oldest, store.seq - MAX_CATCH_UP)
        if seq is None or hello.journal_id != store.journal_id or not oldest <= seq <= store.seq:
            seq, state = store.seq, stream.pack_state(store.committed)
        welcome = stream.Welcome(store.journal_id, seq, state, stdlib_socket.gethostname())
        return welcome, store.follow(seq)

    def _take_messages(self) -> bytes:
        viewer = self._viewer
        messages = [*viewer.news.values(), *viewer.flashes, *self._replies]
        for _ in self._replies:
            self._reply_room.release()
        for taken in (viewer.news, viewer.flashes, self._replies):
            taken.clear()
        return b"".join(map(stream.pack, messages))

    async def _open_workspace(self) -> None:
        refusal = await self._server.open_first_workspace(self._viewer.hello.cwd)
        if refusal is not None:
            self._viewer.flash(stream.Refusal(refusal.code, refusal.message))
        await trio.sleep(REOPEN_SECONDS if refusal is None else 5 * REOPEN_SECONDS)
        self._opening = False
        self._viewer.wake.set()


def _pack_change(change: Change) -> bytes:
    events = stream.pack_events(change.events)
    return stream.pack(stream.Changed(change.last_seq, change.ts, events, change.client))
