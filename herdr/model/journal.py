"""What replay needs of the model when it has to set a record aside."""

from herdr.events.journal import EventSetAside
from herdr.model.applying import applies
from herdr.model.state import Session


def check_whole(state: Session) -> None:
    """Raise unless everything is in exactly one place, and the focus is on something."""
    placed = sorted((pane, tab.id) for tab in state.tabs_in() for pane in tab.panes)
    if not (
        placed == sorted((pane.id, pane.tab) for pane in state.panes.values())
        and sorted(tab.id for tab in state.tabs_in()) == sorted(state.tabs)
        and state.focused_workspace in (state.workspaces or [None])
        and all(workspace.active_tab in workspace.tabs for workspace in state.workspaces.values())
        and all({tab.focused, tab.root_pane} <= set(tab.panes) for tab in state.tabs.values())
    ):
        raise ValueError("it depends on a record that was set aside")


@applies(EventSetAside)
def _set_aside(state: Session, event: EventSetAside) -> Session:
    return state
