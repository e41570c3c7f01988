"""Taking over a session that the original Herdr saved."""

from herdr.events.base import stored
from herdr.events.workspaces import WorkspaceEvent


@stored("workspace.imported")
class WorkspaceImported(WorkspaceEvent, frozen=True):
    """Herdr has used the tab and pane numbers below these."""

    next_tab: int
    next_pane: int
