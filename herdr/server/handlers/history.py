"""Looking back, and reopening."""

from collections.abc import Callable
from functools import partial

import trio

from herdr.actors.cursor import refusing_unreadable
from herdr.events.reopening import PaneReopened
from herdr.events.tabs import TabOpened
from herdr.events.workspaces import WorkspaceOpened
from herdr.host.clock import now_ms
from herdr.journal.replay import Replay
from herdr.model import Pane, Refused, Session
from herdr.model.deciding import NewPane
from herdr.model.reopening import Reopen
from herdr.protocol.methods import history as api
from herdr.server.call import Call, handles
from herdr.server.new_panes import plan_pane
from herdr.views.history import closed, timeline


async def look_back[T](call: Call, project: Callable[[Replay[Session], int], T]) -> T:
    """Run a projection of the journal up to its last commit, off the loop."""
    store = call.runtime.store
    with refusing_unreadable():
        return await trio.to_thread.run_sync(project, store.past, store.seq, abandon_on_cancel=True)


@handles(api.SessionTimeline)
async def show_timeline(call: Call, params: api.SessionTimeline) -> api.Timeline:
    project = partial(timeline.timeline, since=params.since, now=now_ms(), running=True)
    return await look_back(call, project)


@handles(api.SessionClosed)
async def list_closed(call: Call, params: api.SessionClosed) -> api.ClosedList:
    project = partial(closed.closed_list, state=call.state, now=now_ms(), limit=params.limit)
    return await look_back(call, project)


@handles(api.SessionReopen)
async def reopen(call: Call, params: api.SessionReopen) -> api.Reopened:
    async def plan() -> Reopen:
        then, panes = await _wanted(call, params)
        new = {pane.id: await _successor(call, pane) for pane in panes}
        for workspace in then.workspaces.values():
            if (
                workspace.worktree
                and not await trio.Path(workspace.worktree.checkout_path).exists()
            ):
                then = then.with_workspace(workspace.id, worktree=None)
        return Reopen(then, new, params.focus)

    change = await call.change_after(plan)
    state, describe = change.after, call.describe(change.after)
    reopened = list(change.all(PaneReopened))
    return api.Reopened(
        [describe.workspace(state.workspaces[e.workspace]) for e in change.all(WorkspaceOpened)],
        [describe.tab(state.tabs[event.tab]) for event in change.all(TabOpened)],
        [describe.pane(state.panes[event.pane]) for event in reopened],
        {event.origin.pane: event.pane for event in reopened},
    )


async def _wanted(call: Call, params: api.SessionReopen) -> tuple[Session, list[Pane]]:
    state, now = call.state, now_ms()
    if params.at is None:
        return await look_back(
            call, partial(closed.find, state=state, now=now, former_id=params.id)
        )
    if params.id is not None:
        raise Refused("invalid_request", "give id or at, not both")
    return await look_back(call, partial(closed.open_at, state=state, now=now, at=params.at))


async def _successor(call: Call, pane: Pane) -> NewPane:
    """A shell like the one that `pane` had; in the home directory if its own is gone."""
    secrets = await trio.to_thread.run_sync(call.runtime.pane_files.read, pane.terminal)
    cwd = pane.cwd if await trio.Path(pane.cwd).is_dir() else "~"
    return plan_pane(
        call.runtime,
        cwd,
        secrets.env,
        label=pane.label,
        right_click=pane.right_click,
        predecessor=pane.terminal,
    )
