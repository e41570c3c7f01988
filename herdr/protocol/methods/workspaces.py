"""Workspaces."""

from typing import Annotated

from herdr.protocol.command_line import command
from herdr.protocol.fields import (
    Cwd,
    Env,
    InsertIndex,
    Label,
    NewLabel,
    TakeFocus,
    WorkspaceId,
    about,
)
from herdr.protocol.registry import Ok, Params, Result, method
from herdr.protocol.shapes import PaneInfo, TabInfo, WorkspaceInfo


class WorkspaceResult(Result, frozen=True, tag="workspace_info"):
    workspace: WorkspaceInfo


class WorkspaceListResult(Result, frozen=True, tag="workspace_list"):
    workspaces: list[WorkspaceInfo]


class WorkspaceCreateResult(Result, frozen=True, tag="workspace_created"):
    workspace: WorkspaceInfo
    tab: TabInfo
    root_pane: PaneInfo


@command("workspace create", flags={"--source-workspace": "source_workspace_id"})
@method("workspace.create", "change")
class WorkspaceCreate(Params[WorkspaceCreateResult], frozen=True):
    """Open a workspace with one shell."""

    cwd: Cwd = None
    label: NewLabel = None
    env: Env = {}
    focus: TakeFocus = False
    source_workspace_id: Annotated[
        str | None, about("The workspace whose directory to follow when there is no cwd")
    ] = None


@command("workspace list")
@method("workspace.list", "read")
class WorkspaceList(Params[WorkspaceListResult], frozen=True):
    """List the workspaces."""


@command("workspace get", "workspace_id")
@method("workspace.get", "read")
class WorkspaceGet(Params[WorkspaceResult], frozen=True):
    """Describe a workspace."""

    workspace_id: WorkspaceId


@command("workspace focus", "workspace_id")
@method("workspace.focus", "change")
class WorkspaceFocus(Params[WorkspaceResult], frozen=True):
    """Switch to a workspace."""

    workspace_id: WorkspaceId


@command("workspace rename", "workspace_id label...")
@method("workspace.rename", "change")
class WorkspaceRename(Params[WorkspaceResult], frozen=True):
    """Name a workspace."""

    workspace_id: WorkspaceId
    label: Annotated[Label, about("The new name; an empty one goes back to the automatic name")]


@command("workspace move", "workspace_id insert_index")
@method("workspace.move", "change")
class WorkspaceMove(Params[WorkspaceListResult], frozen=True):
    """Move a workspace up or down the list."""

    workspace_id: WorkspaceId
    insert_index: InsertIndex


@method("workspace.move_block", "change")
class WorkspaceMoveBlock(Params[WorkspaceListResult], frozen=True):
    """Move several workspaces together."""

    workspace_ids: Annotated[list[str], about("The workspaces, in their new order")]
    before_workspace_id: Annotated[str | None, about("Put them before this one, else last")] = None


@command("workspace close", "workspace_id", flags={"--group": "close_group"})
@method("workspace.close", "change")
class WorkspaceClose(Params[Ok], frozen=True):
    """Close a workspace and end its processes."""

    workspace_id: WorkspaceId
    close_group: Annotated[bool, about("Also close the workspaces of its worktrees")] = False
