"""`decide`: from a command to its events, or a refusal. It reads no clock and does no I/O."""

from typing import Any, ClassVar

from msgspec import Struct
from msgspec.structs import replace

from herdr.events import Event
from herdr.events.agents import AgentSeen
from herdr.events.panes import PaneFocused, RightClick
from herdr.events.tabs import LayoutChanged, TabFocused
from herdr.events.workspaces import WorkspaceFocused
from herdr.model.applying import apply
from herdr.model.lookup import find_pane, find_tab
from herdr.model.state import Session


class Draft:
    """A decision in progress: the events so far, and the state that they lead to."""

    def __init__(self, state: Session, now: int) -> None:
        self.state = state
        self.now = now
        self.events: list[Event] = []
        self.pane_to_focus: str | None = None

    def emit(self, event: Event) -> None:
        self.state = apply(self.state, event)
        self.events.append(event)

    def focus(self, pane: str) -> None:
        """Focus a pane, with its tab and workspace, once the command's own events are out."""
        self.pane_to_focus = pane

    def lay_out(self, tab: str, /, **changes: Any) -> None:
        """Change a tab's `layout`, `zoomed`, `focused` or `stage`."""
        changed = replace(self.state.tabs[tab], **changes)
        self.emit(
            LayoutChanged(tab, changed.layout, changed.zoomed, changed.focused, changed.stage)
        )


class NewPane(Struct, frozen=True):
    """A pane to open. `argv` (None for a shell) and `env` are for its process, never stored."""

    terminal: str
    cwd: str
    label: str | None = None
    right_click: RightClick = "herdr"
    argv: tuple[str, ...] | None = None
    env: dict[str, str] = {}
    # The terminal whose private file it inherits.
    predecessor: str | None = None


class Command(Struct, frozen=True):
    """Ids in a command are as the caller wrote them; `decide` looks them up."""

    # Closes and observed facts may use the journal's reserve when the disk is full.
    essential: ClassVar[bool] = False
    spawn_failure: ClassVar[str] = "internal_error"

    def decide(self, draft: Draft) -> None:
        raise NotImplementedError

    def owner(self, state: Session) -> str | None:
        """The workspace whose actor carries this out. None is the session's."""
        return None

    def new_panes(self) -> list[NewPane]:
        """The processes that must be running before the events are stored."""
        return []


class TabCommand(Command, frozen=True):
    tab: str | None

    def owner(self, state: Session) -> str:
        return find_tab(state, self.tab).workspace


class PaneCommand(Command, frozen=True):
    pane: str | None

    def owner(self, state: Session) -> str:
        return find_pane(state, self.pane).workspace


def decide(state: Session, command: Command, now: int) -> list[Event]:
    return draft_of(state, command, now).events


def draft_of(state: Session, command: Command, now: int) -> Draft:
    draft = Draft(state, now)
    command.decide(draft)
    _settle_focus(state, draft)
    return draft


def _settle_focus(before: Session, draft: Draft) -> None:
    """Announce the focus if it moved, on request or because what held it has gone."""
    target = draft.pane_to_focus or draft.state.focused_pane
    if target is None:
        return
    pane = draft.state.panes[target]
    if (
        target != before.focused_pane
        or pane.tab != before.focused_tab
        or _position(before, pane.workspace) != _position(draft.state, pane.workspace)
    ):
        draft.emit(WorkspaceFocused(pane.workspace))
        draft.emit(TabFocused(pane.tab))
        draft.emit(PaneFocused(pane.id))
    if draft.pane_to_focus is not None or pane.tab != before.focused_tab:
        for shown in draft.state.panes_in(draft.state.tabs[pane.tab]):
            if not shown.agent.seen:
                draft.emit(AgentSeen(shown.id, draft.now))


def _position(state: Session, workspace: str) -> int:
    return list(state.workspaces).index(workspace)
