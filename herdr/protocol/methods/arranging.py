"""Where panes are, and moving them."""

from typing import Annotated, Literal

from herdr.events.tabs import SplitDirection
from herdr.model.arranging import SwapObstacle, ZoomMode
from herdr.model.geometry import Direction
from herdr.model.moving import MoveObstacle
from herdr.protocol.command_line import command
from herdr.protocol.fields import NewLabel, PaneId, PaneOrFocused, Ratio, TabId, TakeFocus, about
from herdr.protocol.registry import Params, Result, Shape, method
from herdr.protocol.shapes import LayoutInfo, PaneInfo, TabInfo, WorkspaceInfo

Side = Annotated[Direction, about("Which side of the pane")]
ZoomObstacle = Literal["single_pane", "already_zoomed", "already_unzoomed"]


class PaneLayoutResult(Result, frozen=True, tag="pane_layout"):
    layout: LayoutInfo


@command("pane layout", current="pane_id")
@method("pane.layout", "read")
class PaneLayout(Params[PaneLayoutResult], frozen=True):
    """Get the rectangles of the tab that a pane is in."""

    pane_id: PaneOrFocused = None


class EdgesInfo(Shape, frozen=True):
    pane_id: str
    left: bool
    right: bool
    up: bool
    down: bool
    layout: LayoutInfo


class PaneEdgesResult(Result, frozen=True, tag="pane_edges"):
    edges: EdgesInfo


@command("pane edges", current="pane_id")
@method("pane.edges", "read")
class PaneEdges(Params[PaneEdgesResult], frozen=True):
    """Tell which edges of its tab a pane touches."""

    pane_id: PaneOrFocused = None


class NeighborInfo(Shape, frozen=True):
    pane_id: str
    direction: Direction
    layout: LayoutInfo
    neighbor_pane_id: str | None = None


class PaneNeighborResult(Result, frozen=True, tag="pane_neighbor"):
    neighbor: NeighborInfo


@command("pane neighbor", current="pane_id")
@method("pane.neighbor", "read")
class PaneNeighbor(Params[PaneNeighborResult], frozen=True):
    """Find the pane beside another."""

    direction: Side
    pane_id: PaneOrFocused = None


class FocusOutcome(Shape, frozen=True):
    changed: bool
    source_pane_id: str
    layout: LayoutInfo
    focused_pane_id: str | None = None
    reason: Literal["no_neighbor"] | None = None


class PaneFocusDirectionResult(Result, frozen=True, tag="pane_focus_direction"):
    focus: FocusOutcome


@command("pane focus", current="pane_id")
@method("pane.focus_direction", "change")
class PaneFocusDirection(Params[PaneFocusDirectionResult], frozen=True):
    """Focus the pane beside another."""

    direction: Side
    pane_id: PaneOrFocused = None


class ResizeOutcome(Shape, frozen=True):
    changed: bool
    pane_id: str
    focused_pane_id: str
    layout: LayoutInfo
    reason: Literal["unchanged"] | None = None


class PaneResizeResult(Result, frozen=True, tag="pane_resize"):
    resize: ResizeOutcome


@command("pane resize", current="pane_id")
@method("pane.resize", "change")
class PaneResize(Params[PaneResizeResult], frozen=True):
    """Move the divider beside a pane."""

    direction: Annotated[Direction, about("The way that the divider moves")]
    amount: Annotated[float | None, about("By this share, at most 0.5; by default 0.05")] = None
    pane_id: PaneOrFocused = None


class SwapOutcome(Shape, frozen=True):
    changed: bool
    source_pane_id: str
    focused_pane_id: str
    layout: LayoutInfo
    target_pane_id: str | None = None
    reason: SwapObstacle | None = None


class PaneSwapResult(Result, frozen=True, tag="pane_swap"):
    swap: SwapOutcome


@method("pane.swap", "change")
class PaneSwap(Params[PaneSwapResult], frozen=True):
    """Swap a pane with its neighbour, or two named panes of one tab."""

    direction: Annotated[Direction | None, about("The side that the neighbour is on")] = None
    pane_id: PaneOrFocused = None
    source_pane_id: Annotated[str | None, about("One of two named panes")] = None
    target_pane_id: Annotated[str | None, about("The other")] = None


class ZoomOutcome(Shape, frozen=True):
    changed: bool
    zoom_changed: bool
    focus_changed: bool
    pane_id: str
    focused_pane_id: str
    zoomed: bool
    layout: LayoutInfo
    reason: ZoomObstacle | None = None


class PaneZoomResult(Result, frozen=True, tag="pane_zoom"):
    zoom: ZoomOutcome


@command(
    "pane zoom",
    "[pane_id]",
    flags={
        "--pane": "pane_id",
        "--toggle": ("mode", "toggle"),
        "--on": ("mode", "on"),
        "--off": ("mode", "off"),
    },
    current="pane_id",
    at_most_one="--toggle --on --off",
)
@method("pane.zoom", "change")
class PaneZoom(Params[PaneZoomResult], frozen=True):
    """Focus a pane and let it fill its tab, or give the room back."""

    pane_id: PaneOrFocused = None
    mode: Annotated[ZoomMode, about("Whether to zoom")] = "toggle"


class ToTab(Shape, frozen=True, tag_field="type", tag="tab"):
    tab_id: TabId
    split: Annotated[SplitDirection, about("The side of the target that it goes on")]
    target_pane_id: Annotated[str | None, about("By default that tab's focused pane")] = None
    ratio: Ratio = None


class ToNewTab(Shape, frozen=True, tag_field="type", tag="new_tab"):
    workspace_id: Annotated[str | None, about("By default the pane's own workspace")] = None
    label: NewLabel = None


class ToNewWorkspace(Shape, frozen=True, tag_field="type", tag="new_workspace"):
    label: NewLabel = None
    tab_label: NewLabel = None


class MoveOutcome(Shape, frozen=True):
    changed: bool
    pane: PaneInfo
    previous_pane_id: str
    previous_tab_id: str
    previous_workspace_id: str
    focused_pane_id: str
    target_layout: LayoutInfo
    source_layout: LayoutInfo | None = None
    created_workspace: WorkspaceInfo | None = None
    created_tab: TabInfo | None = None
    closed_workspace_id: str | None = None
    closed_tab_id: str | None = None
    reason: MoveObstacle | None = None


class PaneMoveResult(Result, frozen=True, tag="pane_move"):
    move_result: MoveOutcome


@method("pane.move", "change")
class PaneMove(Params[PaneMoveResult], frozen=True):
    """Move a pane, with its process, to another tab. Another workspace gives it a new id."""

    pane_id: PaneId
    destination: Annotated[ToTab | ToNewTab | ToNewWorkspace, about("Where it goes")]
    focus: TakeFocus = False
