"""Opening, describing, naming and closing panes."""

from typing import Annotated

from herdr.events.panes import RightClick
from herdr.events.tabs import SplitDirection
from herdr.protocol.command_line import command
from herdr.protocol.fields import Cwd, Env, Label, PaneId, PaneOrFocused, Ratio, TakeFocus, about
from herdr.protocol.registry import Ok, Params, Result, Shape, method
from herdr.protocol.shapes import PaneInfo

RightClickTarget = Annotated[RightClick, about("Who gets right-clicks: the menu, or the program")]


class PaneResult(Result, frozen=True, tag="pane_info"):
    pane: PaneInfo


class PaneListResult(Result, frozen=True, tag="pane_list"):
    panes: list[PaneInfo]


class PaneCurrentResult(Result, frozen=True, tag="pane_current"):
    pane: PaneInfo


@method("pane.split", "change")
class PaneSplit(Params[PaneResult], frozen=True):
    """Split a pane, with a new shell in the second half."""

    direction: Annotated[SplitDirection, about("Where the new pane goes")]
    target_pane_id: PaneOrFocused = None
    workspace_id: Annotated[str | None, about("With no target, split its focused pane")] = None
    ratio: Ratio = None
    cwd: Cwd = None
    env: Env = {}
    right_click: RightClickTarget = "herdr"
    focus: TakeFocus = False


@command("pane list")
@method("pane.list", "read")
class PaneList(Params[PaneListResult], frozen=True):
    """List the panes."""

    workspace_id: Annotated[str | None, about("Only this workspace's")] = None


@command("pane get", "pane_id")
@method("pane.get", "read")
class PaneGet(Params[PaneResult], frozen=True):
    """Describe a pane."""

    pane_id: PaneId


@method("pane.current", "read")
class PaneCurrent(Params[PaneCurrentResult], frozen=True):
    """Describe the caller's pane."""

    caller_pane_id: PaneOrFocused = None


@method("pane.focus", "change")
class PaneFocus(Params[PaneResult], frozen=True):
    """Switch to a pane."""

    pane_id: PaneId


@method("pane.rename", "change")
class PaneRename(Params[PaneResult], frozen=True):
    """Name a pane."""

    pane_id: PaneId
    label: Annotated[Label | None, about("The new name; none or a blank one clears it")] = None


@command(
    "pane input",
    "[pane_id]",
    flags={"--pane": "pane_id"},
    current="pane_id",
    at_most_one="--pane --current",
    request_id="cli:pane:input:set",
)
@method("pane.input.set", "change")
class PaneInputSet(Params[Ok], frozen=True):
    """Choose who gets a pane's right-clicks."""

    pane_id: PaneId
    right_click: RightClickTarget


@command("pane close", "pane_id")
@method("pane.close", "change")
class PaneClose(Params[Ok], frozen=True):
    """Close a pane and end its processes."""

    pane_id: PaneId


class ProcessInfo(Shape, frozen=True):
    pid: int
    name: str
    argv: list[str] = []
    argv0: str | None = None
    cmdline: str | None = None
    cwd: str | None = None


class PaneProcesses(Shape, frozen=True):
    pane_id: str
    shell_pid: int | None = None
    foreground_process_group_id: int | None = None
    foreground_processes: list[ProcessInfo] = []


class PaneProcessResult(Result, frozen=True, tag="pane_process_info"):
    process_info: PaneProcesses


@command("pane process-info", current="pane_id", request_id="cli:pane:process_info")
@method("pane.process_info", "read")
class PaneProcessInfo(Params[PaneProcessResult], frozen=True):
    """List the processes in a pane's foreground."""

    pane_id: PaneOrFocused = None
