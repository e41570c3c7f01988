"""One pane on the whole terminal, with no chrome."""

import trio

from herdr.config.keymap import Binding
from herdr.events.tabs import Rect
from herdr.host import clipboard
from herdr.protocol import stream
from herdr.terminal import decoder
from herdr.terminal.keys import Key, Paste
from herdr.terminal.mouse import Mouse
from herdr.views.link import Connect, Disconnected, Link, OnSilence
from herdr.views.tui import spans
from herdr.views.tui.host_reports import HostReports
from herdr.views.tui.lifetime import run_on_terminal, watch_signals
from herdr.views.tui.live import Screen
from herdr.views.tui.painter import Painter
from herdr.views.tui.preferences import Preferences
from herdr.views.tui.tty import Tty, has_truecolour
from herdr.views.tui.widgets.basics import SpansCanvas


def attach_terminal(
    connect: Connect, terminal_id: str, takeover: bool = False, on_silence: OnSilence | None = None
) -> int:
    """Own a terminal until the user detaches or it ends. Returns the exit code."""
    link = Link(connect, "observer", on_silence=on_silence)
    return run_on_terminal(_Attachment(link, terminal_id, takeover).run)


class _Attachment:
    def __init__(self, link: Link, terminal: str, takeover: bool) -> None:
        self._terminal = terminal
        self._takeover = takeover
        self._link = link
        self._tty = Tty()
        self._copier = clipboard.Copier(self._tty.write)
        self._preferences = Preferences(None)
        self._painter = Painter(self._tty.write, self._preferences.theme(), has_truecolour())
        self._screen = Screen()
        self._changed = trio.Event()
        self._painted_size: tuple[int, int] | None = None
        self._owes_drawn = False
        self._seen = False

    async def run(self) -> None:
        async with trio.open_nursery() as self._nursery:
            await self._nursery.start(watch_signals, self._resized)
            self._resized()
            self._link.declare(stream.Watch((self._terminal,)))
            self._nursery.start_soon(self._link.run, self._take)
            await self._changed.wait()
            with self._tty.taken_over():
                self._nursery.start_soon(self._read_input)
                while True:
                    self._changed = trio.Event()
                    self._draw()
                    await self._changed.wait()

    def _resized(self) -> None:
        self._link.declare(stream.Control(self._terminal, *self._tty.size, self._takeover))
        self._painter.forget()
        self._painted_size = None
        if self._screen.frame.rows:
            self._changed.set()

    def _take(self, message: stream.ServerMessage) -> None:
        match message:
            case stream.Frames():
                for frame in message.frames:
                    self._screen.update(frame)
                self._owes_drawn |= message.wants_drawn
                self._changed.set()
            case stream.Welcome() | stream.Changed():
                if self._terminal in self._link.state.terminals:
                    self._seen = True
                elif self._seen:
                    raise Disconnected("the pane has closed", "closed")
                else:
                    raise Disconnected(f"terminal {self._terminal} not found")
            case stream.Settings():
                self._preferences.load(message)
            case stream.Refusal() if not self._screen.frame.rows:
                raise Disconnected(message.message)
            case stream.Bell(terminal=self._terminal):
                self._tty.write("\a")
            case stream.Copy():
                self._nursery.start_soon(self._copier.copy, message.text)

    def _draw(self) -> None:
        screen, (cols, rows) = self._screen, self._tty.size
        rect = Rect(0, 0, cols, rows)
        cursor = screen.cursor_in(rect)
        patchable = self._painted_size == (cols, rows) and screen.fits(rect)
        if not (patchable and self._painter.patch(screen.patches(rect), cursor)):
            lines = [spans.cut(screen.lines.get(y, ()), 0, cols) for y in range(rows)]
            self._painter.paint(SpansCanvas(lines, cols), cursor)
            self._painted_size = (cols, rows)
        screen.unpainted.clear()
        wanted = screen.frame.mouse_tracking
        self._tty.track_mouse(wanted, self._preferences.config.ui.mouse_capture)
        if self._owes_drawn:
            self._owes_drawn = False
            self._link.send(stream.Drawn())

    async def _read_input(self) -> None:
        reports = HostReports(self._link, self._tty)
        prefix: Key | None = None
        while True:
            for event in await self._tty.events():
                if isinstance(event, Key) and self._detaches(event, prefix):
                    await self._link.flush()
                    self._nursery.cancel_scope.cancel()
                    return
                if isinstance(event, Key):
                    prefix = self._key(event, prefix)
                elif isinstance(event, Mouse | Paste):
                    self._send(event)
                elif isinstance(event, decoder.OversizedPaste):
                    self._tty.write("\a")
                else:
                    reports.take(event)

    def _detaches(self, key: Key, prefix: Key | None) -> bool:
        keymap = self._preferences.keymap
        binding = keymap.prefixed(key) if prefix else keymap.direct(key)
        return binding == Binding("detach") or (prefix is not None and key.typed == "q")

    def _key(self, key: Key, prefix: Key | None) -> Key | None:
        """Gives the prefix that is waiting for its second key."""
        keymap = self._preferences.keymap
        if prefix and (key.kind != "press" or key.is_modifier):
            return prefix
        if prefix:
            self._send(prefix)
            if not keymap.is_prefix(key):
                self._send(key)
        elif keymap.is_prefix(key):
            return key
        elif rows := self._screen.rows_paged_by(key):
            self._link.send(stream.ScrollBy(self._terminal, rows))
        else:
            self._send(key)
        return None

    def _send(self, event: Key | Mouse | Paste) -> None:
        self._link.send(stream.Input(self._terminal, event))
