"""Where panes are, and moving them."""

from herdr.events.panes import PaneMoved
from herdr.events.tabs import LayoutChanged, Split
from herdr.model import Change, Pane, Refused, Session, Tab, geometry, moving
from herdr.model.arranging import ResizePane, SwapObstacle, SwapPanes, ZoomPane
from herdr.model.focus import FocusNeighbor
from herdr.model.lookup import find_pane, pane_or_none
from herdr.protocol.methods import arranging as api
from herdr.server.call import Call, handles
from herdr.server.new_panes import place_of
from herdr.views.announce.structure import move_fields
from herdr.views.describe import Describer


def _with_tab(state: Session, written: str | None) -> tuple[Pane, Tab]:
    pane = find_pane(state, written)
    return pane, state.tabs[pane.tab]


def _subject(change: Change, written: str | None) -> tuple[Pane, Tab]:
    """The pane that a command named, and its tab afterwards."""
    pane = find_pane(change.before, written)
    return pane, change.after.tabs[pane.tab]


@handles(api.PaneLayout)
async def layout(call: Call, params: api.PaneLayout) -> api.PaneLayoutResult:
    _, tab = _with_tab(call.state, params.pane_id)
    return api.PaneLayoutResult(call.describe().layout(tab))


@handles(api.PaneEdges)
async def edges(call: Call, params: api.PaneEdges) -> api.PaneEdgesResult:
    pane, tab = _with_tab(call.state, params.pane_id)
    touched = geometry.edges(geometry.pane_rects(tab)[pane.id], tab.stage.area)
    return api.PaneEdgesResult(api.EdgesInfo(pane.id, *touched, call.describe().layout(tab)))


@handles(api.PaneNeighbor)
async def neighbor(call: Call, params: api.PaneNeighbor) -> api.PaneNeighborResult:
    pane, tab = _with_tab(call.state, params.pane_id)
    beside = geometry.neighbor(tab, pane.id, params.direction)
    return api.PaneNeighborResult(
        api.NeighborInfo(pane.id, params.direction, call.describe().layout(tab), beside)
    )


@handles(api.PaneFocusDirection)
async def focus(call: Call, params: api.PaneFocusDirection) -> api.PaneFocusDirectionResult:
    change = await call.change(FocusNeighbor(params.pane_id, params.direction))
    pane, tab = _subject(change, params.pane_id)
    found = geometry.neighbor(tab, pane.id, params.direction) is not None
    return api.PaneFocusDirectionResult(
        api.FocusOutcome(
            changed=found,
            source_pane_id=pane.id,
            layout=Describer(change.after).layout(tab),
            focused_pane_id=tab.focused,
            reason=None if found else "no_neighbor",
        )
    )


@handles(api.PaneResize)
async def resize(call: Call, params: api.PaneResize) -> api.PaneResizeResult:
    amount = 0.05 if params.amount is None else params.amount
    change = await call.change(ResizePane(params.pane_id, params.direction, amount))
    (pane, tab), changed = _subject(change, params.pane_id), change.has(LayoutChanged)
    rects = Describer(change.after).layout(tab)
    return api.PaneResizeResult(
        api.ResizeOutcome(changed, pane.id, tab.focused, rects, None if changed else "unchanged")
    )


@handles(api.PaneSwap)
async def swap(call: Call, params: api.PaneSwap) -> api.PaneSwapResult:
    named = (params.source_pane_id, params.target_pane_id)
    if (None in named) if params.direction is None else any(named):
        raise Refused("invalid_pane_swap", "give a direction, or else both a source and a target")
    written = params.pane_id if params.direction else params.source_pane_id
    command = SwapPanes(written, params.target_pane_id, params.direction)
    obstacle: SwapObstacle | None
    if params.direction is None and pane_or_none(call.state, written) is None:
        state, source, obstacle = call.state, str(written), "not_found"
        target = pane_or_none(state, params.target_pane_id)
        tab = state.tabs[(target or find_pane(state, None)).tab]
    else:
        change = await call.change(command)
        pane, tab = _subject(change, written)
        state, source, (target, obstacle) = change.after, pane.id, command.target(change.before)
    return api.PaneSwapResult(
        api.SwapOutcome(
            changed=obstacle is None,
            source_pane_id=source,
            focused_pane_id=tab.focused,
            layout=Describer(state).layout(tab),
            target_pane_id=target.id if target else params.target_pane_id,
            reason=obstacle,
        )
    )


@handles(api.PaneZoom)
async def zoom(call: Call, params: api.PaneZoom) -> api.PaneZoomResult:
    change = await call.change(ZoomPane(params.pane_id, params.mode))
    pane, tab = _subject(change, params.pane_id)
    zoom_changed = tab.zoomed != change.before.tabs[tab.id].zoomed
    focus_changed = change.before.focused_pane != pane.id
    reason: api.ZoomObstacle | None = None
    if not isinstance(tab.layout, Split):
        reason = "single_pane"
    elif not zoom_changed:
        reason = "already_zoomed" if tab.zoomed else "already_unzoomed"
    return api.PaneZoomResult(
        api.ZoomOutcome(
            changed=zoom_changed or focus_changed,
            zoom_changed=zoom_changed,
            focus_changed=focus_changed,
            pane_id=pane.id,
            focused_pane_id=tab.focused,
            zoomed=tab.zoomed,
            layout=Describer(change.after).layout(tab),
            reason=reason,
        )
    )


@handles(api.PaneMove)
async def move(call: Call, params: api.PaneMove) -> api.PaneMoveResult:
    destination: moving.IntoTab | moving.IntoNewTab | moving.IntoNewWorkspace
    match params.destination:
        case api.ToTab(tab_id, split, beside, ratio):
            destination = moving.IntoTab(tab_id, split, beside, 0.5 if ratio is None else ratio)
        case api.ToNewTab(workspace_id, label):
            destination = moving.IntoNewTab(workspace_id, label or None)
        case api.ToNewWorkspace(label, tab_label):
            leaving = pane_or_none(call.state, params.pane_id)
            place = await place_of(leaving.cwd) if leaving else ""
            destination = moving.IntoNewWorkspace(place, label or None, tab_label or None)
    command = moving.MovePane(params.pane_id, destination, params.focus)
    change = await call.change(command)
    was, state, describe = (
        find_pane(change.before, params.pane_id),
        change.after,
        call.describe(change.after),
    )
    event = next(change.all(PaneMoved), PaneMoved(was.id, was.tab, was.id))
    source, target = state.tabs.get(was.tab), state.tabs[event.tab]
    return api.PaneMoveResult(
        api.MoveOutcome(
            changed=change.has(PaneMoved),
            pane=describe.pane(state.panes[event.pane]),
            focused_pane_id=target.focused,
            target_layout=describe.layout(target),
            source_layout=describe.layout(source) if source else None,
            reason=command.obstacle(change.before),
            **move_fields(change, event),
        )
    )
