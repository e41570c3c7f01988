"""The narrow layout's one list of everywhere to go and everything to do."""

from functools import partial

from herdr.events.tabs import Rect
from herdr.views.tui import commands, ink, roster
from herdr.views.tui.dialogs.menu import MAIN_MENU
from herdr.views.tui.dialogs.picker import Choice, Picker, heading, matches
from herdr.views.tui.spans import Span
from herdr.views.tui.ui import Ui


class Switcher(Picker):
    def __init__(self, ui: Ui) -> None:
        super().__init__(ui, "switch")

    def wanted_rect(self, screen: Rect) -> Rect:
        return screen

    def choices(self) -> list[Choice]:
        sections = {
            "agents": self._agents(),
            "spaces": [*self._spaces(), self._action("+ new workspace", "new_workspace")],
            "tabs": [*self._tabs(), self._action("+ new tab", "new_tab")],
            "menu": [self._action(label, action) for label, action in MAIN_MENU.items()],
        }
        choices = []
        for title, members in sections.items():
            if found := [c for c in members if matches(self.query, *(text for _, text in c.left))]:
                choices += [heading(title), *found]
        return choices

    def _lead(self, name: str) -> Span:
        here = self.ui.view.here
        return ink.ACCENT, " ◆ " if here and name in [each.id for each in here] else "   "

    def _agents(self) -> list[Choice]:
        ui = self.ui
        return [
            Choice(
                [
                    self._lead(pane.id),
                    roster.icon(ui, pane.agent.status),
                    (None, f" {roster.agent_name(pane)}"),
                    (ink.FAINT, f" · {ui.state.workspaces[pane.workspace].title}"),
                ],
                [(ink.FAINT, f" {roster.age(ui, pane.agent.since)} ")],
                pane.id,
                partial(ui.focus, pane.id),
            )
            for pane in roster.agents(ui)
        ]

    def _spaces(self) -> list[Choice]:
        choices = []
        for space in roster.spaces(self.ui, unfold=True):
            name, branch = space.workspace.id, (ink.RULE, "" if space.block else "└ ")
            left = [
                self._lead(name),
                branch,
                roster.icon(self.ui, space.status),
                (None, f" {space.title}"),
            ]
            choices.append(Choice(left, (), name, partial(commands.go_to_workspace, self.ui, name)))
        return choices

    def _tabs(self) -> list[Choice]:
        ui, here = self.ui, self.ui.view.here
        choices = []
        for tab in ui.state.tabs_in(here.workspace) if here else ():
            icon = roster.icon(ui, roster.status_of(ui.state, tab))
            left = [self._lead(tab.id), icon, (None, f" {ui.state.tab_title(tab)}")]
            choices.append(Choice(left, (), tab.id, partial(commands.go_to_tab, ui, tab.id)))
        return choices

    def _action(self, label: str, action: str) -> Choice:
        return Choice([(ink.SOFT, f"   {label}")], (), action, partial(self.ui.run, action))
