"""Announcing worktrees."""

from herdr.events import worktrees
from herdr.events.worktrees import Checkout
from herdr.model import Change, Session
from herdr.protocol import pushed
from herdr.protocol import worktree_shapes as shapes
from herdr.protocol.shapes import WorkspaceInfo
from herdr.views.announce.registry import announces
from herdr.views.describe import Describer


def describe_checkout(checkout: Checkout, workspace: str | None) -> shapes.WorktreeInfo:
    return shapes.WorktreeInfo(
        path=checkout.path,
        label=checkout.repo_name,
        is_bare=checkout.bare,
        is_detached=checkout.branch is None and not checkout.bare,
        is_prunable=checkout.prunable,
        is_linked_worktree=checkout.linked,
        branch=checkout.branch,
        open_workspace_id=workspace,
    )


def _workspace(state: Session, workspace: str) -> WorkspaceInfo:
    return Describer(state).workspace(state.workspaces[workspace])


@announces(worktrees.WorktreeCreated)
def _created(event: worktrees.WorktreeCreated, change: Change) -> pushed.Data:
    checkout = describe_checkout(event.checkout, event.workspace)
    return shapes.WorktreeCreated(_workspace(change.after, event.workspace), checkout)


@announces(worktrees.WorktreeOpened)
def _opened(event: worktrees.WorktreeOpened, change: Change) -> pushed.Data:
    checkout = describe_checkout(event.checkout, event.workspace)
    workspace = _workspace(change.after, event.workspace)
    return shapes.WorktreeOpened(workspace, checkout, event.already_open)


@announces(worktrees.WorktreeRemoved)
def _removed(event: worktrees.WorktreeRemoved, change: Change) -> pushed.Data:
    last_seen = _workspace(change.before, event.workspace) if event.workspace else None
    checkout = describe_checkout(event.checkout, None)
    return shapes.WorktreeRemoved(event.workspace, checkout, event.forced, last_seen)
