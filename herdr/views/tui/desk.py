"""The whole screen as one widget tree, built from the state."""

from typing import NamedTuple

import urwid
from msgspec.structs import replace

from herdr.events.tabs import Chrome, Rect, Stage
from herdr.model import Tab
from herdr.views.tui import ink
from herdr.views.tui.ui import Ui
from herdr.views.tui.widgets import tiling
from herdr.views.tui.widgets.basics import Float, Floats, Stacked, Strip
from herdr.views.tui.widgets.header import HEADER_ROWS, header
from herdr.views.tui.widgets.notices import notices
from herdr.views.tui.widgets.pane import PaneBox
from herdr.views.tui.widgets.sidebar import sidebar, sidebar_width
from herdr.views.tui.widgets.tab_bar import tab_bar


class Base(NamedTuple):
    """The sidebar, the tabs and the panes: all that does not float."""

    widget: urwid.Widget
    boxes: list[PaneBox]


class Desk(NamedTuple):
    root: Floats
    boxes: list[PaneBox]
    """The panes on show, then the popup."""


def pane_area(ui: Ui) -> Rect:
    (cols, rows), options, here = ui.size, ui.preferences.config.ui, ui.view.here
    if ui.narrow:
        top = HEADER_ROWS if rows > HEADER_ROWS else 0
        return Rect(0, top, cols, rows - top)
    left = sidebar_width(ui)
    lone_tab = not here or len(here.workspace.tabs) == 1
    bar = rows > 1 and not (lone_tab and options.hide_tab_bar_when_single_tab)
    return Rect(left, int(bar and options.tab_bar_position == "top"), cols - left, rows - bar)


def shown_tab(ui: Ui) -> Tab | None:
    """Our tab at our size, whichever client's size its terminals have."""
    options, here = ui.preferences.config.ui, ui.view.here
    chrome = Chrome(
        options.pane_borders, options.pane_outer_borders, options.pane_gaps, options.pane_scrollbars
    )
    stage = Stage(pane_area(ui), chrome)
    return replace(here.tab, stage=stage, focused=here.pane.id) if here else None


def build_base(ui: Ui) -> Base:
    (_, rows), area, here = ui.size, pane_area(ui), ui.view.here
    widget: urwid.Widget = Stacked([Strip([(ink.FAINT, " no workspace is open")])])
    boxes: list[PaneBox] = []
    if here and ui.shown_tab:
        widget, boxes = tiling.tile(ui, ui.shown_tab)
        if area.height < rows:
            bar = header(ui, here) if ui.narrow else Stacked([tab_bar(ui, here, area.width)])
            parts = [(rows - area.height, bar), (area.height, widget)]
            widget = urwid.Pile(parts if area.y else parts[::-1])
    if area.x:
        widget = urwid.Columns([(area.x, sidebar(ui, area.x, rows)), (area.width, widget)])
    return Base(widget, boxes)


def build(ui: Ui, base: Base) -> Desk:
    (cols, rows), area = ui.size, pane_area(ui)
    widget, boxes, floats = base.widget, list(base.boxes), []
    if popup := tiling.popup_box(ui, area):
        boxes.append(popup)
        floats.append(Float(popup.frame.rect, popup))
    floats += notices(ui, area, Rect(area.x, rows - 1, area.width, 1))
    if ui.dialog:
        ui.dialog.sync()
        floats.append(Float(ui.dialog.place(Rect(0, 0, cols, rows)), ui.dialog))
        if ui.dialog.dims_backdrop:
            widget = urwid.AttrMap(widget, ink.Ink(dim=True))
    return Desk(Floats(widget, floats), boxes)
