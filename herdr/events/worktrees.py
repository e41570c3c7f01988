"""What happens to Git worktrees."""

from msgspec import Struct

from herdr.events.base import stored
from herdr.events.workspaces import WorkspaceEvent


class Checkout(Struct, frozen=True):
    """A worktree as Git listed it. With no branch it is detached, unless it is bare."""

    path: str
    repo_name: str
    linked: bool
    branch: str | None = None
    bare: bool = False
    prunable: bool = False


@stored("worktree.created")
class WorktreeCreated(WorkspaceEvent, frozen=True):
    checkout: Checkout


@stored("worktree.opened")
class WorktreeOpened(WorkspaceEvent, frozen=True):
    checkout: Checkout
    already_open: bool


@stored("worktree.removed")
class WorktreeRemoved(WorkspaceEvent, frozen=True):
    """`workspace` is empty if the checkout had none."""

    checkout: Checkout
    forced: bool
