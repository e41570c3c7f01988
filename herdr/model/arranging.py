"""Rearranging the panes of one tab."""

from typing import ClassVar, Literal

from herdr.events.tabs import LayoutChanged, Split, Stage
from herdr.model import geometry, tree
from herdr.model.applying import applies
from herdr.model.deciding import Draft, PaneCommand, TabCommand
from herdr.model.lookup import find_pane, find_tab, pane_or_none
from herdr.model.refusal import Refused
from herdr.model.state import Pane, Session, Tab

ZoomMode = Literal["toggle", "on", "off"]
SwapObstacle = Literal["no_neighbor", "same_pane", "not_found", "cross_tab"]

MAX_RESIZE_STEP = 0.5


class StageTab(TabCommand, frozen=True):
    """Fit a tab to the client that shows it."""

    essential: ClassVar[bool] = True

    stage: Stage

    def decide(self, draft: Draft) -> None:
        tab = find_tab(draft.state, self.tab)
        if tab.stage != self.stage:
            draft.lay_out(tab.id, stage=self.stage)


class SetSplitRatio(TabCommand, frozen=True):
    path: tree.Path
    ratio: float

    def decide(self, draft: Draft) -> None:
        tab = find_tab(draft.state, self.tab)
        if not isinstance(tree.node_at(tab.layout, self.path), Split):
            raise Refused("split_not_found", f"tab {tab.id} has no split at that path")
        _set_ratio(draft, tab, self.path, self.ratio)


class ResizePane(PaneCommand, frozen=True):
    direction: geometry.Direction
    amount: float = 0.05

    def decide(self, draft: Draft) -> None:
        pane = find_pane(draft.state, self.pane)
        tab = draft.state.tabs[pane.tab]
        if divider := geometry.divider_beside(tab, pane.id, self.direction):
            step = min(abs(self.amount), MAX_RESIZE_STEP)
            sign = 1 if self.direction in ("right", "down") else -1
            _set_ratio(draft, tab, divider.path, divider.split.ratio + sign * step)


def _set_ratio(draft: Draft, tab: Tab, path: tree.Path, ratio: float) -> None:
    layout = tree.with_ratio(tab.layout, path, ratio)
    if layout != tab.layout:
        draft.lay_out(tab.id, layout=layout)


class SwapPanes(PaneCommand, frozen=True):
    """Swap `pane` with `other`, or else with its neighbour in `direction`."""

    other: str | None = None
    direction: geometry.Direction | None = None

    def decide(self, draft: Draft) -> None:
        source = find_pane(draft.state, self.pane)
        target, obstacle = self.target(draft.state)
        if target is not None and obstacle is None:
            layout = draft.state.tabs[source.tab].layout
            swapped = tree.substitute(layout, {source.id: target.id, target.id: source.id})
            draft.lay_out(source.tab, layout=swapped)
            draft.focus(source.id)

    def target(self, state: Session) -> tuple[Pane | None, SwapObstacle | None]:
        source = find_pane(state, self.pane)
        if self.direction is not None:
            beside = geometry.neighbor(state.tabs[source.tab], source.id, self.direction)
            return (state.panes[beside], None) if beside else (None, "no_neighbor")
        target = pane_or_none(state, self.other)
        if target is None:
            return None, "not_found"
        if target is source:
            return target, "same_pane"
        return target, None if target.tab == source.tab else "cross_tab"


class ZoomPane(PaneCommand, frozen=True):
    mode: ZoomMode = "toggle"

    def decide(self, draft: Draft) -> None:
        pane = find_pane(draft.state, self.pane)
        tab = draft.state.tabs[pane.tab]
        wanted = not tab.zoomed if self.mode == "toggle" else self.mode == "on"
        zoomed = wanted and isinstance(tab.layout, Split)
        if zoomed != tab.zoomed or tab.focused != pane.id:
            draft.lay_out(tab.id, zoomed=zoomed)
        draft.focus(pane.id)


@applies(LayoutChanged)
def _layout_changed(state: Session, event: LayoutChanged) -> Session:
    tab, panes = state.tabs[event.tab], tree.leaves(event.layout)
    previous = tab.previously_focused if event.focused == tab.focused else tab.focused
    return state.with_tab(
        tab.id,
        layout=event.layout,
        zoomed=event.zoomed,
        focused=event.focused,
        stage=event.stage,
        previously_focused=previous if previous in panes else None,
        root_pane=tab.root_pane if tab.root_pane in panes else panes[0],
    )
