"""What keys, clicks and menus do to workspaces, tabs and panes, as requests to the API."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from herdr.config.bindings import KeyCommand
from herdr.model import Refused, Workspace, geometry
from herdr.protocol.methods import interface, panes, tabs, workspaces
from herdr.protocol.methods.layouts import SidebarSet
from herdr.protocol.methods.server import ConfigReload, ServerReloadConfig
from herdr.protocol.registry import Ok, Params
from herdr.views.tui import dialogs, roster
from herdr.views.tui.ui import Toast, Ui
from herdr.views.tui.viewpoint import Place, place_in


def step_through[T](items: Sequence[T], current: T, step: int) -> T:
    """Wraps round. From outside the list, forward is its first and back its last."""
    at = items.index(current) if current in items else -(step > 0)
    return items[(at + step) % len(items)]


def _gap(order: Sequence[str], moved: str, onto: str) -> int:
    """Where to insert something so that it takes the place of what it was dropped on."""
    return order.index(onto) + (order.index(moved) < order.index(onto))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


# Going places


def go_to_workspace(ui: Ui, name: str) -> None:
    if workspace := ui.state.workspaces.get(name):
        ui.focus(place_in(ui.state, workspace).pane.id)


def go_to_tab(ui: Ui, name: str) -> None:
    if tab := ui.state.tabs.get(name):
        ui.focus(tab.focused)


def listed_workspaces(ui: Ui) -> list[str]:
    return [space.workspace.id for space in roster.spaces(ui)]


def step_workspace(step: int, ui: Ui, here: Place) -> None:
    go_to_workspace(ui, step_through(listed_workspaces(ui), here.workspace.id, step))


def step_tab(step: int, ui: Ui, here: Place) -> None:
    go_to_tab(ui, step_through(here.workspace.tabs, here.tab.id, step))


def step_pane(step: int, ui: Ui, here: Place) -> None:
    ui.focus(step_through(here.tab.panes, here.pane.id, step))


def step_agent(step: int, ui: Ui, here: Place) -> None:
    if agents := [pane.id for pane in roster.agents(ui)]:
        ui.focus(step_through(agents, here.pane.id, step))


def focus_neighbour(side: geometry.Direction, ui: Ui, here: Place) -> None:
    if other := geometry.neighbor(here.tab, here.pane.id, side):
        ui.focus(other)


def go_to_last_pane(ui: Ui, here: Place) -> None:
    if ui.view.last_pane:
        ui.focus(ui.view.last_pane)


def go_to_longest_waiting(ui: Ui, here: Place) -> None:
    if pane := roster.longest_waiting(ui.state, here.pane):
        ui.focus(pane.id)
    else:
        ui.announce(Toast("info", "no agent is waiting for you"))


def go_to_notified(ui: Ui, here: Place) -> None:
    if ui.notified_pane:
        ui.focus(ui.notified_pane)
        ui.announce(None)


# Opening and naming


def new_workspace(ui: Ui, here: Place) -> None:
    def create(label: str | None) -> None:
        source = here.workspace.id
        ui.request(workspaces.WorkspaceCreate(label=label, focus=True, source_workspace_id=source))

    if ui.preferences.config.ui.prompt_new_workspace_name:
        ui.show(
            dialogs.prompts.NameDialog(
                ui, "new workspace", here.workspace.place, create, automatic=True
            )
        )
    else:
        create(None)


def new_tab(ui: Ui, here: Place) -> None:
    def create(label: str | None) -> None:
        ui.request(tabs.TabCreate(here.workspace.id, label=label, focus=True))

    if ui.preferences.config.ui.prompt_new_tab_name:
        position = str(len(here.workspace.tabs) + 1)
        ui.show(dialogs.prompts.NameDialog(ui, "new tab", position, create, automatic=True))
    else:
        create(None)


def rename_workspace(ui: Ui, here: Place) -> None:
    workspace = here.workspace
    rename = partial(workspaces.WorkspaceRename, workspace.id)
    _rename(ui, "workspace", workspace.label, workspace.title, rename)


def rename_tab(ui: Ui, here: Place) -> None:
    tab = here.tab
    _rename(ui, "tab", tab.label, ui.state.tab_title(tab), partial(tabs.TabRename, tab.id))


def rename_pane(ui: Ui, here: Place) -> None:
    pane = here.pane
    _rename(ui, "pane", pane.label, pane.label or "", partial(panes.PaneRename, pane.id))


def _rename(
    ui: Ui, what: str, label: str | None, shown: str, rename: Callable[[str], Params[Any]]
) -> None:
    """An empty name brings the automatic one back."""

    def save(name: str | None) -> None:
        if name != label:
            ui.request(rename(name or ""))

    ui.show(dialogs.prompts.NameDialog(ui, f"rename {what}", shown, save, automatic=label is None))


# Closing


def close_workspace(ui: Ui, here: Place) -> None:
    workspace = here.workspace
    group = [workspace, *ui.state.group_children(workspace)]
    close = partial(ui.request, workspaces.WorkspaceClose(workspace.id, close_group=len(group) > 1))
    if not ui.preferences.config.ui.confirm_close:
        close()
        return
    inside = [pane for each in group for pane in ui.state.panes_in(each)]
    counts = {
        "workspace": len(group) * (len(group) > 1),
        "tab": sum(len(each.tabs) for each in group),
        "pane": len(inside),
        "agent": sum(pane.agent.present for pane in inside),
    }
    detail = ", ".join(counted(number, noun) for noun, number in counts.items() if number)
    title = "close worktree group?" if len(group) > 1 else "close workspace?"
    ui.show(dialogs.prompts.ConfirmDialog(ui, title, workspace.title, detail, "close", close))


def close_part(params: Params[Ok], ui: Ui, here: Place) -> None:
    """Close a tab or a pane, asking first if a whole worktree group would go with it."""

    def refused(refusal: Refused) -> None:
        workspace = ui.state.workspaces.get(here.workspace.id)
        if refusal.code == "confirmation_required" and workspace:
            close_workspace(ui, place_in(ui.state, workspace))
        else:
            ui.complain(refusal)

    ui.request(params, otherwise=refused)


def close_tab(ui: Ui, here: Place) -> None:
    close_part(tabs.TabClose(here.tab.id), ui, here)


def close_pane(ui: Ui, here: Place) -> None:
    close_part(panes.PaneClose(here.pane.id), ui, here)


# Arranging


def shift_tab(step: int, ui: Ui, here: Place) -> None:
    move_tab(ui, here.tab.id, step_through(here.workspace.tabs, here.tab.id, step))


def move_tab(ui: Ui, moved: str, onto: str) -> None:
    order = ui.view.here.workspace.tabs if ui.view.here else ()
    if moved in order and onto in order:
        ui.request(tabs.TabMove(moved, _gap(order, moved, onto)))


def move_workspace(ui: Ui, moved: str, onto: str) -> None:
    blocks = {space.workspace.id: space.block for space in roster.spaces(ui) if space.block}
    head = next((name for name, block in blocks.items() if onto in block), moved)
    if moved in blocks and head != moved:
        before = [*blocks, None][_gap(list(blocks), moved, head)]
        ui.request(workspaces.WorkspaceMoveBlock(list(blocks[moved]), before))


def toggle_fold(ui: Ui, workspace: Workspace) -> None:
    if workspace.worktree:
        folded = set(ui.state.sidebar.folded_repos) ^ {workspace.worktree.repo_key}
        ui.request(SidebarSet(replace(ui.state.sidebar, folded_repos=tuple(sorted(folded)))))


def toggle_sidebar(ui: Ui, here: Place) -> None:
    ui.furniture.collapsed = not ui.furniture.collapsed
    ui.furniture.revealed.clear()
    ui.refresh()


# Settings and the user's commands


def toggle_agent_sort(ui: Ui) -> None:
    by_priority = ui.preferences.config.ui.agent_panel_sort == "priority"
    ui.request(
        interface.ConfigSet({"ui.agent_panel_sort": "spaces" if by_priority else "priority"})
    )


def reload_config(ui: Ui, here: Place) -> None:
    def reloaded(result: ConfigReload) -> None:
        if result.diagnostics:
            ui.announce(Toast("error", "config.toml has problems", result.diagnostics[0]))
        else:
            ui.announce(Toast("info", "config reloaded"))

    ui.request(ServerReloadConfig(), reloaded)


def run_key_command(ui: Ui, here: Place, command: KeyCommand) -> None:
    selected = ui.selection.reading(ui.live.screen(ui.selection.terminal)) if ui.selection else None
    name = interface.command_id(command)
    ui.request(interface.CommandInvoke(name, pane_id=here.pane.id, selection=selected))
