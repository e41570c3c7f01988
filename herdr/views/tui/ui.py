"""What every widget, mode and dialog shares: the session, the settings and what is on top."""

import math
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial
from typing import Any, Literal, NamedTuple

import trio

from herdr.config.keymap import Binding
from herdr.events.workspaces import Sidebar
from herdr.host import clipboard
from herdr.model import Refused, Session, Tab
from herdr.protocol import stream
from herdr.protocol.methods.panes import PaneFocus
from herdr.protocol.registry import Params, Result
from herdr.terminal.keys import Key
from herdr.terminal.mouse import Mouse
from herdr.views.link import Link
from herdr.views.tui.live import Live
from herdr.views.tui.preferences import Preferences
from herdr.views.tui.selection import Mark, Selection
from herdr.views.tui.spans import Spans
from herdr.views.tui.tty import Tty
from herdr.views.tui.viewpoint import Place, Viewpoint
lazy from herdr.views.tui.dialogs.base import Dialog

# Keys wait this long for an earlier key's effect, so that typing after a split goes to the split.
# It outlasts a busy machine and the replacement of a hung server.
_HOLD_SECONDS = 8
_COPY_NOTICE_SECONDS = 2
_TOAST_SECONDS = {"blocked": 8, "error": 8, "done": 5, "info": 3}


class Stale(IntEnum):
    """How much has to be drawn again. Each takes in those before it."""

    NOTHING = 0
    LINES = 1  # of panes, which go straight to the terminal
    CANVAS = 2  # widgets that invalidated themselves render again
    FLOATS = 3  # the dialog, the mode bar and the notices are rebuilt
    WIDGETS = 4
    SCREEN = 5  # the terminal's size and content are unknown


class Mode:
    """Takes the keys that would go to the pane, and says which they are in the mode bar."""

    badge = ""
    yields_to_prefix = False
    shows_in_sidebar = False

    def __init__(self, ui: Ui) -> None:
        self.ui = ui

    def key(self, key: Key, here: Place) -> None:
        raise NotImplementedError

    def hints(self) -> Spans:
        raise NotImplementedError

    def status(self) -> Spans:
        return ()

    def paste(self, text: str) -> None:
        pass

    def framed(self, terminal: str) -> None:
        """A new frame of this terminal has come."""

    def marks(self, terminal: str) -> Iterable[Mark]:
        return ()

    def cursor_row(self, terminal: str) -> int | None:
        """Where in that terminal's view the mode has a cursor of its own."""
        return None


class Gesture:
    """Has the mouse from a press until its release."""

    def move(self, mouse: Mouse) -> None:
        pass

    def finish(self, mouse: Mouse) -> None:
        pass

    def scrolled(self) -> None:
        """The text under the pointer may have moved."""


class Toast(NamedTuple):
    kind: Literal["blocked", "done", "info", "error"]
    title: str
    body: str = ""
    pane: str | None = None
    position: str | None = None


@dataclass
class Furniture:
    """How this client has the sidebar and the tab bar just now."""

    collapsed: bool = False
    dragged: Sidebar | None = None
    # By list: the first row on show, and the entry that was last brought into view.
    scrolls: dict[str, int] = field(default_factory=dict)
    revealed: dict[str, object] = field(default_factory=dict)


class Ui:
    def __init__(
        self,
        link: Link,
        tty: Tty,
        preferences: Preferences,
        nursery: trio.Nursery,
        perform: Callable[[Ui, Binding], object],
    ) -> None:
        self.perform = partial(perform, self)
        self.link = link
        self.tty = tty
        self._copier = clipboard.Copier(tty.write)
        self.preferences = preferences
        self.live = Live()
        self.view = Viewpoint(link.client)
        self.furniture = Furniture()
        self.size = tty.size
        self.shown_tab: Tab | None = None  # as this client lays it out
        self.host_focused = True

        self.mode: Mode | None = None
        self.dialog: Dialog | None = None
        self.gesture: Gesture | None = None
        self.selection: Selection | None = None
        self.pointer = Mouse("move", "none", 0, 0)
        self.double_click = False
        self.toast: Toast | None = None
        self.copy_notice: str | None = None
        self.notified_pane: str | None = None

        self.stale = Stale.SCREEN
        self.stale_at = math.inf
        self.needs_drawing = trio.Event()
        self._nursery = nursery
        self._awaited: set[trio.Event] = set()
        self._timers: dict[str, trio.CancelScope] = {}

    @property
    def state(self) -> Session:
        return self.link.state

    @property
    def narrow(self) -> bool:
        return self.size[0] <= self.preferences.config.ui.mobile_width_threshold

    def refresh(self, what: Stale = Stale.WIDGETS) -> None:
        self.stale = max(self.stale, what)
        self.needs_drawing.set()

    def refresh_in(self, seconds: float) -> None:
        """For a widget that is being built and shows the time."""
        self.stale_at = min(self.stale_at, trio.current_time() + seconds)

    def run(self, action: str) -> None:
        """Do what the action's key does."""
        self.perform(Binding(action))

    def enter(self, mode: Mode | None) -> None:
        in_sidebar = any(each and each.shows_in_sidebar for each in (self.mode, mode))
        self.mode = mode
        self.refresh(Stale.WIDGETS if in_sidebar else Stale.FLOATS)

    def show(self, dialog: Dialog | None) -> None:
        self.dialog = dialog
        self.refresh(Stale.FLOATS)

    def quit(self) -> None:
        self.hold_input()  # what is typed from now on is not for us
        self.spawn(self._leave)

    async def _leave(self) -> None:
        await self.link.flush()
        self._nursery.cancel_scope.cancel()

    def spawn(self, task: Callable[..., Awaitable[object]], *arguments: object) -> None:
        self._nursery.start_soon(task, *arguments)

    def after(self, name: str, seconds: float, then: Callable[[], object]) -> None:
        """Call `then` later, in place of whatever was waiting under this name."""

        async def wait() -> None:
            with scope:
                await trio.sleep(seconds)
                del self._timers[name]
                then()

        if name in self._timers:
            self._timers[name].cancel()
        scope = self._timers[name] = trio.CancelScope()
        self.spawn(wait)

    def request[R: Result](
        self,
        params: Params[R],
        then: Callable[[R], object] | None = None,
        otherwise: Callable[[Refused], object] | None = None,
        hold_input: bool = True,
    ) -> None:
        """Call a method. A refusal becomes a toast, unless `otherwise` takes it."""

        def on_answer(answer: Any) -> None:
            if release:
                release()
            if isinstance(answer, Refused):
                (otherwise or self.complain)(answer)
            elif then:
                then(answer)

        release = self.hold_input() if hold_input else None
        self.link.request(params, on_answer)

    def hold_input(self) -> Callable[[], None]:
        """Later input waits until the function that this returns is called."""

        def release() -> None:
            released.set()
            self._awaited.discard(released)

        released = trio.Event()
        self._awaited.add(released)
        return release

    async def settled(self) -> None:
        """Wait until earlier input has had its effect. No checkpoint if it has."""
        while self._awaited:
            with trio.move_on_after(_HOLD_SECONDS) as patience:
                await next(iter(self._awaited)).wait()
            if patience.cancelled_caught:
                self._awaited.clear()

    def focus(self, pane: str) -> None:
        """Go there at once; the journal follows."""
        if pane in self.state.panes:
            self.view.go(self.state, pane)
            self.view.unconfirmed.append(pane)
            self.link.request(PaneFocus(pane), lambda _: self.view.unconfirmed.remove(pane))
            self.refresh()

    def scroll(self, terminal: str, rows: int) -> None:
        self.link.send(stream.ScrollBy(terminal, rows))

    def announce(self, toast: Toast | None) -> None:
        self.toast = toast
        if toast:
            self.after("toast", _TOAST_SECONDS[toast.kind], lambda: self.announce(None))
        self.refresh(Stale.FLOATS)

    def complain(self, refusal: Refused) -> None:
        self.announce(Toast("error", refusal.code.replace("_", " "), refusal.message))

    def copy(self, text: str) -> None:
        async def hand_over() -> None:
            await self._copier.copy(text)
            if self.preferences.config.ui.toast.clipboard.enabled:
                notice("copied to clipboard")
                self.after("copied", _COPY_NOTICE_SECONDS, lambda: notice(None))

        def notice(words: str | None) -> None:
            self.copy_notice = words
            self.refresh(Stale.FLOATS)

        if text:
            self.spawn(hand_over)
