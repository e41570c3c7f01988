"""The plugin registry, actions, link handlers and the log."""

import contextlib
from typing import get_args

import trio
from msgspec.structs import asdict, replace

from herdr.agents.patterns import PatternTooSlow, compile_pattern
from herdr.model import Refused, Session
from herdr.model.lookup import find_pane, pane_or_none
from herdr.plugins.environment import context_of
from herdr.plugins.manifest import check_platform, runs_here
from herdr.plugins.registry import RegistryRequest
from herdr.plugins.runner import LOGS_PER_PLUGIN
from herdr.protocol.methods import plugins as api
from herdr.protocol.methods.scrollback import LinkActivatedResult, PaneLinkActivate
from herdr.protocol.plugin_shapes import (
    PluginAction,
    PluginActionInfo,
    PluginContext,
    PluginInfo,
    PluginLinkHandler,
)
from herdr.protocol.registry import Result
from herdr.server.call import Call, handles
from herdr.server.handlers.scrollback import link_under
from herdr.server.plugin_host import check_usable
from herdr.server.server import Server, service

DEFAULT_LOGS = 50


@service
async def run_plugins(server: Server) -> None:
    await server.plugins.run()


@handles(*get_args(RegistryRequest))
async def use_registry(call: Call, params: RegistryRequest) -> Result:
    host = call.server.plugins
    # Before, so that no earlier event reaches a new plugin; after, so that every later one does.
    await host.sync()
    result = await trio.to_thread.run_sync(host.registry.answer, params)
    await host.sync()
    return result


async def _actions(call: Call, plugin_id: str | None) -> list[tuple[PluginInfo, PluginAction]]:
    plugins = await call.server.plugins.plugins()
    chosen = [plugin for plugin in plugins if plugin_id in (None, plugin.plugin_id)]
    return [(plugin, action) for plugin in chosen for action in plugin.actions]


def _described(plugin: PluginInfo, action: PluginAction) -> PluginActionInfo:
    fields = asdict(replace(action, platforms=action.platforms or plugin.platforms))
    return PluginActionInfo(plugin_id=plugin.plugin_id, action_id=fields.pop("id"), **fields)


@handles(api.PluginActionList)
async def list_actions(call: Call, params: api.PluginActionList) -> api.PluginActionListResult:
    actions = [_described(*pair) for pair in await _actions(call, params.plugin_id)]
    return api.PluginActionListResult(sorted(actions, key=lambda a: (a.plugin_id, a.action_id)))


@handles(api.PluginActionInvoke)
async def invoke(call: Call, params: api.PluginActionInvoke) -> api.PluginActionInvokedResult:
    plugin, action = await _find_action(call, params.plugin_id, params.action_id)
    check_usable(plugin)
    check_platform(plugin, action)
    context = _completed(call.state, params.context or PluginContext())
    run = call.server.plugins.start_action(plugin, action, context)
    return api.PluginActionInvokedResult(_described(plugin, action), context, run.log())


async def _find_action(
    call: Call, plugin_id: str | None, name: str
) -> tuple[PluginInfo, PluginAction]:
    matches = [
        (plugin, action)
        for plugin, action in await _actions(call, plugin_id)
        if name in (action.id, f"{plugin.plugin_id}.{action.id}")
    ]
    matches = [pair for pair in matches if pair[0].enabled] or matches
    if len(matches) > 1:
        names = ", ".join(f"{plugin.plugin_id}.{action.id}" for plugin, action in matches)
        raise Refused("ambiguous_plugin_action", f"{name} could be any of {names}")
    if not matches:
        if plugin_id is not None:
            await call.server.plugins.find(plugin_id)
        raise Refused(
            "plugin_action_not_found", f"no action {name}; see `herdr plugin action list`"
        )
    return matches[0]


def _completed(state: Session, given: PluginContext) -> PluginContext:
    """What the caller left out describes the place that it named, else the focus."""
    pane = pane_or_none(state, given.focused_pane_id) if given.focused_pane_id else None
    subject = pane.id if pane else given.tab_id or given.workspace_id or state.focused_pane
    stated = {name: value for name, value in asdict(given).items() if value is not None}
    return replace(context_of(state, subject, "api"), **stated)


@handles(api.PluginLogList)
async def list_logs(call: Call, params: api.PluginLogList) -> api.PluginLogListResult:
    limit = DEFAULT_LOGS if params.limit is None else max(1, min(params.limit, LOGS_PER_PLUGIN))
    return api.PluginLogListResult(call.server.plugins.runner.logs(params.plugin_id, limit))


@handles(PaneLinkActivate)
async def activate_link(call: Call, params: PaneLinkActivate) -> LinkActivatedResult:
    url, _ = link_under(call, params)
    if url is None:
        return LinkActivatedResult(handled=False)
    context = context_of(call.state, find_pane(call.state, params.pane_id).id, "link_click")
    host = call.server.plugins
    found = await trio.to_thread.run_sync(_handler_of, url, await host.usable())
    if found is not None:
        plugin, handler, action = found
        host.start_action(
            plugin, action, replace(context, clicked_url=url, link_handler_id=handler.id)
        )
    return LinkActivatedResult(found is not None, url)


def _handler_of(
    url: str, plugins: list[PluginInfo]
) -> tuple[PluginInfo, PluginLinkHandler, PluginAction] | None:
    for plugin in plugins:
        actions = {action.id: action for action in plugin.actions if runs_here(plugin, action)}
        with contextlib.suppress(PatternTooSlow):
            for handler in plugin.link_handlers:
                if (
                    handler.action in actions
                    and runs_here(plugin, handler)
                    and compile_pattern(handler.pattern).search(url)
                ):
                    return plugin, handler, actions[handler.action]
    return None
