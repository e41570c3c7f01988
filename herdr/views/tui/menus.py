"""What each context menu offers."""

from collections.abc import Callable
from functools import partial

from herdr.model import Pane, Tab
from herdr.protocol.methods.arranging import PaneSwap
from herdr.protocol.methods.panes import PaneInputSet, PaneRename
from herdr.views.tui import commands, dialogs, roster
from herdr.views.tui.actions import HANDLERS
from herdr.views.tui.ui import Ui
from herdr.views.tui.viewpoint import Place, place_in, place_of

Items = dict[str, Callable[[], object]]


def _acting_on(ui: Ui, place: Place, labels: dict[str, str]) -> Items:
    def act(action: str) -> None:
        # The session may have changed while the menu was open.
        if pane := ui.state.panes.get(place.pane.id):
            HANDLERS[action](ui, place_of(ui.state, pane))

    return {label: partial(act, action) for label, action in labels.items()}


def main(ui: Ui) -> None:
    ui.show(
        dialogs.menu.Menu(
            ui, {label: partial(ui.run, action) for label, action in dialogs.menu.MAIN_MENU.items()}
        )
    )


def for_pane(ui: Ui, pane: Pane) -> None:
    place, here = place_of(ui.state, pane), ui.view.here
    items = _acting_on(ui, place, {"Rename pane": "rename_pane"})
    if pane.label:
        items["Clear pane name"] = partial(ui.request, PaneRename(pane.id))
    if here and here.tab.id == pane.tab and here.pane.id != pane.id:
        swap = PaneSwap(source_pane_id=here.pane.id, target_pane_id=pane.id)
        items["Swap with focused pane"] = partial(ui.request, swap)
    zoom = "Unzoom" if place.tab.zoomed else "Zoom"
    layout = {"Split right": "split_vertical", "Split down": "split_horizontal", zoom: "zoom"}
    items |= _acting_on(ui, place, layout)
    passes = pane.right_click == "pane"
    routing = PaneInputSet(pane.id, "herdr" if passes else "pane")
    items["Send right-clicks to pane" + " ✓" * passes] = partial(ui.request, routing)
    ui.show(dialogs.menu.Menu(ui, items | _acting_on(ui, place, {"Close pane": "close_pane"})))


def for_tab(ui: Ui, tab: Tab) -> None:
    labels = {"New tab": "new_tab", "Rename": "rename_tab", "Close": "close_tab"}
    ui.show(
        dialogs.menu.Menu(
            ui, _acting_on(ui, place_of(ui.state, ui.state.panes[tab.focused]), labels)
        )
    )


def for_workspace(ui: Ui, space: roster.Space) -> None:
    workspace, is_parent = space.workspace, len(space.block) > 1
    labels = {"Rename": "rename_workspace", "Close" + " group" * is_parent: "close_workspace"}
    git = ui.live.git.get(workspace.id)
    if workspace.worktree and workspace.worktree.is_linked_worktree:
        labels["Delete worktree checkout"] = "remove_worktree"
    elif workspace.worktree or (git and git.branch):
        labels |= {"New worktree": "new_worktree", "Open worktree": "open_worktree"}
    items = _acting_on(ui, place_in(ui.state, workspace), labels)
    if is_parent:
        items["Expand" if space.folded else "Collapse"] = partial(
            commands.toggle_fold, ui, workspace
        )
    ui.show(dialogs.menu.Menu(ui, items))
