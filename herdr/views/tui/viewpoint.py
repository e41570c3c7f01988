"""Where this client is looking. Other clients look where they like."""

from typing import NamedTuple

from herdr.events.panes import PaneFocused
from herdr.model import Pane, Session, Tab, Workspace
from herdr.protocol import stream


class Place(NamedTuple):
    workspace: Workspace
    tab: Tab
    pane: Pane


def place_of(state: Session, pane: Pane) -> Place:
    return Place(state.workspaces[pane.workspace], state.tabs[pane.tab], pane)


def place_in(state: Session, workspace: Workspace) -> Place:
    return place_of(state, state.panes[state.tabs[workspace.active_tab].focused])


class Viewpoint:
    def __init__(self, client: str) -> None:
        self.here: Place | None = None
        self.last_pane: str | None = None
        # Panes that we went to without waiting. Their news must not pull us back later.
        self.unconfirmed: list[str] = []
        self._client = client

    def go(self, state: Session, pane: str | None) -> None:
        if self.here and self.here.pane.id != pane:
            self.last_pane = self.here.pane.id
        self.here = place_of(state, state.panes[pane]) if pane else None

    def keep_up(self, before: Session, state: Session, change: stream.Changed | None) -> None:
        """Follow our own commands and the API's; otherwise stay as near as we can."""
        if change and self._is_led_by(before, state, change):
            self.go(state, state.focused_pane)
        else:
            self.go(state, self._nearest(state))

    def _is_led_by(self, before: Session, state: Session, change: stream.Changed) -> bool:
        overtaken = state.focused_pane in self.unconfirmed[:-1]
        if change.client not in (None, self._client) or overtaken:
            return False
        # The focus also moves because its pane closed, which is nothing to a client elsewhere.
        displaced = before.focused_pane is not None and before.focused_pane not in state.panes
        events = stream.unpack_events(change.events)
        return not displaced and any(isinstance(event, PaneFocused) for event in events)

    def _nearest(self, state: Session) -> str | None:
        if self.here:
            workspace, tab, pane = self.here
            if now := state.tabs.get(tab.id):
                stays = pane.id in now.panes and (not now.zoomed or pane.id in self.unconfirmed)
                return pane.id if stays else now.focused
            if workspace.id in state.workspaces:
                return place_in(state, state.workspaces[workspace.id]).pane.id
        return state.focused_pane
