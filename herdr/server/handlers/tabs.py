"""Tabs."""

from herdr.events.tabs import TabOpened
from herdr.model import Session
from herdr.model.closing import CloseTab
from herdr.model.focus import FocusTab
from herdr.model.lookup import active_pane, find_tab, find_workspace
from herdr.model.moving import MoveTab
from herdr.model.opening import OpenTab
from herdr.model.properties import RenameTab
from herdr.protocol.methods import tabs as api
from herdr.protocol.registry import Ok
from herdr.server.call import Call, handles
from herdr.server.new_panes import plan_pane


@handles(api.TabCreate)
async def create(call: Call, params: api.TabCreate) -> api.TabCreateResult:
    async def plan() -> OpenTab:
        workspace = find_workspace(call.state, params.workspace_id)
        pane = plan_pane(call.runtime, params.cwd, params.env, active_pane(call.state, workspace))
        return OpenTab(workspace.id, pane, call.runtime.stage, params.label or None, params.focus)

    change = await call.change_after(plan)
    tab, describe = change.after.tabs[change.first(TabOpened).tab], call.describe(change.after)
    return api.TabCreateResult(describe.tab(tab), describe.pane(change.after.panes[tab.root_pane]))


@handles(api.TabList)
async def list_all(call: Call, params: api.TabList) -> api.TabListResult:
    written = params.workspace_id
    workspace = None if written is None else find_workspace(call.state, written)
    return api.TabListResult(call.describe().tabs(workspace))


def _described(call: Call, state: Session, written: str) -> api.TabResult:
    return api.TabResult(call.describe(state).tab(find_tab(state, written)))


@handles(api.TabGet)
async def get(call: Call, params: api.TabGet) -> api.TabResult:
    return _described(call, call.state, params.tab_id)


@handles(api.TabFocus)
async def focus(call: Call, params: api.TabFocus) -> api.TabResult:
    change = await call.change(FocusTab(params.tab_id))
    return _described(call, change.after, params.tab_id)


@handles(api.TabRename)
async def rename(call: Call, params: api.TabRename) -> api.TabResult:
    change = await call.change(RenameTab(params.tab_id, params.label or None))
    return _described(call, change.after, params.tab_id)


@handles(api.TabMove)
async def move(call: Call, params: api.TabMove) -> api.TabListResult:
    state = (await call.change(MoveTab(params.tab_id, params.insert_index))).after
    workspace = state.workspaces[find_tab(state, params.tab_id).workspace]
    return api.TabListResult(call.describe(state).tabs(workspace))


@handles(api.TabClose)
async def close(call: Call, params: api.TabClose) -> Ok:
    await call.change(CloseTab(params.tab_id, call.runtime.config.ui.confirm_close))
    return Ok()
