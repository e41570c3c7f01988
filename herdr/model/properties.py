"""Names, directories and other plain properties."""

from typing import ClassVar

from msgspec.structs import replace

from herdr.events.panes import (
    PaneDirectoryChanged,
    PaneInputChanged,
    PaneRenamed,
    PaneRestored,
    RightClick,
)
from herdr.events.tabs import TabRenamed
from herdr.events.workspaces import (
    Sidebar,
    SidebarChanged,
    WorkspaceGrouped,
    WorkspaceRelocated,
    WorkspaceRenamed,
)
from herdr.model import launches
from herdr.model.applying import applies
from herdr.model.deciding import Command, Draft, PaneCommand, TabCommand
from herdr.model.lookup import find_pane, find_tab, find_workspace
from herdr.model.state import Session


class RenameWorkspace(Command, frozen=True):
    """None goes back to the name of its place."""

    workspace: str
    label: str | None

    def decide(self, draft: Draft) -> None:
        draft.emit(WorkspaceRenamed(find_workspace(draft.state, self.workspace).id, self.label))


class RenameTab(TabCommand, frozen=True):
    label: str | None

    def decide(self, draft: Draft) -> None:
        draft.emit(TabRenamed(find_tab(draft.state, self.tab).id, self.label))


class RenamePane(PaneCommand, frozen=True):
    label: str | None

    def decide(self, draft: Draft) -> None:
        pane = find_pane(draft.state, self.pane)
        if pane.label != self.label:
            draft.emit(PaneRenamed(pane.id, self.label))


class RouteRightClicks(PaneCommand, frozen=True):
    right_click: RightClick

    def decide(self, draft: Draft) -> None:
        pane = find_pane(draft.state, self.pane)
        if pane.right_click != self.right_click:
            draft.emit(PaneInputChanged(pane.id, self.right_click))


class SetSidebar(Command, frozen=True):
    sidebar: Sidebar

    def decide(self, draft: Draft) -> None:
        if draft.state.sidebar != self.sidebar:
            draft.emit(SidebarChanged(self.sidebar))


class RecordDirectory(Command, frozen=True):
    essential: ClassVar[bool] = True

    terminal: str
    cwd: str

    def decide(self, draft: Draft) -> None:
        pane = draft.state.terminal_pane(self.terminal)
        if pane is not None and pane.cwd != self.cwd:
            draft.emit(PaneDirectoryChanged(pane.id, self.cwd))


class RecordPlace(Command, frozen=True):
    essential: ClassVar[bool] = True

    workspace: str
    place: str

    def decide(self, draft: Draft) -> None:
        workspace = draft.state.workspaces.get(self.workspace)
        if workspace is not None and workspace.place != self.place:
            draft.emit(WorkspaceRelocated(workspace.id, self.place))


class RecordRestore(Command, frozen=True):
    essential: ClassVar[bool] = True

    terminal: str
    error: str | None

    def decide(self, draft: Draft) -> None:
        pane = draft.state.terminal_pane(self.terminal)
        if pane is not None:
            draft.emit(PaneRestored(pane.id, self.error))
            launches.adopt(draft, pane.id, pane.agent)


@applies(WorkspaceRenamed)
def _workspace_renamed(state: Session, event: WorkspaceRenamed) -> Session:
    return state.with_workspace(event.workspace, label=event.label)


@applies(WorkspaceRelocated)
def _workspace_relocated(state: Session, event: WorkspaceRelocated) -> Session:
    return state.with_workspace(event.workspace, place=event.place)


@applies(WorkspaceGrouped)
def _workspace_grouped(state: Session, event: WorkspaceGrouped) -> Session:
    return state.with_workspace(event.workspace, worktree=event.worktree)


@applies(SidebarChanged)
def _sidebar_changed(state: Session, event: SidebarChanged) -> Session:
    return replace(state, sidebar=event.sidebar)


@applies(TabRenamed)
def _tab_renamed(state: Session, event: TabRenamed) -> Session:
    return state.with_tab(event.tab, label=event.label)


@applies(PaneRenamed)
def _pane_renamed(state: Session, event: PaneRenamed) -> Session:
    return state.with_pane(event.pane, label=event.label)


@applies(PaneInputChanged)
def _pane_input_changed(state: Session, event: PaneInputChanged) -> Session:
    return state.with_pane(event.pane, right_click=event.right_click)


@applies(PaneDirectoryChanged)
def _pane_directory_changed(state: Session, event: PaneDirectoryChanged) -> Session:
    return state.with_pane(event.pane, cwd=event.cwd)


@applies(PaneRestored)
def _pane_restored(state: Session, event: PaneRestored) -> Session:
    # What was reported about the old process says nothing about the new one.
    return state.with_pane(
        event.pane, restore_error=event.error, captions=(), tokens={}, sequences={}
    )
