"""A session's state. Nothing in it is ever changed in place, its dicts included."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from herdr.events import ids
from herdr.events.agent_views import AgentView
from herdr.events.metadata import Caption, Token
from herdr.events.panes import RightClick
from herdr.events.reopening import Origin
from herdr.events.tabs import Node, Stage
from herdr.events.temporary import Popup, Purpose
from herdr.events.workspaces import Sidebar, Worktree
from herdr.model import tree
from herdr.model.agent_state import Agent


class Pane(Struct, frozen=True):
    id: str
    terminal: str
    serial: int
    tab: str
    cwd: str
    label: str | None = None
    right_click: RightClick = "herdr"
    former_ids: tuple[str, ...] = ()
    restore_error: str | None = None
    origin: Origin | None = None
    purpose: Purpose = Purpose()
    agent: Agent = Agent()
    captions: tuple[Caption, ...] = ()
    tokens: dict[str, Token] = {}
    sequences: dict[str, int] = {}

    @property
    def workspace(self) -> str:
        return ids.workspace_of(self.id)

    @property
    def first_terminal(self) -> str:
        """The same for a pane and all that reopen it."""
        return self.terminal if self.origin is None else self.origin.first_terminal


class Tab(Struct, frozen=True):
    id: str
    label: str | None
    layout: Node
    root_pane: str
    focused: str
    stage: Stage
    previously_focused: str | None = None
    zoomed: bool = False

    @property
    def workspace(self) -> str:
        return ids.workspace_of(self.id)

    @property
    def panes(self) -> list[str]:
        return tree.leaves(self.layout)


class Workspace(Struct, frozen=True):
    id: str
    label: str | None
    place: str
    worktree: Worktree | None = None
    tabs: tuple[str, ...] = ()
    active_tab: str = ""
    next_tab: int = 1
    next_pane: int = 1
    tokens: dict[str, Token] = {}
    sequences: dict[str, int] = {}

    @property
    def title(self) -> str:
        return self.place if self.label is None else self.label


class Session(Struct, frozen=True):
    # In the user's order. The order of the other dicts means nothing.
    workspaces: dict[str, Workspace] = {}
    tabs: dict[str, Tab] = {}
    panes: dict[str, Pane] = {}
    pane_of_terminal: dict[str, str] = {}
    focused_workspace: str | None = None
    next_workspace: int = 1
    next_serial: int = 1
    state_change_seq: int = 0
    sidebar: Sidebar = Sidebar()
    popup: Popup | None = None
    agent_view: AgentView | None = None

    @property
    def terminals(self) -> list[str]:
        """Every terminal that should have a process: the panes' and the popup's."""
        return [*self.pane_of_terminal, *([self.popup.terminal] if self.popup else [])]

    @property
    def focused_tab(self) -> str | None:
        if self.focused_workspace is None:
            return None
        return self.workspaces[self.focused_workspace].active_tab

    @property
    def focused_pane(self) -> str | None:
        tab = self.focused_tab
        return None if tab is None else self.tabs[tab].focused

    def terminal_pane(self, terminal: str) -> Pane | None:
        pane = self.pane_of_terminal.get(terminal)
        return None if pane is None else self.panes[pane]

    def root_pane(self, workspace: Workspace) -> Pane:
        """The pane whose directory names an unnamed workspace."""
        return self.panes[self.tabs[workspace.tabs[0]].root_pane]

    def tabs_in(self, workspace: Workspace | None = None) -> Iterator[Tab]:
        for each in self.workspaces.values() if workspace is None else [workspace]:
            for tab in each.tabs:
                yield self.tabs[tab]

    def panes_in(self, scope: Workspace | Tab | None = None) -> Iterator[Pane]:
        """In workspace, tab and layout order."""
        for tab in [scope] if isinstance(scope, Tab) else self.tabs_in(scope):
            for pane in tab.panes:
                yield self.panes[pane]

    def tab_title(self, tab: Tab) -> str:
        if tab.label is not None:
            return tab.label
        return str(self.workspaces[tab.workspace].tabs.index(tab.id) + 1)

    def group_children(self, parent: Workspace) -> list[Workspace]:
        """The open linked checkouts of the repository whose main checkout is `parent`."""
        if parent.worktree is None or parent.worktree.is_linked_worktree:
            return []
        return [
            other
            for other in self.workspaces.values()
            if other.worktree is not None
            and other.worktree.is_linked_worktree
            and other.worktree.repo_key == parent.worktree.repo_key
        ]

    def with_workspace(self, workspace: str, /, **changes: Any) -> Session:
        changed = replace(self.workspaces[workspace], **changes)
        return replace(self, workspaces={**self.workspaces, workspace: changed})

    def with_tab(self, tab: str, /, **changes: Any) -> Session:
        return replace(self, tabs={**self.tabs, tab: replace(self.tabs[tab], **changes)})

    def with_pane(self, pane: str, /, **changes: Any) -> Session:
        return replace(self, panes={**self.panes, pane: replace(self.panes[pane], **changes)})


def dump(state: Session) -> Any:
    return msgspec.to_builtins(state)


def load(value: Any) -> Session:
    return msgspec.convert(value, Session)
