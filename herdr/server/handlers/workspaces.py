"""Workspaces."""

from herdr.events.workspaces import WorkspaceOpened
from herdr.model import Change
from herdr.model.closing import CloseWorkspace
from herdr.model.focus import FocusWorkspace
from herdr.model.lookup import active_pane, find_workspace
from herdr.model.moving import MoveWorkspace, MoveWorkspaces
from herdr.model.opening import OpenWorkspace
from herdr.model.properties import RenameWorkspace
from herdr.protocol.methods import workspaces as api
from herdr.protocol.registry import Ok
from herdr.server.call import Call, handles
from herdr.server.new_panes import plan_workspace


@handles(api.WorkspaceCreate)
async def create(call: Call, params: api.WorkspaceCreate) -> api.WorkspaceCreateResult:
    async def plan() -> OpenWorkspace:
        source, state = None, call.state
        if params.source_workspace_id is not None and not params.cwd:
            source = active_pane(state, find_workspace(state, params.source_workspace_id))
        label = params.label or None
        return await plan_workspace(
            call.runtime, params.cwd, params.env, source, label=label, focus=params.focus
        )

    change = await call.change_after(plan)
    state, describe = change.after, call.describe(change.after)
    workspace = state.workspaces[change.first(WorkspaceOpened).workspace]
    return api.WorkspaceCreateResult(
        describe.workspace(workspace),
        describe.tab(state.tabs[workspace.active_tab]),
        describe.pane(state.root_pane(workspace)),
    )


@handles(api.WorkspaceList)
async def list_all(call: Call, params: api.WorkspaceList) -> api.WorkspaceListResult:
    return api.WorkspaceListResult(call.describe().workspaces())


@handles(api.WorkspaceGet)
async def get(call: Call, params: api.WorkspaceGet) -> api.WorkspaceResult:
    workspace = find_workspace(call.state, params.workspace_id)
    return api.WorkspaceResult(call.describe().workspace(workspace))


def _changed(call: Call, change: Change, written: str) -> api.WorkspaceResult:
    workspace = find_workspace(change.after, written)
    return api.WorkspaceResult(call.describe(change.after).workspace(workspace))


@handles(api.WorkspaceFocus)
async def focus(call: Call, params: api.WorkspaceFocus) -> api.WorkspaceResult:
    change = await call.change(FocusWorkspace(params.workspace_id))
    return _changed(call, change, params.workspace_id)


@handles(api.WorkspaceRename)
async def rename(call: Call, params: api.WorkspaceRename) -> api.WorkspaceResult:
    change = await call.change(RenameWorkspace(params.workspace_id, params.label or None))
    return _changed(call, change, params.workspace_id)


@handles(api.WorkspaceMove)
async def move(call: Call, params: api.WorkspaceMove) -> api.WorkspaceListResult:
    change = await call.change(MoveWorkspace(params.workspace_id, params.insert_index))
    return api.WorkspaceListResult(call.describe(change.after).workspaces())


@handles(api.WorkspaceMoveBlock)
async def move_block(call: Call, params: api.WorkspaceMoveBlock) -> api.WorkspaceListResult:
    command = MoveWorkspaces(tuple(params.workspace_ids), params.before_workspace_id)
    return api.WorkspaceListResult(call.describe((await call.change(command)).after).workspaces())


@handles(api.WorkspaceClose)
async def close(call: Call, params: api.WorkspaceClose) -> Ok:
    await call.change(CloseWorkspace(params.workspace_id, params.close_group))
    return Ok()
