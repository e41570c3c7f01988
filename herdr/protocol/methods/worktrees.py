"""Git worktrees, each in a workspace of its own."""

from typing import Annotated

from herdr.protocol.command_line import command
from herdr.protocol.fields import NewLabel, TakeFocus, about
from herdr.protocol.registry import Params, Result, method
from herdr.protocol.shapes import PaneInfo, TabInfo, WorkspaceInfo
from herdr.protocol.worktree_shapes import WorktreeInfo, WorktreeSourceInfo

SourceWorkspace = Annotated[
    str | None, about("A workspace in the repository; by default the focused one")
]
SourceDirectory = Annotated[str | None, about("A directory in the repository")]
Trust = Annotated[bool, about("Let Git use a repository that another user owns, this once")]


class WorktreeListResult(Result, frozen=True, tag="worktree_list"):
    """A new checkout goes in `directory`, and `suggested_branch` is a name that is free."""

    source: WorktreeSourceInfo
    worktrees: list[WorktreeInfo]
    directory: str
    suggested_branch: str


class WorktreeCreateResult(Result, frozen=True, tag="worktree_created"):
    workspace: WorkspaceInfo
    tab: TabInfo
    root_pane: PaneInfo
    worktree: WorktreeInfo


class WorktreeOpenResult(WorktreeCreateResult, frozen=True, tag="worktree_opened"):
    already_open: bool


class WorktreeRemoveResult(Result, frozen=True, tag="worktree_removed"):
    """`workspace_id` is empty if the checkout was not open."""

    workspace_id: str
    path: str
    forced: bool


@command("worktree list", flags={"--cwd --repo": "cwd"}, at_most_one="--workspace --cwd --repo")
@method("worktree.list", "read")
class WorktreeList(Params[WorktreeListResult], frozen=True):
    """List a repository's checkouts."""

    workspace_id: SourceWorkspace = None
    cwd: SourceDirectory = None
    trust_repository: Trust = False


@command(
    "worktree create",
    "[branch]",
    flags={"--cwd --repo": "cwd", "--branch": "branch"},
    paths="path",
    at_most_one="BRANCH --branch, --workspace --cwd --repo",
)
@method("worktree.create", "change")
class WorktreeCreate(Params[WorktreeCreateResult], frozen=True):
    """Check a branch out in a new worktree, and open a workspace there."""

    workspace_id: SourceWorkspace = None
    cwd: SourceDirectory = None
    branch: Annotated[str | None, about("An existing or new branch; by default a new one")] = None
    base: Annotated[str | None, about("Where a new branch starts; by default HEAD")] = None
    path: Annotated[str | None, about("Where to put it; by default in worktrees.directory")] = None
    label: NewLabel = None
    focus: TakeFocus = False
    trust_repository: Trust = False


@command(
    "worktree open",
    "[path]",
    flags={"--cwd --repo": "cwd", "--path": "path"},
    paths="path",
    at_least_one="PATH --path --branch",
    at_most_one="PATH --path --branch, --workspace --cwd --repo",
)
@method("worktree.open", "change")
class WorktreeOpen(Params[WorktreeOpenResult], frozen=True):
    """Open a workspace in an existing worktree, or find the one that is open."""

    workspace_id: SourceWorkspace = None
    cwd: SourceDirectory = None
    path: Annotated[str | None, about("The checkout's directory")] = None
    branch: Annotated[str | None, about("The branch that it has checked out")] = None
    label: NewLabel = None
    focus: TakeFocus = False
    trust_repository: Trust = False


@method("worktree.remove", "change")
class WorktreeRemove(Params[WorktreeRemoveResult], frozen=True):
    """Delete a worktree's checkout and close its workspace. The branch stays."""

    workspace_id: Annotated[str | None, about("The checkout's workspace")] = None
    name: Annotated[str | None, about("The checkout's directory name, branch or path")] = None
    cwd: Annotated[str | None, about("Look for the name in this repository only")] = None
    force: Annotated[bool, about("Delete uncommitted work too")] = False
    trust_repository: Trust = False
