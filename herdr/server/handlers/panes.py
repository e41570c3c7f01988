"""Opening, describing, naming and closing panes."""

from herdr.events.panes import PaneOpened
from herdr.host import processes
from herdr.model import Session
from herdr.model.closing import ClosePane
from herdr.model.focus import FocusPane
from herdr.model.lookup import active_pane, find_pane, find_workspace
from herdr.model.opening import SplitPane
from herdr.model.properties import RenamePane, RouteRightClicks
from herdr.protocol.methods import panes as api
from herdr.protocol.registry import Ok
from herdr.server.call import Call, handles
from herdr.server.new_panes import plan_pane


def _described(call: Call, state: Session, written: str) -> api.PaneResult:
    return api.PaneResult(call.describe(state).pane(find_pane(state, written)))


@handles(api.PaneSplit)
async def split(call: Call, params: api.PaneSplit) -> api.PaneResult:
    async def plan() -> SplitPane:
        if params.target_pane_id is None and params.workspace_id is not None:
            target = active_pane(call.state, find_workspace(call.state, params.workspace_id))
        else:
            target = find_pane(call.state, params.target_pane_id)
        new = plan_pane(
            call.runtime, params.cwd, params.env, target, right_click=params.right_click
        )
        ratio = 0.5 if params.ratio is None else params.ratio
        return SplitPane(target.id, new, params.direction, ratio, params.focus)

    change = await call.change_after(plan)
    return _described(call, change.after, change.first(PaneOpened).pane)


@handles(api.PaneList)
async def list_all(call: Call, params: api.PaneList) -> api.PaneListResult:
    written = params.workspace_id
    workspace = None if written is None else find_workspace(call.state, written)
    return api.PaneListResult(call.describe().panes(workspace))


@handles(api.PaneGet)
async def get(call: Call, params: api.PaneGet) -> api.PaneResult:
    return _described(call, call.state, params.pane_id)


@handles(api.PaneCurrent)
async def current(call: Call, params: api.PaneCurrent) -> api.PaneCurrentResult:
    return api.PaneCurrentResult(call.describe().pane(find_pane(call.state, params.caller_pane_id)))


@handles(api.PaneFocus)
async def focus(call: Call, params: api.PaneFocus) -> api.PaneResult:
    change = await call.change(FocusPane(params.pane_id))
    return _described(call, change.after, params.pane_id)


@handles(api.PaneRename)
async def rename(call: Call, params: api.PaneRename) -> api.PaneResult:
    change = await call.change(RenamePane(params.pane_id, (params.label or "").strip() or None))
    return _described(call, change.after, params.pane_id)


@handles(api.PaneInputSet)
async def set_input(call: Call, params: api.PaneInputSet) -> Ok:
    await call.change(RouteRightClicks(params.pane_id, params.right_click))
    return Ok()


@handles(api.PaneClose)
async def close(call: Call, params: api.PaneClose) -> Ok:
    await call.change(ClosePane(params.pane_id, call.runtime.config.ui.confirm_close))
    return Ok()


@handles(api.PaneProcessInfo)
async def process_info(call: Call, params: api.PaneProcessInfo) -> api.PaneProcessResult:
    pane = find_pane(call.state, params.pane_id)
    actor = call.runtime.panes.get(pane.terminal)
    if actor is None:
        return api.PaneProcessResult(api.PaneProcesses(pane.id))
    group = actor.foreground_group()
    members = [
        api.ProcessInfo(
            pid=process.pid,
            name=process.name,
            argv=list(process.argv),
            argv0=next(iter(process.argv), None),
            cmdline=" ".join(process.argv) or None,
            cwd=processes.cwd_of(process.pid),
        )
        for process in (processes.group_members(group, actor.held.pid) if group else [])
    ]
    return api.PaneProcessResult(api.PaneProcesses(pane.id, actor.held.pid, group, members))
