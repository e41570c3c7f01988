"""Reordering workspaces and tabs, and moving a pane to another tab."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from herdr.events import ids
from herdr.events.panes import PaneMoved
from herdr.events.tabs import Split, SplitDirection, Stage, TabMoved
from herdr.events.workspaces import WorkspaceMoved, WorkspacesReordered
from herdr.model import tree
from herdr.model.applying import applies, moved, without
from herdr.model.closing import close_empty_tab, vacate
from herdr.model.deciding import Command, Draft, TabCommand
from herdr.model.lookup import find_pane, find_tab, find_workspace, pane_or_none
from herdr.model.opening import (
    begin_tab,
    begin_workspace,
    insert_split,
    next_pane_id,
    with_new_pane,
)
from herdr.model.refusal import Refused
from herdr.model.state import Pane, Session

MoveObstacle = Literal["same_tab", "zoomed_tab"]

# Scripts in a pane keep the id that it started with, so the oldest is the one to keep.
MAX_FORMER_IDS = 64


class MoveWorkspace(Command, frozen=True):
    workspace: str
    insert_index: int

    def decide(self, draft: Draft) -> None:
        workspace = find_workspace(draft.state, self.workspace).id
        if _moves(tuple(draft.state.workspaces), workspace, self.insert_index, "workspace"):
            draft.emit(WorkspaceMoved(workspace, self.insert_index))


class MoveTab(TabCommand, frozen=True):
    insert_index: int

    def decide(self, draft: Draft) -> None:
        tab = find_tab(draft.state, self.tab)
        if _moves(draft.state.workspaces[tab.workspace].tabs, tab.id, self.insert_index, "tab"):
            draft.emit(TabMoved(tab.id, self.insert_index))


def _moves(order: tuple[str, ...], item: str, gap: int, kind: str) -> bool:
    if not 0 <= gap <= len(order):
        raise Refused(f"{kind}_move_failed", f"insert_index {gap} is not in 0..{len(order)}")
    return moved(order, item, gap) != order


class MoveWorkspaces(Command, frozen=True):
    workspaces: tuple[str, ...]
    before: str | None

    def decide(self, draft: Draft) -> None:
        state = draft.state
        block = tuple(find_workspace(state, written).id for written in self.workspaces)
        before = None if self.before is None else find_workspace(state, self.before).id
        if not block or len(set(block)) < len(block) or before in block:
            raise Refused(
                "workspace_move_block_failed",
                "name each workspace once, and put them before one that is not among them",
            )
        if _reordered(state, block, before) != list(state.workspaces):
            draft.emit(WorkspacesReordered(block, before))


def _reordered(state: Session, block: Sequence[str], before: str | None) -> list[str]:
    rest = [workspace for workspace in state.workspaces if workspace not in block]
    gap = len(rest) if before is None else rest.index(before)
    return [*rest[:gap], *block, *rest[gap:]]


class IntoTab(Struct, frozen=True):
    tab: str
    direction: SplitDirection
    beside: str | None = None
    ratio: float = 0.5


class IntoNewTab(Struct, frozen=True):
    """With no workspace, the pane's own."""

    workspace: str | None = None
    label: str | None = None


class IntoNewWorkspace(Struct, frozen=True):
    place: str
    label: str | None = None
    tab_label: str | None = None


class MovePane(Command, frozen=True):
    """Events come in Herdr's order: what closes, what opens, the move, then both layouts."""

    pane: str
    destination: IntoTab | IntoNewTab | IntoNewWorkspace
    focus: bool = False

    def decide(self, draft: Draft) -> None:
        if self.obstacle(draft.state):
            return
        pane = find_pane(draft.state, self.pane)
        stage = draft.state.tabs[pane.tab].stage
        match self.destination:
            case IntoTab(tab, direction, beside, ratio):
                target = _split_target(draft.state, tab, beside)
                _close_what_empties(draft, pane, target.workspace)
                arrived = _id_in(draft.state, target.workspace, pane)
                _move(draft, pane, target.tab, arrived)
                split = Split(direction, tree.clamp_ratio(ratio), target.id, arrived)
                insert_split(draft, target.tab, split, "pane_move_failed")
            case IntoNewTab(workspace, label):
                workspace = find_workspace(draft.state, workspace or pane.workspace).id
                _close_what_empties(draft, pane, workspace)
                arrived = _move_to_new_tab(draft, pane, workspace, label, stage)
            case IntoNewWorkspace(place, label, tab_label):
                _close_what_empties(draft, pane, None)
                workspace = begin_workspace(draft, label, place)
                arrived = _move_to_new_tab(draft, pane, workspace, tab_label, stage)
        if self.focus:
            draft.focus(arrived)

    def obstacle(self, state: Session) -> MoveObstacle | None:
        tabs = [state.tabs[find_pane(state, self.pane).tab]]
        if isinstance(self.destination, IntoTab):
            tabs.append(find_tab(state, self.destination.tab))
            if tabs[0] is tabs[1]:
                return "same_tab"
        return "zoomed_tab" if any(tab.zoomed for tab in tabs) else None


def _split_target(state: Session, written_tab: str, beside: str | None) -> Pane:
    tab = find_tab(state, written_tab)
    target = pane_or_none(state, beside or tab.focused)
    if target is None or target.tab != tab.id:
        raise Refused("target_pane_not_found", f"pane {beside} is not in tab {tab.id}")
    return target


def _id_in(state: Session, workspace: str, pane: Pane) -> str:
    return pane.id if workspace == pane.workspace else next_pane_id(state, workspace)


def _close_what_empties(draft: Draft, leaving: Pane, next_workspace: str | None) -> None:
    if draft.state.tabs[leaving.tab].layout == leaving.id:
        close_empty_tab(draft, leaving.tab, keep_workspace=next_workspace == leaving.workspace)


def _move(draft: Draft, pane: Pane, tab: str, new_id: str) -> None:
    draft.emit(PaneMoved(new_id, tab, pane.id))
    if pane.tab in draft.state.tabs:
        vacate(draft, pane.tab, pane.id)


def _move_to_new_tab(
    draft: Draft, pane: Pane, workspace: str, label: str | None, stage: Stage
) -> str:
    arrived = _id_in(draft.state, workspace, pane)
    tab = begin_tab(draft, workspace, label, arrived, stage)
    _move(draft, pane, tab, arrived)
    draft.lay_out(tab)
    return arrived


def _in_order(state: Session, order: Sequence[str]) -> Session:
    return replace(state, workspaces={each: state.workspaces[each] for each in order})


@applies(WorkspaceMoved)
def _workspace_moved(state: Session, event: WorkspaceMoved) -> Session:
    return _in_order(state, moved(list(state.workspaces), event.workspace, event.insert_index))


@applies(WorkspacesReordered)
def _workspaces_reordered(state: Session, event: WorkspacesReordered) -> Session:
    return _in_order(state, _reordered(state, event.workspaces, event.before))


@applies(TabMoved)
def _tab_moved(state: Session, event: TabMoved) -> Session:
    workspace = state.workspaces[ids.workspace_of(event.tab)]
    tabs = moved(workspace.tabs, event.tab, event.insert_index)
    return state.with_workspace(workspace.id, tabs=tabs)


@applies(PaneMoved)
def _pane_moved(state: Session, event: PaneMoved) -> Session:
    pane = state.panes[event.previous_pane]
    former = pane.former_ids
    if event.pane != pane.id:
        former = (*former[: MAX_FORMER_IDS - 1], pane.id)
    return with_new_pane(
        replace(state, panes=without(state.panes, pane.id)),
        replace(pane, id=event.pane, tab=event.tab, former_ids=former),
    )
