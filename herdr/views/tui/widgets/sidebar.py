"""The sidebar: workspaces above, every workspace's agents below."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import urwid

from herdr.model import Pane
from herdr.views.tui import commands, gestures, ink, menus, roster
from herdr.views.tui.modes import NavigateMode
from herdr.views.tui.spans import Span, Spans
from herdr.views.tui.ui import Ui
from herdr.views.tui.widgets import tokens
from herdr.views.tui.widgets.basics import (
    Handlers,
    SideBySide,
    SpansCanvas,
    Stacked,
    Strip,
    thumb,
)

_COMPACT_WIDTH = 4
_NARROWEST_PANES = 10
_DROP_TARGET = ink.Ink(bg="surface1")


class _Row(NamedTuple):
    entry: str | None
    left: Spans = ()
    background: ink.Ink | None = None
    on: Handlers = {}
    button: Strip | None = None


def sidebar_width(ui: Ui) -> int:
    options = ui.preferences.config.ui
    if ui.furniture.collapsed:
        wanted = _COMPACT_WIDTH if options.sidebar_collapsed_mode == "compact" else 0
    else:
        wanted = (ui.furniture.dragged or ui.state.sidebar).width or options.sidebar_width
        wanted = min(max(wanted, options.sidebar_min_width), options.sidebar_max_width)
    width = min(wanted, ui.size[0] - _NARROWEST_PANES)
    return width if width >= _COMPACT_WIDTH else 0


def sidebar(ui: Ui, width: int, height: int) -> urwid.Widget:
    compact = ui.furniture.collapsed
    share = (ui.furniture.dragged or ui.state.sidebar).section_split or 0.5
    above = min(max(round(height * share), 3), height)
    below = max(height - above - 1, 0)
    rule = Strip(
        [(ink.RULE, "─" * (width - 1))], on={"press": partial(gestures.drag_sidebar_rule, ui)}
    )
    rows = [*_spaces(ui, above, compact), rule, *_agents(ui, above + 1, below, compact)]
    edge = _Edge(None if compact else partial(gestures.drag_sidebar_edge, ui))
    columns: urwid.Widget = urwid.Columns([Stacked(rows), (1, edge)])
    if ui.preferences.theme().sidebar_bg is None:
        return columns
    return urwid.AttrMap(columns, ink.Ink(bg="sidebar_bg"))


def _button(ui: Ui, label: str, action: str) -> Strip:
    return Strip([(ink.FAINT, label)], on={"press": partial(ui.run, action)})


def _spaces(ui: Ui, height: int, compact: bool) -> list[Strip]:
    here = ui.view.here
    active = here.workspace.id if here else None
    cursor = ui.mode.cursor if isinstance(ui.mode, NavigateMode) else None
    gap = 0 if compact else ui.preferences.config.ui.sidebar.spaces.row_gap
    rows: list[_Row] = []
    for number, space in enumerate(roster.spaces(ui), 1):
        name = space.workspace.id
        background = (
            ink.SELECTED_ROW if name == cursor else ink.ACTIVE_ROW if name == active else None
        )
        if gestures.is_drop_target(ui, name):
            background = _DROP_TARGET
        on = _space_handlers(ui, space)
        if compact:
            rows.append(
                _Row(name, _numbered(number, roster.icon(ui, space.status)), background, on)
            )
            continue
        rows += [_Row(None)] * (gap if rows and space.block else 0)
        for index, line in enumerate(tokens.space_rows(ui, space, name == active)):
            fold = (
                _fold_button(ui, space, background) if len(space.block) > 1 and not index else None
            )
            rows.append(_Row(name, [_indent(space, index), *line], background, on, fold))
    if compact:
        return _scrolled(ui, "spaces", rows, range(height), cursor or active)
    menu = Strip([(ink.FAINT, " menu ")], on={"press": partial(menus.main, ui)})
    return [
        Strip([(ink.HEADING, " spaces")]),
        *_scrolled(ui, "spaces", rows, range(1, height - 1), cursor or active),
        SideBySide(_button(ui, " new ", "new_workspace"), Strip(), menu, stretch=1),
    ]


def _indent(space: roster.Space, row: int) -> Span:
    if space.block:
        return None, "   " if row else " "
    if row:
        return ink.RULE, "        " if space.last_child else "   │    "
    return ink.RULE, "   └─ " if space.last_child else "   ├─ "


def _numbered(number: int, icon: Span) -> Spans:
    return [(ink.FAINT, f"{number % 100:<2}"), icon]


def _fold_button(ui: Ui, space: roster.Space, background: ink.Ink | None) -> Strip:
    on = {"press": partial(commands.toggle_fold, ui, space.workspace)}
    return Strip([(ink.ACCENT, " ▸ " if space.folded else " ▾ ")], background=background, on=on)


def _space_handlers(ui: Ui, space: roster.Space) -> Handlers:
    name = space.workspace.id

    def press() -> None:
        click = partial(commands.go_to_workspace, ui, name)
        drop = partial(commands.move_workspace, ui, name)
        ui.gesture = gestures.Carry(ui, "workspace" if space.block else "child", name, click, drop)

    return {
        "press": press,
        "drag": partial(gestures.carried_over, ui, "workspace", name),
        "right": partial(menus.for_workspace, ui, space),
    }


def _agents(ui: Ui, top: int, height: int, compact: bool) -> list[Strip]:
    options = ui.preferences.config.ui
    active = ui.view.here.pane.id if ui.view.here else None
    rows: list[_Row] = []
    for number, pane in enumerate(roster.agents(ui), 1):
        if rows and not compact:
            rows += [_Row(None)] * options.sidebar.agents.row_gap
        rows += _agent_rows(ui, pane, pane.id == active, number if compact else None)
    if compact:
        listed = _scrolled(ui, "agents", rows, range(top, top + height - 1), active)
        return [*listed, _button(ui, " » ", "toggle_sidebar")]
    order = Strip(
        [(ink.FAINT, f" {roster.agent_order_name(ui)} ")],
        on={"press": partial(commands.toggle_agent_sort, ui)},
    )
    rows = rows or [_Row(None, [(ink.FAINT, " none running")])]
    return [
        SideBySide(Strip([(ink.HEADING, " agents")]), order),
        *_scrolled(ui, "agents", rows, range(top + 1, top + height - 1), active),
        SideBySide(Strip(), _button(ui, " « ", "toggle_sidebar")),
    ]


def _agent_rows(ui: Ui, pane: Pane, active: bool, number: int | None) -> list[_Row]:
    on = {"press": partial(ui.focus, pane.id), "right": partial(menus.for_pane, ui, pane)}
    background = ink.ACTIVE_ROW if active else None
    if number:
        return [
            _Row(pane.id, _numbered(number, roster.icon(ui, pane.agent.status)), background, on)
        ]
    return [
        _Row(pane.id, [(None, "   " if index else " "), *line], background, on)
        for index, line in enumerate(tokens.agent_rows(ui, pane, active))
    ]


def _scrolled(
    ui: Ui, name: str, rows: Sequence[_Row], track: range, reveal: str | None
) -> list[Strip]:
    """The rows that fit the screen rows `track`, with a scrollbar if some do not."""
    height, furniture = len(track), ui.furniture
    first = furniture.scrolls.get(name, 0)
    if furniture.revealed.get(name) != reveal:
        furniture.revealed[name] = reveal
        if own := [index for index, row in enumerate(rows) if reveal and row.entry == reveal]:
            first = min(max(first, own[-1] + 1 - height), own[0])
    hidden = max(len(rows) - height, 0)
    first = furniture.scrolls[name] = min(max(first, 0), hidden)
    bar = range(0) if furniture.collapsed else thumb(height, height, first, len(rows))

    def scroll_to(row: int) -> None:
        furniture.scrolls[name] = row
        ui.refresh()

    def drag_thumb() -> None:
        ui.gesture = gestures.ThumbDrag(
            ui.pointer, track, bar, lambda share: scroll_to(round(share * hidden))
        )

    step = ui.preferences.config.ui.mouse_scroll_lines
    wheel = {
        "wheel_up": partial(scroll_to, first - step),
        "wheel_down": partial(scroll_to, first + step),
    }
    strips = []
    for index, row in enumerate([*rows[first : first + height], *[_Row(None)] * height][:height]):
        strip = Strip(row.left, (), row.background, {**row.on, **wheel})
        extras = [row.button] if row.button else []
        if bar:
            mark = [(ink.FAINT, "▐" if index in bar else " ")]
            extras.append(Strip(mark, (), row.background, {"press": drag_thumb, **wheel}))
        strips.append(SideBySide(strip, *extras) if extras else strip)
    return strips


class _Edge(urwid.Widget):
    _sizing = frozenset([urwid.Sizing.BOX])

    def __init__(self, on_press: Callable[[], object] | None) -> None:
        super().__init__()
        self._on_press = on_press

    def render(self, size: Any, focus: bool = False) -> urwid.Canvas:
        return SpansCanvas([[(ink.RULE, "│")]] * size[1], 1)

    def mouse_event(
        self, size: Any, event: str, button: int, col: int, row: int, focus: bool
    ) -> bool:
        if self._on_press and (event, button) == ("mouse press", 1):
            self._on_press()
        return True
