"""The two rows that stand in for the sidebar and the tab bar on a narrow screen."""

from collections import Counter
from functools import partial

import urwid

from herdr.views.tui import ink, roster
from herdr.views.tui.spans import Span
from herdr.views.tui.ui import Ui
from herdr.views.tui.viewpoint import Place
from herdr.views.tui.widgets.basics import SideBySide, Stacked, Strip

HEADER_ROWS = 2


def header(ui: Ui, here: Place) -> urwid.Widget:
    workspace, tab, _ = here
    place = f"{workspace.tabs.index(tab.id) + 1}/{len(workspace.tabs)}"
    title: list[Span] = [
        (None, " "),
        roster.icon(ui, roster.status_of(ui.state, workspace)),
        (ink.STRONG, f" {workspace.title}"),
        (ink.FAINT, " · "),
        (ink.SOFT, f"tab {place}" if tab.label is None else f"{tab.label} {place}"),
        (ink.KEY, " Z" * tab.zoomed),
    ]
    counts = Counter(pane.agent.status for pane in roster.agents(ui))
    summary: list[Span] = []
    for status in roster.STATUS_INKS:
        if counts[status]:
            summary += [
                (None, " "),
                roster.icon(ui, status),
                (ink.SOFT, f" {counts[status]} {status} "),
            ]
    switch = {"press": partial(ui.run, "workspace_picker")}
    return Stacked(
        [
            SideBySide(Strip(title, (), ink.PANEL), Strip([(ink.BADGE, " switch ")], on=switch)),
            Strip(summary or [(ink.FAINT, " no agents")], (), ink.PANEL, switch),
        ]
    )
