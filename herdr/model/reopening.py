"""Opening panes again as an earlier state had them, beside whatever is left of their neighbours."""

from collections.abc import Iterable
from typing import ClassVar

from msgspec.structs import replace

from herdr.events import ids
from herdr.events.reopening import Origin, PaneReopened
from herdr.events.tabs import Node, Split, TabFocused, TabMoved
from herdr.events.workspaces import WorkspaceMoved
from herdr.model import launches, tree
from herdr.model.applying import applies
from herdr.model.deciding import Command, Draft, NewPane
from herdr.model.opening import MAX_DEPTH, begin_tab, begin_workspace, next_pane_id, open_pane
from herdr.model.refusal import Refused
from herdr.model.state import Pane, Session, Tab, Workspace


def missing_from(state: Session, panes: Iterable[Pane]) -> list[Pane]:
    """Those of these earlier panes that are not open, as themselves or reopened."""
    present = {pane.first_terminal for pane in state.panes.values()}
    return [p for p in panes if p.first_terminal not in present and not p.purpose.overlay]


class Reopen(Command, frozen=True):
    """`panes` has the new pane for each id in `then`."""

    spawn_failure: ClassVar[str] = "reopen_failed"

    then: Session
    panes: dict[str, NewPane]
    focus: bool = False

    def decide(self, draft: Draft) -> None:
        wanted = [self.then.panes[pane] for pane in self.panes]
        if not wanted or missing_from(draft.state, wanted) != wanted:
            raise Refused("nothing_to_reopen", "that is open already")
        reopening = _Reopening(draft, self.then, self.panes)
        for workspace in self.then.workspaces.values():
            if any(pane.workspace == workspace.id for pane in wanted):
                reopening.workspace(workspace)
        if self.focus:
            new_ids = reopening.new_ids
            draft.focus(new_ids.get(self.then.focused_pane or "") or next(iter(new_ids.values())))

    def new_panes(self) -> list[NewPane]:
        return list(self.panes.values())


class _Reopening:
    def __init__(self, draft: Draft, then: Session, wanted: dict[str, NewPane]) -> None:
        self.draft = draft
        self.then = then
        self.wanted = wanted
        self.new_ids: dict[str, str] = {}

    def workspace(self, old: Workspace) -> None:
        draft = self.draft
        home = self._workspace_now(old)
        is_new = home is None
        if home is None:
            home = begin_workspace(draft, old.label, old.place, old.worktree)
        for tab in self.then.tabs_in(old):
            if any(pane in self.wanted for pane in tab.panes):
                self._tab(tab, home)
        if is_new:
            active = self._tab_now(old.active_tab, home)
            if active not in (None, draft.state.workspaces[home].active_tab):
                draft.emit(TabFocused(str(active)))
            position = list(self.then.workspaces).index(old.id)
            if position < len(draft.state.workspaces) - 1:
                draft.emit(WorkspaceMoved(home, position))

    def _workspace_now(self, old: Workspace) -> str | None:
        state = self.draft.state
        if old.id in state.workspaces:
            return old.id
        for pane in state.panes_in():
            if pane.origin is not None and ids.workspace_of(pane.origin.tab) == old.id:
                return pane.workspace
        # A checkout has one workspace.
        twins = (w.id for w in state.workspaces.values() if w.worktree == old.worktree is not None)
        return next(twins, None)

    def _tab_now(self, old: str, workspace: str) -> str | None:
        state = self.draft.state
        if old in state.tabs:
            return old
        panes = state.panes_in(state.workspaces[workspace])
        return next((pane.tab for pane in panes if pane.origin and pane.origin.tab == old), None)

    def _tab(self, old: Tab, workspace: str) -> None:
        draft = self.draft
        if (tab := self._tab_now(old.id, workspace)) is not None:
            layout = self._graft(old.layout, draft.state.tabs[tab].layout, tab)
            if any(
                len(tree.path_to(layout, pane) or ()) > MAX_DEPTH for pane in tree.leaves(layout)
            ):
                raise Refused(Reopen.spawn_failure, f"{tab} would be over {MAX_DEPTH} splits deep")
            draft.lay_out(tab, layout=layout, zoomed=False)
            return
        tab = begin_tab(
            draft, workspace, old.label, next_pane_id(draft.state, workspace), old.stage
        )
        built = self._build(old.layout, tab)
        focused = self.new_ids.get(old.focused, draft.state.tabs[tab].focused)
        draft.lay_out(tab, layout=built, focused=focused, zoomed=old.zoomed and built != focused)
        position = self.then.workspaces[old.workspace].tabs.index(old.id)
        if position < len(draft.state.workspaces[workspace].tabs) - 1:
            draft.emit(TabMoved(tab, position))

    def _build(self, old: Node, tab: str) -> Node | None:
        """Open the wanted panes of a part of the old layout, in its shape."""
        if isinstance(old, Split):
            first, second = self._build(old.first, tab), self._build(old.second, tab)
            return replace(old, first=first, second=second) if first and second else first or second
        if old not in self.wanted:
            return None
        former = self.then.panes[old]
        pane = self.new_ids[old] = open_pane(self.draft, tab, self.wanted[old])
        origin = Origin(former.id, former.tab, former.terminal, former.first_terminal)
        self.draft.emit(PaneReopened(pane, origin))
        if self.wanted[old].cwd == former.cwd:  # An agent must not start work somewhere else.
            launches.adopt(self.draft, pane, former.agent)
        return pane

    def _graft(self, old: Node, layout: Node, tab: str) -> Node:
        """`layout`, with each missing part of `old` split off from what was beside it."""
        if isinstance(old, Split) and self._survivors(old, tab):
            sides = [self._survivors(old.first, tab), self._survivors(old.second, tab)]
            for side, survivors in zip((old.first, old.second), sides, strict=True):
                layout = self._graft(side, layout, tab) if survivors else layout
            if all(sides):
                return layout
            kept, lost = ("first", old.second) if sides[0] else ("second", old.first)
            neighbours = self._survivors(old, tab)
            if (part := self._build(lost, tab)) is None:
                return layout
            return _split_off(layout, neighbours, replace(old, first=part, second=part), kept)
        part = self._build(old, tab)
        return layout if part is None else Split("right", 0.5, layout, part)

    def _survivors(self, old: Node, tab: str) -> set[str]:
        """The panes in `tab` that are, or stand for, panes of a part of the old layout."""
        terminals = {self.then.panes[pane].first_terminal for pane in tree.leaves(old)}
        panes = self.draft.state.panes.values()
        return {pane.id for pane in panes if pane.tab == tab and pane.first_terminal in terminals}


def _split_off(layout: Node, neighbours: set[str], split: Split, side: str) -> Node:
    """The smallest part that has all `neighbours` gives way to `split`, and becomes its `side`."""
    if isinstance(layout, Split):
        for name, child in (("first", layout.first), ("second", layout.second)):
            if neighbours <= set(tree.leaves(child)):
                return replace(layout, **{name: _split_off(child, neighbours, split, side)})
    return replace(split, **{side: layout})


@applies(PaneReopened)
def _pane_reopened(state: Session, event: PaneReopened) -> Session:
    return state.with_pane(event.pane, origin=event.origin)
