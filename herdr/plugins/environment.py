"""What a plugin's commands are told."""

import os

from herdr.model import Session
from herdr.plugins.places import plugin_config_dir, plugin_state_dir
from herdr.protocol.plugin_shapes import PluginContext, PluginInfo
from herdr.protocol.registry import Shape
from herdr.protocol.wire import encode_line


def plugin_variables(plugin: PluginInfo, context: PluginContext) -> dict[str, str]:
    variables = {
        "HERDR_WORKSPACE_ID": context.workspace_id,
        "HERDR_TAB_ID": context.tab_id,
        "HERDR_PANE_ID": context.focused_pane_id,
        "HERDR_PLUGIN_ID": plugin.plugin_id,
        "HERDR_PLUGIN_ROOT": plugin.plugin_root,
        "HERDR_PLUGIN_CONFIG_DIR": str(plugin_config_dir(plugin.plugin_id)),
        "HERDR_PLUGIN_STATE_DIR": str(plugin_state_dir(plugin.plugin_id)),
        "HERDR_PLUGIN_CONTEXT_JSON": to_json(context),
        "HERDR_PLUGIN_CLICKED_URL": context.clicked_url,
        "HERDR_PLUGIN_LINK_HANDLER_ID": context.link_handler_id,
    }
    return {name: value for name, value in variables.items() if value is not None}


def to_json(shape: Shape) -> str:
    return encode_line(shape).decode().rstrip("\n")


def argv_of(plugin: PluginInfo, command: list[str]) -> list[str]:
    """A relative program with a slash in it is the plugin's own, whatever the directory."""
    program = os.path.join(plugin.plugin_root, command[0]) if "/" in command[0] else command[0]
    return [program, *command[1:]]


def context_of(state: Session, subject: str | None, invocation_source: str) -> PluginContext:
    """`subject` is a workspace, tab or pane; the focus within it supplies the rest."""
    if subject in state.workspaces:
        subject = state.workspaces[subject].active_tab
    if subject in state.tabs:
        subject = state.tabs[subject].focused
    if subject not in state.panes:
        return PluginContext(invocation_source=invocation_source)
    pane = state.panes[subject]
    workspace = state.workspaces[pane.workspace]
    return PluginContext(
        workspace_id=workspace.id,
        workspace_label=workspace.title,
        workspace_cwd=state.root_pane(workspace).cwd,
        worktree=workspace.worktree,
        tab_id=pane.tab,
        tab_label=state.tab_title(state.tabs[pane.tab]),
        focused_pane_id=pane.id,
        focused_pane_cwd=pane.cwd,
        focused_pane_agent=pane.agent.label,
        focused_pane_status=pane.agent.status,
        invocation_source=invocation_source,
    )
