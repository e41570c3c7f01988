"""Closing panes, tabs and workspaces. What is emptied closes too, and every close is an event."""

from collections.abc import Sequence
from typing import ClassVar

from msgspec.structs import replace

from herdr.events import ids
from herdr.events.panes import PaneClosed, PaneExited
from herdr.events.tabs import TabClosed
from herdr.events.temporary import PopupClosed
from herdr.events.workspaces import WorkspaceClosed
from herdr.model import agents, tree
from herdr.model.applying import applies, without
from herdr.model.deciding import Command, Draft, PaneCommand, TabCommand
from herdr.model.lookup import find_pane, find_tab, find_workspace
from herdr.model.refusal import Refused
from herdr.model.state import Session, Workspace


class CloseWorkspace(Command, frozen=True):
    essential: ClassVar[bool] = True

    workspace: str
    with_group: bool = False

    def decide(self, draft: Draft) -> None:
        workspace = find_workspace(draft.state, self.workspace)
        children = draft.state.group_children(workspace)
        if children and not self.with_group:
            raise Refused(
                "workspace_group_close_required",
                f"{workspace.id} has open worktrees; close them first, or the group with --group",
            )
        for each in (*children, workspace):
            for tab in each.tabs:
                close_tab(draft, tab)


class CloseTab(TabCommand, frozen=True):
    essential: ClassVar[bool] = True

    spare_group_parent: bool = False

    def decide(self, draft: Draft) -> None:
        tab = find_tab(draft.state, self.tab)
        workspace = draft.state.workspaces[tab.workspace]
        if self.spare_group_parent and len(workspace.tabs) == 1:
            _refuse_if_group_parent(draft.state, workspace)
        close_tab(draft, tab.id)


class ClosePane(PaneCommand, frozen=True):
    essential: ClassVar[bool] = True

    spare_group_parent: bool = False

    def decide(self, draft: Draft) -> None:
        pane = find_pane(draft.state, self.pane)
        workspace = draft.state.workspaces[pane.workspace]
        if self.spare_group_parent and list(draft.state.panes_in(workspace)) == [pane]:
            _refuse_if_group_parent(draft.state, workspace)
        close_pane(draft, pane.id)


class RecordExit(Command, frozen=True):
    """A pane's process has ended."""

    essential: ClassVar[bool] = True

    terminal: str
    exit_code: int | None
    signal: int | None

    def decide(self, draft: Draft) -> None:
        pane = draft.state.terminal_pane(self.terminal)
        if pane is not None:
            agents.release(draft, pane)
            draft.emit(PaneExited(pane.id, self.exit_code, self.signal))
            close_pane(draft, pane.id)
        elif self.terminal in draft.state.terminals:
            draft.emit(PopupClosed(self.terminal))


def _refuse_if_group_parent(state: Session, workspace: Workspace) -> None:
    if state.group_children(workspace):
        raise Refused(
            "confirmation_required",
            f"this would close {workspace.id}, which has open worktrees; "
            f"use `workspace close {workspace.id} --group`",
        )


def close_pane(draft: Draft, pane: str) -> None:
    tab, purpose = draft.state.panes[pane].tab, draft.state.panes[pane].purpose
    draft.emit(PaneClosed(pane))
    if draft.state.tabs[tab].layout == pane:
        close_empty_tab(draft, tab)
    else:
        vacate(draft, tab, pane, zoom_heir=purpose.overlay and purpose.was_zoomed)


def vacate(draft: Draft, tab_id: str, pane: str, zoom_heir: bool = False) -> None:
    """Give the room of a pane that has closed or left to the others of its tab."""
    tab = draft.state.tabs[tab_id]
    layout = tree.remove(tab.layout, pane)
    if tab.focused != pane:
        draft.lay_out(tab_id, layout=layout, zoomed=tab.zoomed and not isinstance(layout, str))
    else:
        heir = tab.previously_focused or _successor(tab.panes, pane)
        zoomed = zoom_heir and not isinstance(layout, str)
        draft.lay_out(tab_id, layout=layout, zoomed=zoomed, focused=heir)


def close_tab(draft: Draft, tab: str, keep_workspace: bool = False) -> None:
    for pane in draft.state.tabs[tab].panes:
        draft.emit(PaneClosed(pane))
    close_empty_tab(draft, tab, keep_workspace)


def close_empty_tab(draft: Draft, tab: str, keep_workspace: bool = False) -> None:
    """A command that keeps the workspace must give it another tab."""
    draft.emit(TabClosed(tab))
    workspace = ids.workspace_of(tab)
    if not (keep_workspace or draft.state.workspaces[workspace].tabs):
        draft.emit(WorkspaceClosed(workspace))


def _successor(order: Sequence[str], leaving: str) -> str | None:
    """The one after `leaving`, else the one before."""
    position = order.index(leaving)
    return next(iter((*order[position + 1 :], *reversed(order[:position]))), None)


@applies(PaneExited)
def _pane_exited(state: Session, event: PaneExited) -> Session:
    return state


@applies(PaneClosed)
def _pane_closed(state: Session, event: PaneClosed) -> Session:
    return replace(
        state,
        panes=without(state.panes, event.pane),
        pane_of_terminal=without(state.pane_of_terminal, state.panes[event.pane].terminal),
    )


@applies(TabClosed)
def _tab_closed(state: Session, event: TabClosed) -> Session:
    workspace = state.workspaces[ids.workspace_of(event.tab)]
    active = workspace.active_tab
    if active == event.tab:
        active = _successor(workspace.tabs, active) or ""
    return replace(state, tabs=without(state.tabs, event.tab)).with_workspace(
        workspace.id,
        tabs=tuple(tab for tab in workspace.tabs if tab != event.tab),
        active_tab=active,
    )


@applies(WorkspaceClosed)
def _workspace_closed(state: Session, event: WorkspaceClosed) -> Session:
    focused = state.focused_workspace
    if focused == event.workspace:
        focused = _successor(list(state.workspaces), event.workspace)
    return replace(
        state, workspaces=without(state.workspaces, event.workspace), focused_workspace=focused
    )
