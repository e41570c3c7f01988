"""A tab's panes as nested columns and piles, and the popup that may float over them."""

import urwid

from herdr.events.tabs import Node, Rect
from herdr.model import Pane, Tab, geometry
from herdr.model.temporary import popup_rect
from herdr.views.tui import roster
from herdr.views.tui.pane_mouse import on_pane_mouse
from herdr.views.tui.ui import Ui
from herdr.views.tui.widgets.basics import anchored
from herdr.views.tui.widgets.borders import border_cells
from herdr.views.tui.widgets.pane import PaneBox


def tile(ui: Ui, tab: Tab) -> tuple[urwid.Widget, list[PaneBox]]:
    frames = geometry.frames(tab)
    borders = border_cells(tuple(frames.values()), frames[tab.focused])
    boxes = {}
    for name, frame in frames.items():
        pane = ui.state.panes[name]
        focused = name == tab.focused and not ui.state.popup
        boxes[name] = PaneBox(
            ui, pane.terminal, pane, frame, borders, _title(ui, pane), focused, on_pane_mouse
        )
    root = tab.focused if tab.zoomed else tab.layout
    return _nest(root, tab.stage.area, boxes), list(boxes.values())


def popup_box(ui: Ui, area: Rect) -> PaneBox | None:
    if not (popup := ui.state.popup):
        return None
    wanted = popup_rect(ui.state)
    rect = anchored(area, wanted.width, wanted.height)
    inside = Rect(rect.x + 1, rect.y + 1, max(rect.width - 2, 0), max(rect.height - 2, 0))
    frame = geometry.Frame(rect, geometry.Edges(True, True, True, True), inside)
    borders = border_cells((frame,), frame)
    return PaneBox(ui, popup.terminal, None, frame, borders, popup.title or "", True, on_pane_mouse)


def _nest(node: Node, rect: Rect, boxes: dict[str, PaneBox]) -> urwid.Widget:
    if isinstance(node, str):
        return boxes[node]
    across = node.direction == "right"
    parts = [
        (extent, _nest(child, half, boxes))
        for child, half in zip((node.first, node.second), geometry.halves(node, rect), strict=True)
        if (extent := half.width if across else half.height)
    ]
    return urwid.Columns(parts) if across else urwid.Pile(parts)


def _title(ui: Ui, pane: Pane) -> str:
    shows_agent = ui.preferences.config.ui.show_agent_labels_on_pane_borders
    return roster.pane_label(pane) or (roster.agent_name(pane) * shows_agent)
