"""Every action that a key can be bound to, in the order that settles conflicts."""

from msgspec import Struct


class Action(Struct, frozen=True):
    name: str
    group: str
    default: str
    doc: str


def _directions(name: str, keys: str, doc: str) -> list[tuple[str, str, str]]:
    """An action for each direction; `keys` is a pattern for h, j, k and l."""
    sides = {"left": "h", "down": "j", "up": "k", "right": "l"}
    return [(f"{name}_{side}", keys.format(key), f"{doc} {side}") for side, key in sides.items()]


_GROUPS = {
    "global": [
        ("help", "prefix+?", "show the keys"),
        ("settings", "prefix+s", "settings"),
        ("detach", "prefix+q", "detach"),
        ("reload_config", "prefix+shift+r", "reload the configuration"),
        ("open_notification_target", "prefix+o", "go to the notification's pane"),
        ("toggle_sidebar", "prefix+b", "collapse or expand the sidebar"),
        ("workspace_picker", "prefix+w", "navigate workspaces"),
        ("goto", "prefix+g", "go to a workspace, tab or pane"),
        ("search_panes", "prefix+f", "search every pane"),
        ("reopen_closed", "prefix+u", "reopen something closed"),
    ],
    "agent": [
        ("longest_waiting_agent", "prefix+a", "go to the agent that has waited longest"),
        ("timeline", "prefix+t", "show the agents' timeline"),
        ("previous_agent", "", "previous agent"),
        ("next_agent", "", "next agent"),
        ("focus_agent", "", "go to agent 1 to 9"),
    ],
    "workspace": [
        ("new_workspace", "prefix+shift+n", "new workspace"),
        ("rename_workspace", "prefix+shift+w", "rename the workspace"),
        ("close_workspace", "prefix+shift+d", "close the workspace"),
        ("new_worktree", "prefix+shift+g", "new worktree"),
        ("open_worktree", "", "open a worktree"),
        ("remove_worktree", "", "delete the worktree's checkout"),
        ("previous_workspace", "", "previous workspace"),
        ("next_workspace", "", "next workspace"),
        ("switch_workspace", "", "go to workspace 1 to 9"),
    ],
    "tab": [
        ("new_tab", "prefix+c", "new tab"),
        ("rename_tab", "prefix+shift+t", "rename the tab"),
        ("close_tab", "prefix+shift+x", "close the tab"),
        ("previous_tab", "prefix+p", "previous tab"),
        ("next_tab", "prefix+n", "next tab"),
        ("switch_tab", "prefix+1..9", "go to tab 1 to 9"),
        ("move_tab_previous", "", "move the tab left"),
        ("move_tab_next", "", "move the tab right"),
    ],
    "pane": [
        ("split_vertical", "prefix+v", "split side by side"),
        ("split_horizontal", "prefix+minus", "split top and bottom"),
        ("close_pane", "prefix+x", "close the pane"),
        ("rename_pane", "prefix+shift+p", "rename the pane"),
        ("zoom", "prefix+z", "zoom the pane"),
        ("resize_mode", "prefix+r", "resize mode"),
        ("copy_mode", "prefix+[", "copy mode"),
        ("edit_scrollback", "prefix+e", "open the history in $EDITOR"),
        ("clear_pane", "", "clear the pane"),
        ("cycle_pane_next", "prefix+tab", "next pane"),
        ("cycle_pane_previous", "prefix+shift+tab", "previous pane"),
        ("last_pane", "", "back to the last pane"),
    ],
    "direction": [
        *_directions("focus_pane", "prefix+{}", "focus"),
        *_directions("swap_pane", "prefix+shift+{}", "swap the pane"),
        *_directions("resize_pane", "", "move the divider"),
    ],
    "navigate": [
        ("navigate_workspace_up", "up", "workspace above"),
        ("navigate_workspace_down", "down", "workspace below"),
        *_directions("navigate_pane", "{}", "focus"),
    ],
}

ACTIONS = {
    name: Action(name, group, default, doc)
    for group, rows in _GROUPS.items()
    for name, default, doc in rows
}
ACTION_ALIASES = {"fullscreen": "zoom"}
# The actions that take a digit, by their key in the older [keys.indexed] table.
INDEXED_ACTIONS = {"tabs": "switch_tab", "workspaces": "switch_workspace", "agents": "focus_agent"}
