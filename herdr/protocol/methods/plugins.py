"""Plugins: registering them, and running their actions and panes."""

from typing import Annotated

from herdr.events.tabs import SplitDirection
from herdr.protocol.command_line import command
from herdr.protocol.fields import Count, Env, PaneId, TakeFocus, about
from herdr.protocol.methods.temporary import Height, Width
from herdr.protocol.plugin_shapes import (
    Placement,
    PluginActionInfo,
    PluginContext,
    PluginInfo,
    PluginLog,
    PluginPaneInfo,
    PluginSource,
)
from herdr.protocol.registry import Ok, Params, Result, method

PluginId = Annotated[str, about("The plugin's id")]
PluginFilter = Annotated[str | None, about("Only this plugin's")]


class PluginLinkedResult(Result, frozen=True, tag="plugin_linked"):
    plugin: PluginInfo


@method("plugin.link", "act")
class PluginLink(Params[PluginLinkedResult], frozen=True):
    """Register a plugin where it is, in place of any with the same id. Nothing is built."""

    path: Annotated[str, about("The plugin's directory, or its herdr-plugin.toml")]
    enabled: Annotated[bool, about("Whether it may run")] = True
    source: Annotated[PluginSource | None, about("Where an installer got it from")] = None


class PluginListResult(Result, frozen=True, tag="plugin_list"):
    """`warning` says why the registry could not be read."""

    plugins: list[PluginInfo]
    warning: str | None = None


@method("plugin.list", "read")
class PluginList(Params[PluginListResult], frozen=True):
    """List the plugins, disabled ones too."""

    plugin_id: PluginFilter = None


class PluginUnlinkedResult(Result, frozen=True, tag="plugin_unlinked"):
    plugin_id: str
    removed: bool


@method("plugin.unlink", "act")
class PluginUnlink(Params[PluginUnlinkedResult], frozen=True):
    """Forget a plugin. Its files stay."""

    plugin_id: PluginId


class PluginEnabledResult(Result, frozen=True, tag="plugin_enabled"):
    plugin: PluginInfo


@method("plugin.enable", "act")
class PluginEnable(Params[PluginEnabledResult], frozen=True):
    """Let a plugin run."""

    plugin_id: PluginId


class PluginDisabledResult(Result, frozen=True, tag="plugin_disabled"):
    plugin: PluginInfo


@method("plugin.disable", "act")
class PluginDisable(Params[PluginDisabledResult], frozen=True):
    """Keep a plugin from running."""

    plugin_id: PluginId


class PluginActionListResult(Result, frozen=True, tag="plugin_action_list"):
    actions: list[PluginActionInfo]


@command("plugin action list", request_id="cli:plugin")
@method("plugin.action.list", "read")
class PluginActionList(Params[PluginActionListResult], frozen=True):
    """List the plugins' actions."""

    plugin_id: PluginFilter = None


class PluginActionInvokedResult(Result, frozen=True, tag="plugin_action_invoked"):
    action: PluginActionInfo
    context: PluginContext
    log: PluginLog


@method("plugin.action.invoke", "act")
class PluginActionInvoke(Params[PluginActionInvokedResult], frozen=True):
    """Start an action. Its outcome goes to the plugin log."""

    action_id: Annotated[str, about("PLUGIN.ACTION, or an action id that only one plugin has")]
    plugin_id: PluginFilter = None
    context: Annotated[PluginContext | None, about("What it is about; by default the focus")] = None


class PluginLogListResult(Result, frozen=True, tag="plugin_log_list"):
    logs: list[PluginLog]


@command(
    "plugin log list",
    aliases=("plugin log", "plugin logs", "plugin logs list"),
    request_id="cli:plugin",
)
@method("plugin.log.list", "read")
class PluginLogList(Params[PluginLogListResult], frozen=True):
    """List the plugins' latest commands with their output, oldest first."""

    plugin_id: PluginFilter = None
    limit: Annotated[Count | None, about("How many, from 1 to 200; by default 50")] = None


class PluginPaneOpenedResult(Result, frozen=True, tag="plugin_pane_opened"):
    plugin_pane: PluginPaneInfo


@method("plugin.pane.open", "change")
class PluginPaneOpen(Params[PluginPaneOpenedResult | Ok], frozen=True):
    """Open one of a plugin's panes. A popup is not a pane, and gives `ok`."""

    plugin_id: PluginId
    entrypoint: Annotated[str, about("The pane's id in the manifest")]
    placement: Annotated[Placement | None, about("Where; by default as the manifest says")] = None
    width: Width = None
    height: Height = None
    workspace_id: Annotated[str | None, about("The workspace for a tab")] = None
    target_pane_id: Annotated[str | None, about("The pane to split")] = None
    direction: Annotated[SplitDirection | None, about("The side for a split")] = None
    cwd: Annotated[str | None, about("Directory to start in; by default the plugin's")] = None
    env: Env = {}
    focus: TakeFocus = False


class PluginPaneFocusedResult(Result, frozen=True, tag="plugin_pane_focused"):
    plugin_pane: PluginPaneInfo


@command("plugin pane focus", "pane_id", request_id="cli:plugin")
@method("plugin.pane.focus", "change")
class PluginPaneFocus(Params[PluginPaneFocusedResult], frozen=True):
    """Focus a pane that a plugin opened."""

    pane_id: PaneId


class PluginPaneClosedResult(Result, frozen=True, tag="plugin_pane_closed"):
    pane_id: str


@command("plugin pane close", "pane_id", request_id="cli:plugin")
@method("plugin.pane.close", "change")
class PluginPaneClose(Params[PluginPaneClosedResult], frozen=True):
    """Close a pane that a plugin opened."""

    pane_id: PaneId
