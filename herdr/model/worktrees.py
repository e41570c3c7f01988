"""Workspaces for a repository's checkouts. Git's part is done before these commands run."""

import re
from random import Random
from typing import ClassVar

from msgspec.structs import replace

from herdr.events import Event
from herdr.events.workspaces import WorkspaceGrouped, WorkspaceRenamed, Worktree
from herdr.events.worktrees import Checkout, WorktreeCreated, WorktreeOpened, WorktreeRemoved
from herdr.model.applying import applies
from herdr.model.closing import CloseWorkspace
from herdr.model.deciding import Command, Draft, NewPane
from herdr.model.lookup import active_pane
from herdr.model.opening import OpenWorkspace
from herdr.model.refusal import Refused
from herdr.model.state import Session, Workspace

_ADJECTIVES = ("amber", "brisk", "deft", "early", "keen", "mellow", "nimble", "sturdy", "tidy")
_NOUNS = ("alpaca", "bison", "collie", "heifer", "ibex", "lamb", "mustang", "oryx", "yak")
_LONGEST_SLUG = 100


def slug(branch: str) -> str:
    """The name of a branch's directory."""
    words = re.sub(r"[^A-Za-z0-9]+", "-", branch).lower()
    return words.lstrip("-")[:_LONGEST_SLUG].rstrip("-") or "worktree"


def suggest_branch(random: Random) -> str:
    words = random.choice(_ADJECTIVES), random.choice(_NOUNS), f"{random.getrandbits(16):04x}"
    return "worktree/" + "-".join(words)


def workspaces_of(state: Session, checkout_path: str) -> list[Workspace]:
    """By recorded membership, wherever their shells have gone since."""
    return [
        workspace
        for workspace in state.workspaces.values()
        if workspace.worktree is not None and workspace.worktree.checkout_path == checkout_path
    ]


class OpenWorktree(Command, frozen=True):
    """`parent` and `workspace` are each an open workspace's id, or how to open one."""

    spawn_failure: ClassVar[str] = "worktree_open_failed"

    main: Worktree
    checkout: Checkout
    parent: OpenWorkspace | str | None
    workspace: OpenWorkspace | str
    label: str | None = None
    focus: bool = False

    def decide(self, draft: Draft) -> None:
        if isinstance(self.parent, OpenWorkspace) or self.parent in draft.state.workspaces:
            _join(draft, self.parent or "", self.main, None)
        if isinstance(self.workspace, str) and self.workspace not in draft.state.workspaces:
            raise Refused("stale_worktree_operation", f"{self.workspace} closed meanwhile; retry")
        membership = replace(
            self.main, checkout_path=self.checkout.path, is_linked_worktree=self.checkout.linked
        )
        workspace = _join(draft, self.workspace, membership, self.label)
        draft.emit(self._outcome(workspace))
        if self.focus:
            draft.focus(active_pane(draft.state, draft.state.workspaces[workspace]).id)

    def _outcome(self, workspace: str) -> Event:
        return WorktreeOpened(workspace, self.checkout, isinstance(self.workspace, str))

    def new_panes(self) -> list[NewPane]:
        openings = (self.parent, self.workspace)
        return [opening.pane for opening in openings if isinstance(opening, OpenWorkspace)]


class OpenNewWorktree(OpenWorktree, frozen=True):
    spawn_failure: ClassVar[str] = "worktree_create_failed"

    def _outcome(self, workspace: str) -> Event:
        return WorktreeCreated(workspace, self.checkout)


def _join(
    draft: Draft, target: OpenWorkspace | str, membership: Worktree, label: str | None
) -> str:
    if isinstance(target, OpenWorkspace):
        replace(target, worktree=membership, label=label).decide(draft)
        return draft.state.panes[draft.state.pane_of_terminal[target.pane.terminal]].workspace
    if draft.state.workspaces[target].worktree != membership:
        draft.emit(WorkspaceGrouped(target, membership))
    if label is not None:
        draft.emit(WorkspaceRenamed(target, label))
    return target


class RecordRemoval(Command, frozen=True):
    """A checkout has been deleted."""

    essential: ClassVar[bool] = True

    checkout: Checkout
    forced: bool
    workspace: str | None

    def decide(self, draft: Draft) -> None:
        members = (workspace.id for workspace in workspaces_of(draft.state, self.checkout.path))
        closing = [
            w for w in dict.fromkeys((self.workspace, *members)) if w in draft.state.workspaces
        ]
        for workspace in closing:
            CloseWorkspace(str(workspace)).decide(draft)
        draft.emit(WorktreeRemoved(next(filter(None, closing), ""), self.checkout, self.forced))


def _changes_nothing(state: Session, event: Event) -> Session:
    return state


for _event_type in (WorktreeCreated, WorktreeOpened, WorktreeRemoved):
    applies(_event_type)(_changes_nothing)
