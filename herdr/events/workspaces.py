"""What happens to workspaces."""

from msgspec import Struct

from herdr.events.base import Event, stored


class Worktree(Struct, frozen=True):
    """A workspace's membership of the group of one repository's checkouts."""

    repo_key: str
    repo_name: str
    repo_root: str
    checkout_path: str
    is_linked_worktree: bool


class Sidebar(Struct, frozen=True):
    """What the user has dragged or folded. None leaves it to the config."""

    width: int | None = None
    section_split: float | None = None
    folded_repos: tuple[str, ...] = ()


class WorkspaceEvent(Event, frozen=True):
    workspace: str


@stored("workspace.opened")
class WorkspaceOpened(WorkspaceEvent, frozen=True):
    label: str | None
    place: str
    worktree: Worktree | None = None


@stored("workspace.renamed")
class WorkspaceRenamed(WorkspaceEvent, frozen=True):
    label: str | None


@stored("workspace.relocated")
class WorkspaceRelocated(WorkspaceEvent, frozen=True):
    """Its root pane is in another repository or directory, whose name is `place`."""

    place: str


@stored("workspace.grouped")
class WorkspaceGrouped(WorkspaceEvent, frozen=True):
    worktree: Worktree | None


@stored("workspace.moved")
class WorkspaceMoved(WorkspaceEvent, frozen=True):
    insert_index: int


@stored("workspace.reordered")
class WorkspacesReordered(Event, frozen=True):
    workspaces: tuple[str, ...]
    before: str | None


@stored("workspace.focused")
class WorkspaceFocused(WorkspaceEvent, frozen=True):
    pass


@stored("workspace.closed")
class WorkspaceClosed(WorkspaceEvent, frozen=True):
    pass


@stored("sidebar.changed")
class SidebarChanged(Event, frozen=True):
    sidebar: Sidebar
