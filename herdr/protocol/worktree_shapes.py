"""How Git worktrees appear in replies and events."""

from herdr.protocol.pushed import Data
from herdr.protocol.registry import Shape
from herdr.protocol.shapes import WorkspaceInfo


class WorktreeInfo(Shape, frozen=True):
    """`label` is the repository's name."""

    path: str
    label: str
    is_bare: bool
    is_detached: bool
    is_prunable: bool
    is_linked_worktree: bool
    branch: str | None = None
    open_workspace_id: str | None = None


class WorktreeSourceInfo(Shape, frozen=True):
    repo_key: str
    repo_name: str
    repo_root: str
    source_checkout_path: str
    source_workspace_id: str | None = None


class WorktreeCreated(Data, frozen=True, tag="worktree_created"):
    workspace: WorkspaceInfo
    worktree: WorktreeInfo


class WorktreeOpened(Data, frozen=True, tag="worktree_opened"):
    workspace: WorkspaceInfo
    worktree: WorktreeInfo
    already_open: bool


class WorktreeRemoved(Data, frozen=True, tag="worktree_removed"):
    workspace_id: str
    worktree: WorktreeInfo
    forced: bool
    workspace: WorkspaceInfo | None = None
