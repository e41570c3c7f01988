"""A tab's layout as a tree that can be saved and applied."""

from herdr.events.tabs import TabOpened
from herdr.model import Pane, Refused, Session, Tab
from herdr.model.arranging import SetSplitRatio
from herdr.model.deciding import NewPane
from herdr.model.lookup import active_pane, find_pane, find_tab, find_workspace
from herdr.model.opening import ApplyLayout, NewSplit, panes_of
from herdr.protocol.methods import layouts as api
from herdr.server.call import Call, handles
from herdr.server.new_panes import plan_pane

MAX_PANES, MAX_DEPTH = 24, 16


def _named_tab(state: Session, tab_id: str | None, pane_id: str | None) -> Tab:
    if tab_id is not None and pane_id is not None:
        raise Refused("layout_not_found", "name a tab or a pane, not both")
    try:
        return find_tab(state, tab_id if pane_id is None else find_pane(state, pane_id).tab)
    except Refused as refusal:
        raise Refused("layout_not_found", refusal.message) from None


@handles(api.LayoutExport)
async def export(call: Call, params: api.LayoutExport) -> api.LayoutExportResult:
    tab = _named_tab(call.state, params.tab_id, params.pane_id)
    return api.LayoutExportResult(call.describe().layout_tree(tab))


def _plan(
    call: Call, node: api.PaneNode | api.SplitNode, source: Pane, depth: int = 1
) -> NewPane | NewSplit:
    if depth > MAX_DEPTH:
        raise Refused("invalid_layout", f"a layout has at most {MAX_DEPTH} levels")
    if isinstance(node, api.SplitNode):
        first, second = (_plan(call, half, source, depth + 1) for half in (node.first, node.second))
        return NewSplit(node.direction, node.ratio, first, second)
    if node.command is not None and not (node.command and node.command[0]):
        raise Refused("invalid_layout", "a pane's command is empty")
    argv = None if node.command is None else tuple(node.command)
    label = (node.label or "").strip() or None
    return plan_pane(call.runtime, node.cwd, node.env, source, label=label, argv=argv)


@handles(api.LayoutApply)
async def apply(call: Call, params: api.LayoutApply) -> api.LayoutApplyResult:
    async def plan() -> ApplyLayout:
        state, replaced = call.state, None
        if params.tab_id is None:
            source = active_pane(state, find_workspace(state, params.workspace_id))
        elif params.workspace_id is None:
            source = state.panes[find_tab(state, params.tab_id).focused]
            replaced = source.tab
        else:
            raise Refused("invalid_target", "name a tab to replace or a workspace, not both")
        tree = _plan(call, params.root, source)
        if len(panes_of(tree)) > MAX_PANES:
            raise Refused("invalid_layout", f"a layout has at most {MAX_PANES} panes")
        stage, label = call.runtime.stage, params.tab_label or None
        return ApplyLayout(source.workspace, tree, stage, label, params.focus, replaced)

    change = await call.change_after(plan)
    tab = change.after.tabs[change.first(TabOpened).tab]
    return api.LayoutApplyResult(call.describe(change.after).layout_tree(tab))


@handles(api.LayoutSetSplitRatio)
async def set_ratio(call: Call, params: api.LayoutSetSplitRatio) -> api.LayoutRatioResult:
    async def plan() -> SetSplitRatio:
        tab = _named_tab(call.state, params.tab_id, params.pane_id)
        return SetSplitRatio(tab.id, tuple(params.path), params.ratio)

    state = (await call.change_after(plan)).after
    tab = _named_tab(state, params.tab_id, params.pane_id)
    return api.LayoutRatioResult(call.describe(state).layout_tree(tab))
