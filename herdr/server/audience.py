"""The attached clients, and which of them the session follows."""

import contextlib
from collections import deque

import trio
from msgspec.structs import replace

from herdr.actors.bulletin import Key
from herdr.actors.flag import Flag
from herdr.actors.runtime import Runtime
from herdr.actors.session import SessionActor
from herdr.model import Change, Refused
from herdr.model.arranging import StageTab
from herdr.model.change import cause_of
from herdr.model.focus import FocusPane
from herdr.protocol import stream
from herdr.terminal.decoder import HostCellSize, HostColour, HostScheme
from herdr.terminal.keys import Focus, encode_focus
from herdr.terminal.notices import Host

# Bells and toasts that a client which has stopped reading may have waiting.
MAX_FLASHES = 32
# After a restart, the foreground client has this long to come back before another stands in.
RETURN_SECONDS = 5


class Viewer:
    """One client of the view stream, and what is waiting to be sent to it."""

    def __init__(self, hello: stream.Hello) -> None:
        self.hello = hello
        self.cause = cause_of("view", hello.client)
        self.shown: stream.Show | None = None
        self.host = Host()
        self.host_focused = True
        self.owned: str | None = None
        self.news: dict[Key, stream.Message] = {}
        self.flashes: deque[stream.Message] = deque(maxlen=MAX_FLASHES)
        self.goodbye: stream.Goodbye | None = None
        self.wake = Flag(raised=True)
        self.left = trio.Event()

    def tell(self, key: Key, message: stream.Message) -> None:
        """Only the newest message under a key is sent."""
        self.news[key] = message
        self.wake.set()

    def flash(self, message: stream.Message) -> None:
        self.flashes.append(message)
        self.wake.set()

    def dismiss(self, goodbye: stream.Goodbye) -> None:
        self.goodbye = goodbye
        self.wake.set()


class Audience:
    """The foreground client is the last UI to attach, resize, type, click or gain focus."""

    def __init__(self, runtime: Runtime, session: SessionActor) -> None:
        self.viewers: list[Viewer] = []
        self.foreground: Viewer | None = None
        self.notified_at: float | None = None
        self._runtime = runtime
        self._session = session
        self._by_activity: list[Viewer] = []
        self._focused_terminal: str | None = None
        runtime.bulletin.flash_readers.add(self._flash)
        runtime.store.listen(self._on_change)

    def join(self, viewer: Viewer) -> None:
        self.viewers.append(viewer)
        viewer.news.update(self._runtime.bulletin.standing)
        self._runtime.bulletin.readers.add(viewer.tell)

    def leave(self, viewer: Viewer) -> None:
        self.viewers.remove(viewer)
        self._runtime.bulletin.readers.remove(viewer.tell)
        self._disown(viewer)
        if viewer in self._by_activity:
            self._by_activity.remove(viewer)
        if viewer is self.foreground:
            self._follow(self._by_activity[-1] if self._by_activity else None)
        viewer.left.set()

    async def dismiss(self, goodbye: stream.Goodbye) -> None:
        for viewer in self.viewers:
            viewer.dismiss(goodbye)
        while self.viewers:
            await self.viewers[0].left.wait()

    def show(self, viewer: Viewer, shown: stream.Show) -> None:
        before, viewer.shown = viewer.shown, shown
        if viewer is self.foreground:
            self._stage(viewer)
        elif before is None and viewer.hello.background:
            self._by_activity.insert(0, viewer)
            self._runtime.nursery.start_soon(self._fill_vacancy)
        elif before is None or before.window != shown.window:
            self.activate(viewer)
        elif before.stage != shown.stage and shown.tab != self._runtime.store.newest.focused_tab:
            self._fit_tab(viewer, shown)

    async def _fill_vacancy(self) -> None:
        await trio.sleep(RETURN_SECONDS)
        if self.foreground is None and self._by_activity:
            self._follow(self._by_activity[-1])

    def activate(self, viewer: Viewer) -> None:
        previous = self.foreground
        if viewer is previous or viewer.hello.role != "ui" or viewer.shown is None:
            return
        if viewer in self._by_activity:
            self._by_activity.remove(viewer)
        self._by_activity.append(viewer)
        if previous is not None:
            previous.tell((stream.Foreground, None), stream.Foreground(False))
        self._follow(viewer)

    def host_reports(self, viewer: Viewer, reports: stream.HostReports) -> None:
        gained = False
        for report in reports.reports:
            if isinstance(report, Focus):
                # Every message repeats the earlier reports.
                gained = report.gained and not viewer.host_focused
                viewer.host_focused = report.gained
            else:
                viewer.host = _with_report(viewer.host, report)
        if viewer is not self.foreground:
            if gained:
                self.activate(viewer)
        elif gained:
            self._follow(viewer)
        else:
            self._adopt_host(viewer)

    def control(self, viewer: Viewer, wanted: stream.Control) -> None:
        actor = self._runtime.panes.get(wanted.terminal)
        if actor is None:
            raise Refused("pane_not_found", f"terminal {wanted.terminal} not found")
        for other in self.viewers:
            if other is not viewer and other.owned == wanted.terminal:
                if not wanted.takeover:
                    message = "another client is attached to that terminal; use --takeover"
                    viewer.dismiss(stream.Goodbye("terminal_owned", message))
                    return
                other.owned = None
                other.dismiss(stream.Goodbye("taken_over", "another client took the terminal over"))
        if viewer.owned != wanted.terminal:
            self._disown(viewer)
        viewer.owned = wanted.terminal
        actor.screen.set_owners_size((wanted.cols, wanted.rows))

    def _disown(self, viewer: Viewer) -> None:
        if actor := self._runtime.panes.get(viewer.owned or ""):
            actor.screen.set_owners_size(None)
        viewer.owned = None

    def _follow(self, viewer: Viewer | None) -> None:
        """Make the session's focus, sizes and colours the foreground client's."""
        self.foreground = viewer
        if viewer is None or viewer.shown is None:
            self._runtime.client_stage, self._runtime.host_focused = None, True
            self._report_focus()
            return
        viewer.tell((stream.Foreground, None), stream.Foreground(True))
        self._runtime.observe(FocusPane(viewer.shown.pane), viewer.cause)
        self._stage(viewer)
        self._adopt_host(viewer)
        self._session.stir_workspaces()

    def _stage(self, viewer: Viewer) -> None:
        assert viewer.shown is not None
        self._runtime.client_stage = viewer.shown.stage
        self._fit_tab(viewer, viewer.shown)

    def _fit_tab(self, viewer: Viewer, shown: stream.Show) -> None:
        self._runtime.observe(StageTab(shown.tab, shown.stage), viewer.cause)

    def _adopt_host(self, viewer: Viewer) -> None:
        self._runtime.host_focused = viewer.host_focused
        if self._runtime.host != viewer.host:
            self._runtime.host = viewer.host
            for pane in self._runtime.panes.values():
                pane.set_host(viewer.host)
        self._report_focus()

    def _report_focus(self) -> None:
        """Tell programs that ask when they gain and lose the keyboard."""
        state = self._runtime.store.committed
        pane = state.focused_pane if self._runtime.host_focused else None
        terminal = None if pane is None else state.panes[pane].terminal
        if terminal != self._focused_terminal:
            for each, gained in ((self._focused_terminal, False), (terminal, True)):
                if actor := self._runtime.panes.get(each or ""):
                    with contextlib.suppress(Refused):
                        actor.input.put(encode_focus(gained, actor.screen.terminal.modes))
            self._focused_terminal = terminal

    def _flash(self, message: stream.Message) -> None:
        """A terminal's owner is where its user is looking, if no UI is."""
        viewer = self.foreground or next((each for each in self.viewers if each.owned), None)
        if viewer is not None:
            viewer.flash(message)

    def _on_change(self, change: Change) -> None:
        self._report_focus()
        for viewer in self.viewers:
            viewer.wake.set()


def _with_report(host: Host, report: HostColour | HostScheme | HostCellSize) -> Host:
    match report:
        case HostColour(int(index), rgb):
            return replace(host, palette={**host.palette, index % 256: rgb})
        case HostColour("foreground", rgb):
            return replace(host, foreground=rgb)
        case HostColour(_, (red, green, blue) as rgb):
            return replace(
                host, background=rgb, dark=299 * red + 587 * green + 114 * blue < 128_000
            )
        case HostScheme(dark):
            return replace(host, dark=dark)
        case _:
            return replace(host, cell_size=(max(report.width, 1), max(report.height, 1)))
