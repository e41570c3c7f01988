"""The panes that plugins open."""

import os

import trio

from herdr.events.panes import PaneClosed, PaneOpened
from herdr.events.temporary import Purpose
from herdr.model import Command, Pane, Refused, Session
from herdr.model.closing import ClosePane
from herdr.model.deciding import NewPane
from herdr.model.focus import FocusPane
from herdr.model.lookup import active_pane, find_pane, find_workspace, pane_or_none
from herdr.model.opening import OpenTab, SplitPane
from herdr.model.temporary import OpenForPurpose, OpenPopup
from herdr.plugins.environment import argv_of, context_of, plugin_variables
from herdr.plugins.manifest import ITEM_ID, check_platform
from herdr.plugins.places import create_user_dirs
from herdr.protocol.methods import plugins as api
from herdr.protocol.plugin_shapes import Placement, PluginInfo, PluginPane, PluginPaneInfo
from herdr.protocol.registry import Ok
from herdr.server.call import Call, handles
from herdr.server.handlers.temporary import overlay
from herdr.server.new_panes import plan_pane

_OPTIONS: dict[Placement, set[str]] = {
    "overlay": set(),
    "popup": {"width", "height"},
    "split": {"target_pane_id", "direction"},
    "zoomed": {"target_pane_id", "direction"},
    "tab": {"workspace_id"},
}


@handles(api.PluginPaneOpen)
async def open_pane(call: Call, params: api.PluginPaneOpen) -> api.PluginPaneOpenedResult | Ok:
    change = await call.change_after(lambda: _plan(call, params))
    if not change.has(PaneOpened):
        return Ok()
    return api.PluginPaneOpenedResult(_described(call, change.after, change.first(PaneOpened).pane))


async def _plan(call: Call, params: api.PluginPaneOpen) -> Command:
    plugin = await call.server.plugins.find(params.plugin_id)
    entry = next((pane for pane in plugin.panes if pane.id == params.entrypoint), None)
    if entry is None:
        known = ", ".join(pane.id for pane in plugin.panes) or "none"
        raise Refused(
            "plugin_pane_not_found"
            if ITEM_ID.fullmatch(params.entrypoint)
            else "invalid_plugin_entrypoint",
            f"{plugin.plugin_id} has no pane {params.entrypoint}; it has {known}",
        )
    check_platform(plugin, entry)
    placement = params.placement or entry.placement
    for option in sorted(set().union(*_OPTIONS.values()) - _OPTIONS[placement]):
        if getattr(params, option) is not None:
            raise Refused("invalid_params", f"{option} does not go with the placement {placement}")
    await trio.to_thread.run_sync(create_user_dirs, plugin.plugin_id)
    anchor = _anchor(call.state, params, placement)
    new = _new_pane(call, params, plugin, entry, anchor)
    purpose = Purpose(plugin.plugin_id, entry.id)
    match placement:
        case "popup":
            width = entry.width if params.width is None else params.width
            return OpenPopup(new, width, entry.height if params.height is None else params.height)
        case "overlay":
            return overlay(anchor, new, plugin.plugin_id, entry.id)
        case "tab":
            tab = OpenTab(anchor.workspace, new, call.runtime.stage, focus=params.focus)
            return OpenForPurpose(tab, purpose)
        case "split" | "zoomed":
            split = SplitPane(anchor.id, new, params.direction or "right", focus=params.focus)
            return OpenForPurpose(split, purpose, zoom=placement == "zoomed")


def _anchor(state: Session, params: api.PluginPaneOpen, placement: Placement) -> Pane:
    """The pane that the new one is opened from, and that its context describes."""
    if params.workspace_id is not None:
        return active_pane(state, find_workspace(state, params.workspace_id))
    if params.target_pane_id is None and state.focused_pane is None:
        code = "no_active_workspace" if placement == "tab" else "no_active_pane"
        raise Refused(code, "there is no workspace to open the pane in")
    return find_pane(state, params.target_pane_id)


def _new_pane(
    call: Call, params: api.PluginPaneOpen, plugin: PluginInfo, entry: PluginPane, anchor: Pane
) -> NewPane:
    own = plugin_variables(plugin, context_of(call.state, anchor.id, "api"))
    del own["HERDR_PANE_ID"]  # A pane gets its own, and a popup has none.
    env = {**params.env, **own, "HERDR_PLUGIN_ENTRYPOINT_ID": entry.id}
    cwd = os.path.join(plugin.plugin_root, os.path.expanduser(params.cwd or ""))
    argv = tuple(argv_of(plugin, entry.command))
    return plan_pane(call.runtime, cwd, env, label=entry.title, argv=argv)


def _described(call: Call, state: Session, written: str) -> PluginPaneInfo:
    pane = pane_or_none(state, written)
    if pane is None or pane.purpose.plugin is None or pane.purpose.entrypoint is None:
        raise Refused("plugin_pane_not_found", f"{written} is not a pane that a plugin opened")
    described = call.describe(state).pane(pane)
    return PluginPaneInfo(pane.purpose.plugin, pane.purpose.entrypoint, described)


@handles(api.PluginPaneFocus)
async def focus(call: Call, params: api.PluginPaneFocus) -> api.PluginPaneFocusedResult:
    async def plan() -> Command:
        return FocusPane(_described(call, call.state, params.pane_id).pane.pane_id)

    change = await call.change_after(plan)
    return api.PluginPaneFocusedResult(_described(call, change.after, params.pane_id))


@handles(api.PluginPaneClose)
async def close(call: Call, params: api.PluginPaneClose) -> api.PluginPaneClosedResult:
    async def plan() -> Command:
        pane = _described(call, call.state, params.pane_id).pane
        return ClosePane(pane.pane_id, call.runtime.config.ui.confirm_close)

    return api.PluginPaneClosedResult((await call.change_after(plan)).first(PaneClosed).pane)
