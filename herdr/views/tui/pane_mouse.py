"""The mouse over a pane: whether it is the program's, and what it does when it is ours."""

from msgspec.structs import replace

from herdr.host import browser
from herdr.model import Pane, geometry
from herdr.protocol import stream
from herdr.protocol.methods.interface import PaneTokenResolve, TokenResult
from herdr.protocol.methods.scrollback import LinkActivatedResult, PaneLinkActivate, PaneScroll
from herdr.terminal.keys import CTRL
from herdr.terminal.mouse import Mouse
from herdr.views.tui import menus
from herdr.views.tui.copy_mode import CopyMode, copy_selection
from herdr.views.tui.gestures import DividerDrag, ThumbDrag
from herdr.views.tui.selection import Cell, Selection, cell_of
from herdr.views.tui.ui import Gesture, Stale, Toast, Ui
from herdr.views.tui.widgets.basics import contains
from herdr.views.tui.widgets.pane import PaneBox

_AUTOSCROLL_SECONDS = 0.04
_HIGHLIGHT_SECONDS = 0.5
_WHEEL = {"wheel_up": 1, "wheel_down": -1}


def on_pane_mouse(box: PaneBox) -> None:
    ui, mouse, pane = box.ui, box.ui.pointer, box.pane
    in_text = contains(box.text_rect, mouse.col, mouse.row)
    tracking = box.screen.frame.mouse_tracking if in_text else 0
    if mouse.is_wheel:
        _wheel(box, mouse)
    elif mouse.action == "move" and tracking == 1003 and box.focused:
        _forward(box, mouse)
    elif mouse.action != "press":
        return
    elif pane and ui.preferences.config.ui.mouse_capture:
        _press(box, pane, mouse, in_text, bool(tracking))
    elif tracking:
        ui.gesture = _Forwarding(box, mouse)


def _press(box: PaneBox, pane: Pane, mouse: Mouse, in_text: bool, tracked: bool) -> None:
    ui = box.ui
    modifier = ui.preferences.config.ui.right_click_passthrough
    passes_through = bool(modifier) and mouse.modifiers == modifier
    if mouse.button == "right" and not (
        tracked and (passes_through or pane.right_click != "herdr")
    ):
        menus.for_pane(ui, pane)
        return
    if mouse.button == "left" and (divider := _divider_at(box, mouse)):
        ui.gesture = DividerDrag(ui, pane.tab, divider)
        return
    if not box.focused:
        ui.focus(pane.id)
    if mouse.button == "left" and mouse.modifiers == CTRL and in_text:
        _follow_link(box, pane, mouse)
    elif tracked:
        ui.gesture = _Forwarding(box, mouse, modifier if mouse.button == "right" else 0)
    elif mouse.button != "left":
        return
    elif in_text and ui.double_click:
        _select_token(box, pane, mouse)
    elif in_text:
        ui.gesture = _Selecting(box, pane, mouse)
    elif contains(box.frame.inside, mouse.col, mouse.row) and box.thumb:
        _drag_thumb(box, pane, mouse)


def _wheel(box: PaneBox, mouse: Mouse) -> None:
    ui = box.ui
    if isinstance(ui.mode, CopyMode) and box.focused:
        ui.mode.scroll(_wheel_rows(ui, mouse))
    else:
        _forward(box, mouse)


def _wheel_rows(ui: Ui, mouse: Mouse) -> int:
    return _WHEEL.get(mouse.button, 0) * ui.preferences.config.ui.mouse_scroll_lines


def _within(box: PaneBox, mouse: Mouse) -> Mouse:
    """The event as the pane sees it: from its own corner, and never outside it."""
    rect = box.text_rect
    col = max(min(mouse.col - rect.x, rect.width - 1), 0)
    return replace(mouse, col=col, row=max(min(mouse.row - rect.y, rect.height - 1), 0))


def _cell_under(box: PaneBox, mouse: Mouse) -> Cell:
    inside = _within(box, mouse)
    return Cell(box.screen.top_row + inside.row, inside.col)


def _forward(box: PaneBox, mouse: Mouse) -> None:
    box.ui.link.send(stream.Input(box.terminal, _within(box, mouse)))


def _divider_at(box: PaneBox, mouse: Mouse) -> geometry.Divider | None:
    tab = box.ui.shown_tab
    if not tab or tab.zoomed or contains(box.frame.inside, mouse.col, mouse.row):
        return None
    for divider in reversed(geometry.dividers(tab)):
        _, second = geometry.halves(divider.split, divider.rect)
        across = divider.split.direction == "right"
        beyond = mouse.col - second.x if across else mouse.row - second.y
        if beyond in (-1, 0) and contains(divider.rect, mouse.col, mouse.row):
            return divider
    return None


def _drag_thumb(box: PaneBox, pane: Pane, mouse: Mouse) -> None:
    def scroll_to(share: float) -> None:
        offset = round(box.screen.frame.max_offset * (1 - share))
        box.ui.request(PaneScroll(pane.id, offset), hold_input=False)

    inside = box.frame.inside
    track = range(inside.y, inside.y + inside.height)
    box.ui.gesture = ThumbDrag(mouse, track, box.thumb, scroll_to)


def _follow_link(box: PaneBox, pane: Pane, mouse: Mouse) -> None:
    ui, inside = box.ui, _within(box, mouse)

    def activated(link: LinkActivatedResult) -> None:
        if link.url and not link.handled:
            ui.spawn(open_or_copy, link.url)
        elif not link.handled and box.screen.frame.mouse_tracking:
            _forward(box, mouse)
            _forward(box, replace(mouse, action="release"))

    async def open_or_copy(url: str) -> None:
        if not await browser.open_link(url):
            ui.copy(url)
            ui.announce(Toast("info", "copied a link that no browser here opens", url))

    ui.request(PaneLinkActivate(pane.id, inside.row, inside.col), activated)


def _select_token(box: PaneBox, pane: Pane, mouse: Mouse) -> None:
    def found(token: TokenResult) -> None:
        if token.span:
            start, end = (cell_of(each, box.screen) for each in (token.span.start, token.span.end))
            box.ui.selection = Selection(pane.id, pane.terminal, start, end)
            _selected(box.ui)

    box.ui.request(PaneTokenResolve(pane.id, _cell_under(box, mouse).on_wire(box.screen)), found)


def _selected(ui: Ui) -> None:
    def fade() -> None:
        if ui.selection is selection:
            ui.selection = None
            ui.refresh(Stale.CANVAS)

    selection = ui.selection
    ui.refresh(Stale.CANVAS)
    if ui.preferences.config.ui.copy_on_select:
        copy_selection(ui)
        ui.after("selection", _HIGHLIGHT_SECONDS, fade)


class _Forwarding(Gesture):
    """A program that got the press gets the drag and the release too, wherever they happen."""

    def __init__(self, box: PaneBox, mouse: Mouse, hidden_modifiers: int = 0) -> None:
        self._box = box
        self._hidden = hidden_modifiers
        self.move(mouse)

    def move(self, mouse: Mouse) -> None:
        _forward(self._box, replace(mouse, modifiers=mouse.modifiers & ~self._hidden))

    finish = move


class _Selecting(Gesture):
    def __init__(self, box: PaneBox, pane: Pane, mouse: Mouse) -> None:
        self._box = box
        self._ui = box.ui
        self._mouse = mouse
        start = _cell_under(box, mouse)
        self._selection = Selection(pane.id, pane.terminal, start, start)

    def move(self, mouse: Mouse) -> None:
        self._mouse = mouse
        if mouse.is_wheel:
            self._ui.scroll(self._box.terminal, _wheel_rows(self._ui, mouse))
        self._ui.selection = self._selection
        self.scrolled()
        self._autoscroll()

    def scrolled(self) -> None:
        self._selection.cursor = _cell_under(self._box, self._mouse)
        self._ui.refresh(Stale.CANVAS)

    def finish(self, mouse: Mouse) -> None:
        if self._ui.selection is self._selection:
            _selected(self._ui)

    def _autoscroll(self) -> None:
        rect, row = self._box.text_rect, self._mouse.row
        # A pane may end with the screen, where the pointer cannot go beyond it.
        top, bottom = max(rect.y, 1), min(rect.y + rect.height - 1, self._ui.size[1] - 2)
        rows = max(top - row, 0) or min(bottom - row, 0)
        changed_row = self._selection.cursor.row != self._selection.anchor.row
        if self._ui.gesture is self and rows and (changed_row or not contains(rect, rect.x, row)):
            self._ui.scroll(self._box.terminal, rows)
            self._ui.after("autoscroll", _AUTOSCROLL_SECONDS, self._autoscroll)
