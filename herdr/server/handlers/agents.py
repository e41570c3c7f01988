"""Finding, naming, starting and reading agents."""

import contextlib

import trio

from herdr.actors.agent.actor import AgentActor
from herdr.actors.agent.sight import screen_of
from herdr.agents import remote
from herdr.agents.explain import explain
from herdr.agents.resume import repeatable_options
from herdr.events.agent_views import AgentView
from herdr.events.agents import AgentLaunched
from herdr.host.clock import now_ms
from herdr.host.paths import agent_downloads_dir
from herdr.model import Change, Pane, Refused, Session, decide
from herdr.model.agent_view import ClearAgentView, SetAgentView
from herdr.model.agents import RenameAgent, check_name, find_agent
from herdr.model.focus import FocusPane
from herdr.model.launches import DEFAULT_TIMEOUT_MS, LaunchAgent
from herdr.model.metadata import CONTROLS
from herdr.protocol.methods import agents as api
from herdr.protocol.methods.output import ReadResult
from herdr.protocol.registry import Ok
from herdr.server.agent_reading import last_lines, reaches_beyond_screen, read_with_history
from herdr.server.agent_waits import Pinned, Watch
from herdr.server.call import Call, handles
from herdr.server.handlers.input import keystrokes
from herdr.server.reading import read_info
from herdr.server.server import Server, service

PLUGIN_SOURCE = "plugin:"
# Waiting this long for a dialog to go keeps an `agent wait` that follows from seeing it again.
DIALOG_PATIENCE = 1.5
_MOVES = frozenset(("up", "down", "left", "right", "tab"))


def running_agent(call: Call, target: str) -> tuple[Pane, AgentActor]:
    pane = find_agent(call.state, target)
    return pane, call.running_pane(pane.id, "agent_pane_unavailable")[1].agent


def _result(call: Call, change: Change, target: str) -> api.AgentResult:
    pane = change.after.panes[find_agent(change.before, target).id]
    return api.AgentResult(call.describe(change.after).agent(pane))


@handles(api.AgentList)
async def list_agents(call: Call, _: api.AgentList) -> api.AgentListResult:
    return api.AgentListResult(call.describe().agents())


@handles(api.AgentGet)
async def get(call: Call, params: api.AgentGet) -> api.AgentResult:
    return api.AgentResult(call.describe().agent(find_agent(call.state, params.target)))


@handles(api.AgentFocus)
async def focus(call: Call, params: api.AgentFocus) -> api.AgentResult:
    async def prepare() -> FocusPane:
        return FocusPane(find_agent(call.state, params.target).id)

    return _result(call, await call.change_after(prepare), params.target)


@handles(api.AgentRename)
async def rename(call: Call, params: api.AgentRename) -> api.AgentResult:
    return _result(call, await call.change(RenameAgent(params.target, params.name)), params.target)


@handles(api.AgentStart)
async def start(call: Call, params: api.AgentStart) -> api.AgentStarted:
    check_name(params.name)
    kind = call.runtime.kinds.find(params.kind)
    if kind is None:
        kinds = ", ".join(each.id for each in call.runtime.kinds)
        raise Refused("unsupported_agent_kind", f"{params.kind:.80} is not one of {kinds}")
    if any(map(CONTROLS.search, params.args)):
        raise Refused("invalid_agent_argument", "an argument holds a control character")
    timeout_ms = DEFAULT_TIMEOUT_MS if params.timeout_ms is None else params.timeout_ms
    command = LaunchAgent(params.pane_id, kind.id, params.name, timeout_ms)
    argv, options = [kind.executable, *params.args], repeatable_options(kind, params.args)

    async def launch(key: str | None) -> Change:
        decide(call.runtime.store.newest, command, 0)  # Refuse now, not after a wait for the shell.
        _, pane = call.running_pane(params.pane_id, "agent_pane_unavailable")
        return await pane.agent.launcher.start(command, argv, options, call.cause, key)

    change = await call.once(launch)
    return api.AgentStarted(call.describe(change.after).agent(_launched(change)), argv)


@handles(api.AgentRestart)
async def restart(call: Call, params: api.AgentRestart) -> api.AgentStarted:
    async def relaunch(key: str | None) -> Change:
        pane = _parked(call.state, params.target) or find_agent(call.state, params.target)
        _, actor = call.running_pane(pane.id, "agent_pane_unavailable")
        return await actor.agent.launcher.restart(call.cause, key)

    change = await call.once(relaunch)
    pane = _launched(change)
    _, actor = call.running_pane(pane.id, "agent_pane_unavailable")
    argv = actor.agent.launcher.resume_command(change.before.panes[pane.id].agent)
    return api.AgentStarted(call.describe(change.after).agent(pane), argv)


def _parked(state: Session, target: str) -> Pane | None:
    """A running agent's name comes before the one that a parked agent had."""
    for pane in sorted(state.panes.values(), key=lambda pane: pane.agent.parked is not None):
        parked = pane.agent.parked
        if target in (pane.id, parked.name if parked else pane.agent.name):
            return pane if parked else None
    return None


def _launched(change: Change) -> Pane:
    if not change.has(AgentLaunched):
        raise Refused("agent_not_running", "the pane has closed")
    return change.after.panes[change.first(AgentLaunched).pane]


@handles(api.AgentSendKeys)
async def send_keys(call: Call, params: api.AgentSendKeys) -> Ok:
    pane, actor = running_agent(call, params.target)
    agent, keys = Pinned(pane, params.target), keystrokes(params.keys)
    if actor.sight and actor.state.state == "blocked":
        opens_at = actor.state.since + actor.sight.kind.input.dialog_guard_ms
        await trio.sleep(max(0, opens_at - now_ms()) / 1000)
    actor.look(probe=True)
    if not actor.in_front:
        raise Refused("agent_not_ready", "no agent of a known kind is in the pane's foreground")
    dialog_since = actor.state.since if actor.state.state == "blocked" else None
    await actor.pane.send(keys, "agent_send_keys_failed")
    await actor.pane.input.flush()
    if dialog_since and not _MOVES.issuperset(params.keys):
        with contextlib.suppress(Refused), trio.move_on_after(DIALOG_PATIENCE):
            await Watch(call.runtime.store).until(
                lambda state: agent.find(state).agent.since != dialog_since
            )
    return Ok()


@handles(api.AgentRead)
async def read(call: Call, params: api.AgentRead) -> ReadResult:
    pane, actor = running_agent(call, params.target)
    source, lines, format = params.source, params.lines, params.format
    if params.turn is not None:
        rows = await actor.history.of_turn(params.turn, params.scroll)
        content = last_lines(rows, lines, source)
        return ReadResult(read_info(call.runtime, actor.pane, source, "text", content))
    busy = pane.agent.process is not None and pane.agent.state != "idle"
    if busy and lines is not None and reaches_beyond_screen(actor.pane, source, lines, format):
        raise Refused(
            "agent_not_idle",
            "lines above the screen can be read only while the agent is idle; "
            "wait for it, or use --source visible",
        )
    info = await read_with_history(call.runtime, actor.pane, source, lines, format, params.scroll)
    return ReadResult(info)


@handles(api.AgentExplain)
async def explain_agent(call: Call, params: api.AgentExplain) -> api.AgentExplained:
    pane, actor = running_agent(call, params.target)
    agent = pane.agent
    kind = call.runtime.kinds.find(agent.process.kind if agent.process else agent.label or "")
    if kind is None:
        raise Refused("agent_explain_unavailable", "the agent is of no kind that has rules")
    explanation = explain(
        kind.id,
        kind,
        screen_of(actor.pane.screen.terminal),
        hook_state=agent.state if agent.ignores_screen else None,
        check=remote.last_status(agent_downloads_dir()).agents.get(kind.id),
    )
    return api.AgentExplained(explanation | {"hook_source": agent.authority_source})


@handles(api.AgentViewSet)
async def set_view(call: Call, params: api.AgentViewSet) -> api.AgentViewResult:
    view = AgentView(params.source.strip(), params.label, params.filter, tuple(params.sort))
    if view.source.startswith(PLUGIN_SOURCE):
        await call.server.plugins.find(view.source.removeprefix(PLUGIN_SOURCE))
    return _view_result(await call.change(SetAgentView(view)))


@handles(api.AgentViewClear)
async def clear_view(call: Call, params: api.AgentViewClear) -> api.AgentViewResult:
    return _view_result(await call.change(ClearAgentView(params.source and params.source.strip())))


@service
async def clear_views_of_disabled_plugins(server: Server) -> None:
    def on_enabled(plugins: set[str]) -> None:
        view = server.runtime.store.newest.agent_view
        owners = {PLUGIN_SOURCE + plugin for plugin in plugins}
        if view and view.source.startswith(PLUGIN_SOURCE) and view.source not in owners:
            server.runtime.observe(ClearAgentView(view.source))

    server.plugins.enabled_listeners.add(on_enabled)


def _view_result(change: Change) -> api.AgentViewResult:
    view = change.after.agent_view
    return (
        api.AgentViewResult(True, view.source, view.label) if view else api.AgentViewResult(False)
    )
