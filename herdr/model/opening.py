"""Opening workspaces, tabs and panes."""

from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from herdr.events import ids
from herdr.events.panes import PaneOpened
from herdr.events.tabs import Node, Split, SplitDirection, Stage, TabFocused, TabOpened
from herdr.events.workspaces import WorkspaceOpened, Worktree
from herdr.model import tree
from herdr.model.applying import applies
from herdr.model.closing import close_tab
from herdr.model.deciding import Command, Draft, NewPane, PaneCommand
from herdr.model.lookup import find_pane, find_tab, find_workspace
from herdr.model.refusal import Refused
from herdr.model.state import Pane, Session, Tab, Workspace

# Far deeper than a screen has cells for, and well within what the encoders can nest.
MAX_DEPTH = 256


class NewSplit(Struct, frozen=True):
    direction: SplitDirection
    ratio: float
    first: NewSplit | NewPane
    second: NewSplit | NewPane


def panes_of(plan: NewSplit | NewPane) -> list[NewPane]:
    return [plan] if isinstance(plan, NewPane) else panes_of(plan.first) + panes_of(plan.second)


class OpenWorkspace(Command, frozen=True):
    """`place` is the name of the pane's repository or directory."""

    spawn_failure: ClassVar[str] = "workspace_create_failed"

    pane: NewPane
    place: str
    stage: Stage
    label: str | None = None
    focus: bool = False
    worktree: Worktree | None = None

    def decide(self, draft: Draft) -> None:
        workspace = begin_workspace(draft, self.label, self.place, self.worktree)
        tab = open_tab(draft, workspace, None, self.pane, self.stage)
        if self.focus:
            draft.focus(tab.focused)

    def new_panes(self) -> list[NewPane]:
        return [self.pane]


class OpenTab(Command, frozen=True):
    spawn_failure: ClassVar[str] = "tab_create_failed"

    workspace: str | None
    plan: NewSplit | NewPane
    stage: Stage
    label: str | None = None
    focus: bool = False

    def decide(self, draft: Draft) -> None:
        tab = open_tab(draft, self.owner(draft.state), self.label, self.plan, self.stage)
        if self.focus:
            draft.focus(tab.focused)

    def owner(self, state: Session) -> str:
        return find_workspace(state, self.workspace).id

    def new_panes(self) -> list[NewPane]:
        return panes_of(self.plan)


class ApplyLayout(OpenTab, frozen=True):
    """Open a tab. One that it `replaces` closes, and hands on its label and its place in view."""

    spawn_failure: ClassVar[str] = "layout_apply_failed"

    replaces: str | None = None

    def decide(self, draft: Draft) -> None:
        if self.replaces is None:
            super().decide(draft)
            return
        old = find_tab(draft.state, self.replaces)
        label = old.label if self.label is None else self.label
        takes_focus = self.focus or draft.state.focused_tab == old.id
        was_active = draft.state.workspaces[old.workspace].active_tab == old.id
        close_tab(draft, old.id, keep_workspace=True)
        tab = open_tab(draft, old.workspace, label, self.plan, old.stage)
        if takes_focus:
            draft.focus(tab.focused)
        elif was_active and draft.state.workspaces[tab.workspace].active_tab != tab.id:
            draft.emit(TabFocused(tab.id))

    def owner(self, state: Session) -> str:
        if self.replaces is None:
            return super().owner(state)
        return find_tab(state, self.replaces).workspace


class SplitPane(PaneCommand, frozen=True):
    spawn_failure: ClassVar[str] = "pane_split_failed"

    new: NewPane
    direction: SplitDirection
    ratio: float = 0.5
    focus: bool = False

    def decide(self, draft: Draft) -> None:
        target = find_pane(draft.state, self.pane)
        pane = open_pane(draft, target.tab, self.new)
        split = Split(self.direction, tree.clamp_ratio(self.ratio), target.id, pane)
        insert_split(draft, target.tab, split, self.spawn_failure)
        if self.focus:
            draft.focus(pane)

    def new_panes(self) -> list[NewPane]:
        return [self.new]


def insert_split(draft: Draft, tab: str, split: Split, failure: str) -> None:
    """Put `split` where its first child, a pane of `tab`, is now."""
    assert isinstance(split.first, str)
    layout = draft.state.tabs[tab].layout
    if len(tree.path_to(layout, split.first) or ()) >= MAX_DEPTH:
        raise Refused(failure, f"{split.first} is already {MAX_DEPTH} splits deep; open a tab")
    draft.lay_out(tab, layout=tree.substitute(layout, {split.first: split}), zoomed=False)


def begin_workspace(
    draft: Draft, label: str | None, place: str, worktree: Worktree | None = None
) -> str:
    """Open a workspace, which the same command must give a tab."""
    workspace = ids.workspace_id(draft.state.next_workspace)
    draft.emit(WorkspaceOpened(workspace, label, place, worktree))
    return workspace


def begin_tab(draft: Draft, workspace: str, label: str | None, root_pane: str, stage: Stage) -> str:
    """Open a tab, in which the same command must put `root_pane`."""
    tab = ids.tab_id(workspace, draft.state.workspaces[workspace].next_tab)
    draft.emit(TabOpened(tab, label, root_pane, stage))
    return tab


def open_tab(
    draft: Draft, workspace: str, label: str | None, plan: NewSplit | NewPane, stage: Stage
) -> Tab:
    tab = begin_tab(draft, workspace, label, next_pane_id(draft.state, workspace), stage)

    def build(part: NewSplit | NewPane) -> Node:
        if isinstance(part, NewPane):
            return open_pane(draft, tab, part)
        ratio = tree.clamp_ratio(part.ratio)
        return Split(part.direction, ratio, build(part.first), build(part.second))

    draft.lay_out(tab, layout=build(plan))
    return draft.state.tabs[tab]


def open_pane(draft: Draft, tab: str, new: NewPane) -> str:
    """Open a pane, which the same command must put in the tab's layout."""
    pane = next_pane_id(draft.state, ids.workspace_of(tab))
    draft.emit(PaneOpened(pane, new.terminal, tab, new.cwd, new.label, new.right_click))
    return pane


def next_pane_id(state: Session, workspace: str) -> str:
    return ids.pane_id(workspace, state.workspaces[workspace].next_pane)


def with_new_pane(state: Session, pane: Pane) -> Session:
    counter = max(state.workspaces[pane.workspace].next_pane, ids.counter_of(pane.id) + 1)
    return replace(
        state.with_workspace(pane.workspace, next_pane=counter),
        panes={**state.panes, pane.id: pane},
        pane_of_terminal={**state.pane_of_terminal, pane.terminal: pane.id},
    )


@applies(WorkspaceOpened)
def _workspace_opened(state: Session, event: WorkspaceOpened) -> Session:
    workspace = Workspace(event.workspace, event.label, event.place, event.worktree)
    return replace(
        state,
        workspaces={**state.workspaces, workspace.id: workspace},
        next_workspace=max(state.next_workspace, ids.counter_of(workspace.id) + 1),
        focused_workspace=state.focused_workspace or workspace.id,
    )


@applies(TabOpened)
def _tab_opened(state: Session, event: TabOpened) -> Session:
    root = event.root_pane
    tab = Tab(event.tab, event.label, layout=root, root_pane=root, focused=root, stage=event.stage)
    workspace = state.workspaces[tab.workspace]
    return replace(state, tabs={**state.tabs, tab.id: tab}).with_workspace(
        workspace.id,
        tabs=(*workspace.tabs, tab.id),
        active_tab=workspace.active_tab or tab.id,
        next_tab=max(workspace.next_tab, ids.counter_of(tab.id) + 1),
    )


@applies(PaneOpened)
def _pane_opened(state: Session, event: PaneOpened) -> Session:
    pane = Pane(
        event.pane,
        event.terminal,
        state.next_serial,
        event.tab,
        event.cwd,
        event.label,
        event.right_click,
    )
    return replace(with_new_pane(state, pane), next_serial=state.next_serial + 1)
