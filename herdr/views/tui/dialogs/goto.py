"""The tree of workspaces, tabs and panes."""

from collections.abc import Iterator
from functools import partial

from herdr.events.agents import AgentStatus
from herdr.model import Pane, Tab
from herdr.views.tui import commands, ink, roster
from herdr.views.tui.dialogs.picker import Choice, Picker, matches
from herdr.views.tui.spans import Span, Spans
from herdr.views.tui.ui import Ui
from herdr.views.tui.viewpoint import Place

_FILTERS: dict[str, AgentStatus | None] = {
    "b": "blocked",
    "w": "working",
    "i": "idle",
    "d": "done",
    "a": None,
}


class GotoDialog(Picker):
    width = 84
    height = 30
    verb = "go"
    placeholder = "search"
    key_hints = (("space", "fold"), ("b w i d", "by state"), ("a", "all"))

    def __init__(self, ui: Ui, here: Place) -> None:
        super().__init__(ui, "go to")
        self._here = here
        self._folded: set[object] = set()
        self._only: AgentStatus | None = None
        self._first_hit: str | None = here.pane.id

    def sync(self) -> None:
        super().sync()
        if self._first_hit:
            self.list.point_to(self._first_hit)
            self._first_hit = None

    def choices(self) -> list[Choice]:
        choices = []
        for space in roster.spaces(self.ui, unfold=True):
            workspace = space.workspace
            tabs = list(self.ui.state.tabs_in(workspace))
            below = [choice for tab in tabs for choice in self._tab(space, tab, len(tabs) > 1)]
            if below:
                title = [self._arrow(workspace.id), roster.icon(self.ui, space.status)]
                go = partial(commands.go_to_workspace, self.ui, workspace.id)
                choices.append(
                    Choice([*title, (ink.STRONG, f" {space.title}")], (), workspace.id, go)
                )
                choices += below * self._is_open(workspace.id)
        return choices

    def filter_note(self) -> Spans:
        return (
            [roster.icon(self.ui, self._only), (ink.SOFT, f" {self._only} ")] if self._only else ()
        )

    def query_changed(self) -> None:
        """The cursor goes to the first thing that the query itself names."""
        super().query_changed()
        choices = self.choices()
        named = (c for c in choices if matches(self.query, *(text for _, text in c.left)))
        first = next(named, None) if self.query else None
        panes = (c for c in choices if c.key in self.ui.state.panes)
        self._first_hit = str(hit.key) if (hit := first or next(panes, None)) else None

    def shortcut(self, name: str) -> None:
        if name in _FILTERS:
            self._only = _FILTERS[name]
            if name == "a":
                self.edit.set_edit_text("")
            self.query_changed()
        elif name == " " and self.list.current:
            self._folded ^= {self.list.current.key}

    def _tab(self, space: roster.Space, tab: Tab, listed: bool) -> Iterator[Choice]:
        state = self.ui.state
        title = state.tab_title(tab)
        listed = listed or tab.label is not None
        panes = [pane for pane in state.panes_in(tab) if self._passes(pane, space.title, tab.label)]
        if panes and listed:
            icon = roster.icon(self.ui, roster.status_of(state, tab))
            left = [
                (None, "  "),
                self._arrow(tab.id),
                icon,
                (ink.TEXT, f" {tab.label or f'tab {title}'}"),
            ]
            yield Choice(left, (), tab.id, partial(commands.go_to_tab, self.ui, tab.id))
        if not listed or self._is_open(tab.id):
            yield from (self._pane(pane, 5 if listed else 3) for pane in panes)

    def _pane(self, pane: Pane, indent: int) -> Choice:
        ui, agent = self.ui, pane.agent
        marker = "◆ " if pane.id == self._here.pane.id else "  "
        left = [
            (ink.ACCENT, " " * indent + marker),
            roster.icon(ui, agent.status),
            (ink.TEXT if agent.present else ink.SOFT, f" {roster.pane_name(ui, pane)}"),
        ]
        right: list[Span] = [(ink.FAINT, f" {roster.short_path(pane.cwd)} ")]
        if agent.present:
            right = [
                (roster.STATUS_INKS[agent.status], f" {roster.status_text(pane)}"),
                (ink.FAINT, f" {roster.age(ui, agent.since):>3} "),
            ]
        return Choice(left, right, pane.id, partial(ui.focus, pane.id))

    def _passes(self, pane: Pane, workspace: str, tab: str | None) -> bool:
        if self._only not in (None, pane.agent.status):
            return False
        texts = workspace, tab or "", pane.agent.label or "", pane.agent.status * pane.agent.present
        return not self.query or matches(self.query, roster.pane_name(self.ui, pane), *texts)

    def _is_open(self, name: str) -> bool:
        return name not in self._folded or bool(self.query or self._only)

    def _arrow(self, name: str) -> Span:
        return ink.FAINT, " ▾ " if self._is_open(name) else " ▸ "
