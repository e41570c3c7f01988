"""Every action that config.toml can bind, and what performs it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, get_args

from herdr.config.keymap import Binding
from herdr.model.geometry import Direction
from herdr.protocol.methods.arranging import PaneResize, PaneSwap, PaneZoom
from herdr.protocol.methods.interface import PaneEditScrollback
from herdr.protocol.methods.panes import PaneSplit
from herdr.protocol.methods.scrollback import PaneClear
from herdr.protocol.registry import Params
from herdr.views.tui import commands, dialogs, roster
from herdr.views.tui.copy_mode import CopyMode
from herdr.views.tui.modes import NavigateMode, ResizeMode
from herdr.views.tui.ui import Ui
from herdr.views.tui.viewpoint import Place

Handler = Callable[[Ui, Place], object]


def _on_pane(params: Callable[..., Params[Any]], field: str = "pane_id", **fixed: Any) -> Handler:
    return lambda ui, here: ui.request(params(**{field: here.pane.id}, **fixed))


def _navigate(ui: Ui, here: Place) -> None:
    if ui.narrow:
        ui.show(dialogs.switcher.Switcher(ui))
    else:
        ui.enter(NavigateMode(ui, here))


HANDLERS: dict[str, Handler] = {
    "help": lambda ui, _: ui.show(dialogs.help.HelpDialog(ui)),
    "settings": lambda ui, _: ui.show(dialogs.settings.SettingsDialog(ui)),
    "reload_config": commands.reload_config,
    "open_notification_target": commands.go_to_notified,
    "toggle_sidebar": commands.toggle_sidebar,
    "workspace_picker": _navigate,
    "goto": lambda ui, here: ui.show(dialogs.goto.GotoDialog(ui, here)),
    "search_panes": lambda ui, _: ui.show(dialogs.search.SearchDialog(ui)),
    "reopen_closed": lambda ui, _: dialogs.history.reopen(ui),
    "longest_waiting_agent": commands.go_to_longest_waiting,
    "timeline": lambda ui, _: ui.show(dialogs.history.TimelineDialog(ui)),
    "previous_agent": partial(commands.step_agent, -1),
    "next_agent": partial(commands.step_agent, 1),
    "new_workspace": commands.new_workspace,
    "rename_workspace": commands.rename_workspace,
    "close_workspace": commands.close_workspace,
    "new_worktree": lambda ui, here: dialogs.worktrees.create(ui, here),
    "open_worktree": lambda ui, here: dialogs.worktrees.choose(ui, here),
    "remove_worktree": lambda ui, here: dialogs.worktrees.remove(ui, here),
    "previous_workspace": partial(commands.step_workspace, -1),
    "next_workspace": partial(commands.step_workspace, 1),
    "new_tab": commands.new_tab,
    "rename_tab": commands.rename_tab,
    "close_tab": commands.close_tab,
    "previous_tab": partial(commands.step_tab, -1),
    "next_tab": partial(commands.step_tab, 1),
    "move_tab_previous": partial(commands.shift_tab, -1),
    "move_tab_next": partial(commands.shift_tab, 1),
    "split_vertical": _on_pane(PaneSplit, "target_pane_id", direction="right", focus=True),
    "split_horizontal": _on_pane(PaneSplit, "target_pane_id", direction="down", focus=True),
    "close_pane": commands.close_pane,
    "rename_pane": commands.rename_pane,
    "zoom": _on_pane(PaneZoom),
    "resize_mode": lambda ui, _: ui.enter(ResizeMode(ui)),
    "copy_mode": lambda ui, here: ui.enter(CopyMode(ui, here.pane)),
    "edit_scrollback": _on_pane(PaneEditScrollback),
    "clear_pane": _on_pane(PaneClear),
    "cycle_pane_next": partial(commands.step_pane, 1),
    "cycle_pane_previous": partial(commands.step_pane, -1),
    "last_pane": commands.go_to_last_pane,
}
for _side in get_args(Direction):
    HANDLERS[f"focus_pane_{_side}"] = partial(commands.focus_neighbour, _side)
    HANDLERS[f"navigate_pane_{_side}"] = partial(commands.focus_neighbour, _side)
    HANDLERS[f"swap_pane_{_side}"] = _on_pane(PaneSwap, direction=_side)
    HANDLERS[f"resize_pane_{_side}"] = _on_pane(PaneResize, direction=_side)

# The actions that take a digit: what it counts through, and how to go to one of those.
_INDEXED: dict[str, tuple[Callable[[Ui, Place], Sequence[str]], Callable[[Ui, str], None]]] = {
    "switch_tab": (lambda _, here: here.workspace.tabs, commands.go_to_tab),
    "switch_workspace": (lambda ui, _: commands.listed_workspaces(ui), commands.go_to_workspace),
    "focus_agent": (lambda ui, _: [pane.id for pane in roster.agents(ui)], Ui.focus),
}


def perform(ui: Ui, binding: Binding) -> None:
    here = ui.view.here
    if binding.action == "detach":
        ui.quit()
    elif here and binding.command:
        commands.run_key_command(ui, here, binding.command)
    elif here and binding.index is not None:
        listed, go_to = _INDEXED[binding.action]
        if binding.index < len(names := listed(ui, here)):
            go_to(ui, names[binding.index])
    elif here:
        HANDLERS[binding.action](ui, here)
