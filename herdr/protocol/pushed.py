"""The lines that a subscription pushes.

Herdr's events keep their names and fields. Extra fields carry what a consumer needs to keep a
snapshot current without asking again.
"""

from typing import Any, ClassVar

from msgspec.structs import asdict

from herdr.events.agents import AgentStatus
from herdr.protocol.agent_shapes import AgentInfo
from herdr.protocol.registry import Shape
from herdr.protocol.shapes import (
    LayoutInfo,
    PaneInfo,
    ReadInfo,
    ScrollInfo,
    TabInfo,
    WorkspaceInfo,
)


class Data(Shape, frozen=True, tag_field="type"):
    """The data of a lifecycle event, whose tag is the event's name."""


class Dotted(Shape, frozen=True):
    """The data of an event that is pushed under the dotted name of its subscription."""

    event: ClassVar[str]


class Line(Shape, frozen=True):
    """Only lines from the journal have `seq` and `ts`."""

    event: str
    data: Any
    seq: int | None = None
    ts: int | None = None


class WorkspaceCreated(Data, frozen=True, tag="workspace_created"):
    workspace: WorkspaceInfo


class WorkspaceUpdated(Data, frozen=True, tag="workspace_updated"):
    workspace: WorkspaceInfo


class WorkspaceMetadataUpdated(Data, frozen=True, tag="workspace_metadata_updated"):
    workspace: WorkspaceInfo


class WorkspaceClosed(Data, frozen=True, tag="workspace_closed"):
    workspace_id: str
    workspace: WorkspaceInfo | None = None


class WorkspaceRenamed(Data, frozen=True, tag="workspace_renamed"):
    workspace_id: str
    label: str


class WorkspaceMoved(Data, frozen=True, tag="workspace_moved"):
    workspace_id: str
    insert_index: int
    workspaces: list[WorkspaceInfo]


class WorkspaceReordered(Data, frozen=True, tag="workspace_reordered"):
    workspace_ids: list[str]
    workspaces: list[WorkspaceInfo]
    before_workspace_id: str | None = None


class WorkspaceFocused(Data, frozen=True, tag="workspace_focused"):
    workspace_id: str


class TabCreated(Data, frozen=True, tag="tab_created"):
    tab: TabInfo


class TabClosed(Data, frozen=True, tag="tab_closed"):
    """`active_tab_id` is the workspace's from now on, if it is still open."""

    tab_id: str
    workspace_id: str
    active_tab_id: str | None = None


class TabRenamed(Data, frozen=True, tag="tab_renamed"):
    tab_id: str
    workspace_id: str
    label: str
    named: bool


class TabMoved(Data, frozen=True, tag="tab_moved"):
    tab_id: str
    workspace_id: str
    insert_index: int
    tabs: list[TabInfo]


class TabFocused(Data, frozen=True, tag="tab_focused"):
    tab_id: str
    workspace_id: str


class LayoutUpdated(Data, frozen=True, tag="layout_updated"):
    layout: LayoutInfo


class PaneCreated(Data, frozen=True, tag="pane_created"):
    pane: PaneInfo


class PaneClosed(Data, frozen=True, tag="pane_closed"):
    pane_id: str
    workspace_id: str


class PaneUpdated(Data, frozen=True, tag="pane_updated"):
    pane: PaneInfo
    agent_info: AgentInfo | None = None


class PaneFocused(Data, frozen=True, tag="pane_focused"):
    pane_id: str
    workspace_id: str


class PaneMoved(Data, frozen=True, tag="pane_moved"):
    pane: PaneInfo
    previous_pane_id: str
    previous_tab_id: str
    previous_workspace_id: str
    created_workspace: WorkspaceInfo | None = None
    created_tab: TabInfo | None = None
    closed_workspace_id: str | None = None
    closed_tab_id: str | None = None
    agent_info: AgentInfo | None = None


class PaneExited(Data, frozen=True, tag="pane_exited"):
    pane_id: str
    workspace_id: str
    exit_code: int | None = None
    signal: int | None = None


class PaneAgentDetected(Data, frozen=True, tag="pane_agent_detected"):
    pane_id: str
    workspace_id: str
    agent: str | None = None
    released: bool = False
    final_status: AgentStatus | None = None
    pane: PaneInfo | None = None
    agent_info: AgentInfo | None = None


class _AgentStatus(Shape, frozen=True):
    pane_id: str
    workspace_id: str
    agent_status: AgentStatus
    agent: str | None = None
    title: str | None = None
    display_agent: str | None = None
    state_labels: dict[str, str] = {}
    pane: PaneInfo | None = None
    agent_info: AgentInfo | None = None


class PaneAgentStatusChanged(_AgentStatus, Data, frozen=True, tag="pane_agent_status_changed"):
    def dotted(self) -> AgentStatusChanged:
        """As those who subscribe to it by name get it."""
        return AgentStatusChanged(**asdict(self))


class JournalEvent(Data, frozen=True, tag="journal_event"):
    """An event that Herdr has no name for. Only `*` subscribes to these."""

    name: str
    pane: PaneInfo | None = None
    agent_info: AgentInfo | None = None


class AgentStatusChanged(_AgentStatus, Dotted, frozen=True):
    event: ClassVar[str] = "pane.agent_status_changed"


class OutputMatched(Dotted, frozen=True):
    event: ClassVar[str] = "pane.output_matched"

    pane_id: str
    matched_line: str
    read: ReadInfo


class ScrollChanged(Dotted, frozen=True):
    event: ClassVar[str] = "pane.scroll_changed"

    pane_id: str
    workspace_id: str
    scroll: ScrollInfo


def line(data: Data | Dotted, seq: int | None = None, ts: int | None = None) -> Line:
    name = data.event if isinstance(data, Dotted) else data.__struct_config__.tag
    return Line(str(name), data, seq, ts)


def subscription_type(data_type: type[Data]) -> str:
    """The dotted name that subscribes to a lifecycle event."""
    return str(data_type.__struct_config__.tag).replace("_", ".", 1)
