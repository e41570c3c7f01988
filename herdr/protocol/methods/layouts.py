"""A tab's layout as a tree that can be saved and applied, and the sidebar's."""

from typing import Annotated

from herdr.events.tabs import SplitDirection
from herdr.events.workspaces import Sidebar
from herdr.protocol.fields import Cwd, Env, NewLabel, TakeFocus, WorkspaceOrFocused, about
from herdr.protocol.registry import Ok, Params, Result, Shape, method

ByTab = Annotated[str | None, about("The tab; by default the focused one")]
ByPane = Annotated[str | None, about("Or a pane of the tab")]


class PaneNode(Shape, frozen=True, tag_field="type", tag="pane"):
    pane_id: Annotated[str | None, about("Set on export, ignored on apply")] = None
    label: NewLabel = None
    cwd: Cwd = None
    command: Annotated[list[str] | None, about("The argv to run in place of a shell")] = None
    env: Env = {}


class SplitNode(Shape, frozen=True, tag_field="type", tag="split"):
    direction: SplitDirection
    ratio: float
    first: PaneNode | SplitNode
    second: PaneNode | SplitNode


class LayoutTree(Shape, frozen=True):
    workspace_id: str
    tab_id: str
    zoomed: bool
    focused_pane_id: str
    root: PaneNode | SplitNode


class LayoutExportResult(Result, frozen=True, tag="layout_export"):
    layout: LayoutTree


@method("layout.export", "read")
class LayoutExport(Params[LayoutExportResult], frozen=True):
    """Get a tab's tree of splits, with each pane's directory, name and command."""

    tab_id: ByTab = None
    pane_id: ByPane = None


class LayoutApplyResult(Result, frozen=True, tag="layout_apply"):
    layout: LayoutTree


@method("layout.apply", "change")
class LayoutApply(Params[LayoutApplyResult], frozen=True):
    """Open a tab from a tree of at most 24 panes and 16 levels."""

    root: Annotated[PaneNode | SplitNode, about("The tree")]
    workspace_id: WorkspaceOrFocused = None
    tab_id: Annotated[str | None, about("A tab that the new one replaces")] = None
    tab_label: NewLabel = None
    focus: TakeFocus = False


class LayoutRatioResult(Result, frozen=True, tag="layout_split_ratio_set"):
    layout: LayoutTree


@method("layout.set_split_ratio", "change")
class LayoutSetSplitRatio(Params[LayoutRatioResult], frozen=True):
    """Put one divider at a given place."""

    path: Annotated[list[bool], about("From the root: false takes a first child, true a second")]
    ratio: Annotated[float, about("The first child's share, from 0.1 to 0.9")]
    tab_id: ByTab = None
    pane_id: ByPane = None


@method("sidebar.set", "change")
class SidebarSet(Params[Ok], frozen=True):
    """Remember the sidebar's dragged size and folded groups."""

    sidebar: Annotated[Sidebar, about("What to remember")]
