"""The row of tabs, with the user's status entries at its right end."""

import re
import time
from functools import partial

from herdr.config.status import StatusEntry
from herdr.model import Tab
from herdr.views.tui import commands, gestures, ink, menus, roster, spans
from herdr.views.tui.spans import Span
from herdr.views.tui.ui import Ui
from herdr.views.tui.viewpoint import Place
from herdr.views.tui.widgets.basics import Handlers, SideBySide, Strip

_BAR = ink.Ink(bg="panel_bg")
_LONGEST_LABEL = 32
_BUTTON_WIDTH = 3
_SHOWS_SECONDS = re.compile(r"%[-_0^]?[STXcr]")


def tab_bar(ui: Ui, here: Place, cols: int) -> Strip:
    wheel = {
        "wheel_up": partial(ui.run, "previous_tab"),
        "wheel_down": partial(ui.run, "next_tab"),
    }

    def button(label: str, on: Handlers) -> Strip:
        return Strip([(ink.HEADING, label)], background=_BAR, on={**wheel, **on})

    longest = max(min(_LONGEST_LABEL, cols - 3 * _BUTTON_WIDTH - 6), 1)
    tabs = [_tab(ui, tab, here, longest, wheel) for tab in ui.state.tabs_in(here.workspace)]
    new = button(" + ", {"press": partial(ui.run, "new_tab")})
    spare = cols - sum(tab.width for tab in tabs) - new.width
    if spare >= 0:
        status = spans.shortened(_status(ui, here), spare)
        return SideBySide(*tabs, new, Strip((), status, _BAR, wheel), stretch=-1)

    shown = _window(ui, here, [tab.width for tab in tabs], cols - 3 * _BUTTON_WIDTH)
    earlier = button("<… " if shown.start else "<  ", {"press": partial(_scroll, ui, -1)})
    later = button(" …>" if shown.stop < len(tabs) else "  >", {"press": partial(_scroll, ui, 1)})
    rest = Strip(background=_BAR, on=wheel)
    return SideBySide(earlier, *tabs[shown.start : shown.stop], rest, later, new, stretch=-3)


def _tab(ui: Ui, tab: Tab, here: Place, longest: int, wheel: Handlers) -> Strip:
    def press() -> None:
        click, drop = (
            partial(commands.go_to_tab, ui, tab.id),
            partial(commands.move_tab, ui, tab.id),
        )
        ui.gesture = gestures.Carry(ui, "tab", tab.id, click, drop)

    label = [
        *spans.shortened([(None, ui.state.tab_title(tab))], longest),
        (None, " Z" * tab.zoomed),
    ]
    padding = max(8 - spans.total_width(label), 4)
    lead: list[Span] = [(None, " " * (padding // 2))]
    status = roster.status_of(ui.state, tab)
    if tab.id == here.tab.id:
        look = ink.BADGE
    else:
        background = "surface1" if gestures.is_drop_target(ui, tab.id) else "panel_bg"
        look = ink.Ink("overlay0" if tab.label is None else "subtext0", background)
        if status in ("blocked", "done", "working"):
            lead = [(None, " " * (padding // 2 - 1)), roster.icon(ui, status), (None, " ")]
    on: Handlers = {
        "press": press,
        "drag": partial(gestures.carried_over, ui, "tab", tab.id),
        "right": partial(menus.for_tab, ui, tab),
    }
    return Strip(
        [*lead, *label, (None, " " * (padding - spans.total_width(lead)))],
        (),
        look,
        {**wheel, **on},
    )


def _window(ui: Ui, here: Place, widths: list[int], room: int) -> range:
    """The tabs that fit. It moves to the active tab when that changes."""

    def earliest_with(last: int) -> int:
        first, used = last, widths[last]
        while first and (used := used + widths[first - 1]) <= room:
            first -= 1
        return first

    first = ui.furniture.scrolls.get("tabs", 0)
    active = here.workspace.tabs.index(here.tab.id)
    if ui.furniture.revealed.get("tabs") != (here.tab.id, active, room):
        ui.furniture.revealed["tabs"] = (here.tab.id, active, room)
        first = min(max(first, earliest_with(active)), active)
    first = ui.furniture.scrolls["tabs"] = min(max(first, 0), earliest_with(len(widths) - 1))
    stop, used = first + 1, widths[first]
    while stop < len(widths) and (used := used + widths[stop]) <= room:
        stop += 1
    return range(first, stop)


def _scroll(ui: Ui, step: int) -> None:
    ui.furniture.scrolls["tabs"] += step
    ui.refresh()


def _status(ui: Ui, here: Place) -> list[Span]:
    options = ui.preferences.config.ui
    status: list[Span] = []
    for entry in options.tab_bar_right:
        if text := _entry_text(ui, here, entry):
            look = ink.KEY if entry.type == "zoom" else ink.SOFT
            status += [(ink.FAINT, options.tab_bar_right_separator), (look, text)]
    return [*status[1:], (None, " ")] if status else []


def _entry_text(ui: Ui, here: Place, entry: StatusEntry) -> str:
    match entry.type:
        case "zoom":
            return "ZOOM" if here.tab.zoomed else ""
        case "hostname":
            return ui.link.hostname
        case "command":
            return ui.live.status_outputs.get(entry.command, "")
        case "datetime":
            period, now = 1 if _SHOWS_SECONDS.search(entry.format) else 60, time.time()
            ui.refresh_in(period - now % period)
            return time.strftime(spans.printable(entry.format), time.localtime(now))
    return entry.text
