"""Tabs."""

from typing import Annotated

from herdr.protocol.command_line import command
from herdr.protocol.fields import (
    Cwd,
    Env,
    InsertIndex,
    Label,
    NewLabel,
    TabId,
    TakeFocus,
    WorkspaceOrFocused,
    about,
)
from herdr.protocol.registry import Ok, Params, Result, method
from herdr.protocol.shapes import PaneInfo, TabInfo


class TabResult(Result, frozen=True, tag="tab_info"):
    tab: TabInfo


class TabListResult(Result, frozen=True, tag="tab_list"):
    tabs: list[TabInfo]


class TabCreateResult(Result, frozen=True, tag="tab_created"):
    tab: TabInfo
    root_pane: PaneInfo


@command("tab create", flags={"--label --name": "label"})
@method("tab.create", "change")
class TabCreate(Params[TabCreateResult], frozen=True):
    """Open a tab with one shell."""

    workspace_id: WorkspaceOrFocused = None
    cwd: Cwd = None
    label: NewLabel = None
    env: Env = {}
    focus: TakeFocus = False


@command("tab list")
@method("tab.list", "read")
class TabList(Params[TabListResult], frozen=True):
    """List the tabs."""

    workspace_id: Annotated[str | None, about("Only this workspace's")] = None


@command("tab get", "tab_id")
@method("tab.get", "read")
class TabGet(Params[TabResult], frozen=True):
    """Describe a tab."""

    tab_id: TabId


@command("tab focus", "tab_id")
@method("tab.focus", "change")
class TabFocus(Params[TabResult], frozen=True):
    """Switch to a tab."""

    tab_id: TabId


@command("tab rename", "tab_id label...")
@method("tab.rename", "change")
class TabRename(Params[TabResult], frozen=True):
    """Name a tab."""

    tab_id: TabId
    label: Annotated[Label, about("The new name; an empty one goes back to the tab's position")]


@command("tab move", "tab_id insert_index")
@method("tab.move", "change")
class TabMove(Params[TabListResult], frozen=True):
    """Move a tab along its workspace's tab bar."""

    tab_id: TabId
    insert_index: InsertIndex


@command("tab close", "tab_id")
@method("tab.close", "change")
class TabClose(Params[Ok], frozen=True):
    """Close a tab and end its processes."""

    tab_id: TabId
