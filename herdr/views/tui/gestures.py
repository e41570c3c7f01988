"""Drags: of dividers, scrollbars, the sidebar's edges, tabs and workspaces."""

from collections.abc import Callable

from msgspec.structs import replace

from herdr.events.workspaces import Sidebar
from herdr.model import geometry, tree
from herdr.protocol.methods.layouts import LayoutSetSplitRatio, SidebarSet
from herdr.terminal.mouse import Mouse
from herdr.views.tui.ui import Gesture, Ui


class DividerDrag(Gesture):
    """Sends one ratio at a time, so that a fast drag does not queue a commit for every cell."""

    def __init__(self, ui: Ui, tab: str, divider: geometry.Divider) -> None:
        self._ui = ui
        self._tab = tab
        self._divider = divider
        self._grabbed_at = self._share(ui.pointer)
        self._wanted = self._sent = divider.split.ratio
        self._sending = False

    def move(self, mouse: Mouse) -> None:
        moved = self._share(mouse) - self._grabbed_at
        self._wanted = tree.clamp_ratio(self._divider.split.ratio + moved)
        if not self._sending:
            self._send()

    def _share(self, mouse: Mouse) -> float:
        rect = self._divider.rect
        across = self._divider.split.direction == "right"
        return mouse.col / rect.width if across else mouse.row / rect.height

    def _send(self, _answer: object = None) -> None:
        self._sending = self._wanted != self._sent
        if self._sending:
            self._sent = self._wanted
            params = LayoutSetSplitRatio(list(self._divider.path), self._sent, self._tab)
            self._ui.request(params, self._send, hold_input=False)


class ThumbDrag(Gesture):
    """Calls `scroll_to` with a share of the way down. A press beside the thumb brings it there."""

    def __init__(
        self, mouse: Mouse, track: range, thumb: range, scroll_to: Callable[[float], object]
    ) -> None:
        self._travel = max(len(track) - len(thumb), 1)
        self._scroll_to = scroll_to
        on_thumb = mouse.row - track.start in thumb
        self._origin = mouse.row - thumb.start if on_thumb else track.start + len(thumb) // 2
        if not on_thumb:
            self.move(mouse)

    def move(self, mouse: Mouse) -> None:
        self._scroll_to(min(max((mouse.row - self._origin) / self._travel, 0), 1))


class SidebarDrag(Gesture):
    """Shows the change at once, and saves it on release."""

    def __init__(self, ui: Ui, reshape: Callable[[Sidebar, Mouse], Sidebar]) -> None:
        self._ui = ui
        self._reshape = reshape

    def move(self, mouse: Mouse) -> None:
        self._ui.furniture.dragged = self._reshape(self._ui.state.sidebar, mouse)
        self._ui.refresh()

    def finish(self, mouse: Mouse) -> None:
        if dragged := self._ui.furniture.dragged:
            self._ui.request(SidebarSet(dragged), self._saved, otherwise=self._saved)

    def _saved(self, _answer: object) -> None:
        self._ui.furniture.dragged = None
        self._ui.refresh()


def drag_sidebar_edge(ui: Ui) -> None:
    options = ui.preferences.config.ui

    def reshape(sidebar: Sidebar, mouse: Mouse) -> Sidebar:
        width = min(max(mouse.col + 1, options.sidebar_min_width), options.sidebar_max_width)
        return replace(sidebar, width=width)

    if ui.double_click:
        ui.request(SidebarSet(replace(ui.state.sidebar, width=None)))
    else:
        ui.gesture = SidebarDrag(ui, reshape)


def drag_sidebar_rule(ui: Ui) -> None:
    def reshape(sidebar: Sidebar, mouse: Mouse) -> Sidebar:
        return replace(sidebar, section_split=tree.clamp_ratio(mouse.row / ui.size[1]))

    ui.gesture = SidebarDrag(ui, reshape)


class Carry(Gesture):
    """A click, unless the pointer goes on to another of its kind, which the widget reports."""

    def __init__(
        self,
        ui: Ui,
        kind: str,
        name: str,
        click: Callable[[], object],
        drop: Callable[[str], object],
    ) -> None:
        self.kind = kind
        self.name = self.over = name
        self._ui = ui
        self._click = click
        self._drop = drop

    def finish(self, mouse: Mouse) -> None:
        if self.over == self.name:
            self._click()
        else:
            self._drop(self.over)
        self._ui.refresh()


def carried_over(ui: Ui, kind: str, name: str) -> None:
    if isinstance(ui.gesture, Carry) and ui.gesture.kind == kind and ui.gesture.over != name:
        ui.gesture.over = name
        ui.refresh()


def is_drop_target(ui: Ui, name: str) -> bool:
    return isinstance(ui.gesture, Carry) and ui.gesture.over == name != ui.gesture.name
