"""Moving the focus. Focusing anything in a tab marks all of that tab's agents seen."""

from msgspec.structs import replace

from herdr.events.panes import PaneFocused
from herdr.events.tabs import TabFocused
from herdr.events.workspaces import WorkspaceFocused
from herdr.model import geometry
from herdr.model.applying import applies
from herdr.model.deciding import Command, Draft
from herdr.model.lookup import active_pane, find_pane, find_tab, find_workspace
from herdr.model.state import Session


class FocusWorkspace(Command, frozen=True):
    workspace: str

    def decide(self, draft: Draft) -> None:
        draft.focus(active_pane(draft.state, find_workspace(draft.state, self.workspace)).id)


class FocusTab(Command, frozen=True):
    tab: str

    def decide(self, draft: Draft) -> None:
        draft.focus(find_tab(draft.state, self.tab).focused)


class FocusPane(Command, frozen=True):
    pane: str

    def decide(self, draft: Draft) -> None:
        draft.focus(find_pane(draft.state, self.pane).id)


class FocusNeighbor(Command, frozen=True):
    pane: str | None
    direction: geometry.Direction

    def decide(self, draft: Draft) -> None:
        pane = find_pane(draft.state, self.pane)
        if other := geometry.neighbor(draft.state.tabs[pane.tab], pane.id, self.direction):
            draft.focus(other)


@applies(WorkspaceFocused)
def _workspace_focused(state: Session, event: WorkspaceFocused) -> Session:
    return replace(state, focused_workspace=event.workspace)


@applies(TabFocused)
def _tab_focused(state: Session, event: TabFocused) -> Session:
    return state.with_workspace(state.tabs[event.tab].workspace, active_tab=event.tab)


@applies(PaneFocused)
def _pane_focused(state: Session, event: PaneFocused) -> Session:
    tab = state.tabs[state.panes[event.pane].tab]
    if tab.focused == event.pane:
        return state
    return state.with_tab(tab.id, focused=event.pane, previously_focused=tab.focused)
