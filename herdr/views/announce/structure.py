"""Announcing workspaces, tabs, panes and layouts."""

from typing import Any

from herdr.events import ids, metadata, panes, tabs, workspaces
from herdr.model import Change
from herdr.protocol import pushed
from herdr.protocol.shapes import TabInfo, WorkspaceInfo
from herdr.views.announce.registry import announces, pane_records
from herdr.views.describe import Describer


def _workspace(change: Change, workspace: str) -> WorkspaceInfo:
    return Describer(change.after).workspace(change.after.workspaces[workspace])


def _tab(change: Change, tab: str) -> TabInfo:
    return Describer(change.after).tab(change.after.tabs[tab])


@announces(workspaces.WorkspaceOpened)
def _workspace_opened(event: workspaces.WorkspaceOpened, change: Change) -> pushed.Data:
    return pushed.WorkspaceCreated(_workspace(change, event.workspace))


@announces(workspaces.WorkspaceRelocated, workspaces.WorkspaceGrouped)
def _workspace_updated(event: workspaces.WorkspaceEvent, change: Change) -> pushed.Data:
    return pushed.WorkspaceUpdated(_workspace(change, event.workspace))


@announces(metadata.WorkspaceTokensChanged)
def _workspace_tokens(event: metadata.WorkspaceTokensChanged, change: Change) -> pushed.Data:
    return pushed.WorkspaceMetadataUpdated(_workspace(change, event.workspace))


@announces(workspaces.WorkspaceRenamed)
def _workspace_renamed(event: workspaces.WorkspaceRenamed, change: Change) -> pushed.Data:
    return pushed.WorkspaceRenamed(event.workspace, change.after.workspaces[event.workspace].title)


@announces(workspaces.WorkspaceMoved)
def _workspace_moved(event: workspaces.WorkspaceMoved, change: Change) -> pushed.Data:
    order = Describer(change.after).workspaces()
    return pushed.WorkspaceMoved(event.workspace, event.insert_index, order)


@announces(workspaces.WorkspacesReordered)
def _workspaces_reordered(event: workspaces.WorkspacesReordered, change: Change) -> pushed.Data:
    order = Describer(change.after).workspaces()
    return pushed.WorkspaceReordered(list(event.workspaces), order, event.before)


@announces(workspaces.WorkspaceFocused)
def _workspace_focused(event: workspaces.WorkspaceFocused, change: Change) -> pushed.Data:
    return pushed.WorkspaceFocused(event.workspace)


@announces(workspaces.WorkspaceClosed)
def _workspace_closed(event: workspaces.WorkspaceClosed, change: Change) -> pushed.Data:
    last_seen = Describer(change.before).workspace(change.before.workspaces[event.workspace])
    return pushed.WorkspaceClosed(event.workspace, last_seen)


@announces(tabs.TabOpened)
def _tab_opened(event: tabs.TabOpened, change: Change) -> pushed.Data:
    return pushed.TabCreated(_tab(change, event.tab))


@announces(tabs.TabRenamed)
def _tab_renamed(event: tabs.TabRenamed, change: Change) -> pushed.Data:
    tab = change.after.tabs[event.tab]
    label = change.after.tab_title(tab)
    return pushed.TabRenamed(tab.id, tab.workspace, label, named=tab.label is not None)


@announces(tabs.TabMoved)
def _tab_moved(event: tabs.TabMoved, change: Change) -> pushed.Data:
    workspace = change.after.workspaces[ids.workspace_of(event.tab)]
    order = Describer(change.after).tabs(workspace)
    return pushed.TabMoved(event.tab, workspace.id, event.insert_index, order)


@announces(tabs.TabFocused)
def _tab_focused(event: tabs.TabFocused, change: Change) -> pushed.Data | None:
    """A tab that only became a background workspace's active one has not taken the focus."""
    if event.tab != change.after.focused_tab:
        return None
    return pushed.TabFocused(event.tab, ids.workspace_of(event.tab))


@announces(tabs.TabClosed)
def _tab_closed(event: tabs.TabClosed, change: Change) -> pushed.Data:
    workspace_id = ids.workspace_of(event.tab)
    workspace = change.after.workspaces.get(workspace_id)
    return pushed.TabClosed(event.tab, workspace_id, workspace.active_tab if workspace else None)


@announces(tabs.LayoutChanged)
def _layout_changed(event: tabs.LayoutChanged, change: Change) -> pushed.Data | None:
    tab = change.after.tabs.get(event.tab)
    return pushed.LayoutUpdated(Describer(change.after).layout(tab)) if tab else None


@announces(panes.PaneOpened)
def _pane_opened(event: panes.PaneOpened, change: Change) -> pushed.Data:
    return pushed.PaneCreated(Describer(change.after).pane(change.after.panes[event.pane]))


@announces(metadata.PaneTokensChanged, panes.PaneRestored)
def pane_updated(event: panes.PaneEvent, change: Change) -> pushed.Data | None:
    records = pane_records(change, event.pane)
    return pushed.PaneUpdated(**records) if records else None


@announces(panes.PaneMoved)
def _pane_moved(event: panes.PaneMoved, change: Change) -> pushed.Data:
    return pushed.PaneMoved(**pane_records(change, event.pane), **move_fields(change, event))


def move_fields(change: Change, event: panes.PaneMoved) -> dict[str, Any]:
    """Where a moved pane was, and what opened and closed for it."""
    was, workspace = change.before.panes[event.previous_pane], ids.workspace_of(event.pane)
    before, after = change.before, change.after
    return {
        "previous_pane_id": was.id,
        "previous_tab_id": was.tab,
        "previous_workspace_id": was.workspace,
        "created_workspace": (
            None if workspace in before.workspaces else _workspace(change, workspace)
        ),
        "created_tab": None if event.tab in before.tabs else _tab(change, event.tab),
        "closed_workspace_id": None if was.workspace in after.workspaces else was.workspace,
        "closed_tab_id": None if was.tab in after.tabs else was.tab,
    }


@announces(panes.PaneFocused)
def _pane_focused(event: panes.PaneFocused, change: Change) -> pushed.Data:
    return pushed.PaneFocused(event.pane, ids.workspace_of(event.pane))


@announces(panes.PaneExited)
def _pane_exited(event: panes.PaneExited, change: Change) -> pushed.Data:
    workspace = ids.workspace_of(event.pane)
    return pushed.PaneExited(event.pane, workspace, event.exit_code, event.signal)


@announces(panes.PaneClosed)
def _pane_closed(event: panes.PaneClosed, change: Change) -> pushed.Data:
    return pushed.PaneClosed(event.pane, ids.workspace_of(event.pane))
