"""How workspaces, tabs, panes and layouts appear in replies and events."""

from typing import Literal

from herdr.events.agents import AgentStatus
from herdr.events.tabs import Rect, SplitDirection
from herdr.events.workspaces import Worktree
from herdr.protocol.fields import ReadFormat, ReadSource
from herdr.protocol.registry import Shape


class WorkspaceInfo(Shape, frozen=True):
    workspace_id: str
    number: int
    label: str
    focused: bool
    pane_count: int
    tab_count: int
    active_tab_id: str
    agent_status: AgentStatus
    tokens: dict[str, str] = {}
    worktree: Worktree | None = None


class TabInfo(Shape, frozen=True):
    """Unless it is `named`, a tab's label is its position."""

    tab_id: str
    workspace_id: str
    number: int
    label: str
    focused: bool
    pane_count: int
    agent_status: AgentStatus
    named: bool = False


class ScrollInfo(Shape, frozen=True):
    offset_from_bottom: int
    max_offset_from_bottom: int
    viewport_rows: int


class AgentSessionInfo(Shape, frozen=True):
    source: str
    agent: str
    kind: Literal["id", "path"]
    value: str


class TerminalInfo(Shape, frozen=True, kw_only=True):
    """What a pane's record and its agent's have in common."""

    pane_id: str
    terminal_id: str
    workspace_id: str
    tab_id: str
    focused: bool
    agent_status: AgentStatus
    revision: int
    cwd: str | None = None
    foreground_cwd: str | None = None
    agent: str | None = None
    agent_session: AgentSessionInfo | None = None
    title: str | None = None
    display_agent: str | None = None
    state_labels: dict[str, str] = {}
    tokens: dict[str, str] = {}
    terminal_title: str | None = None
    terminal_title_stripped: str | None = None


class PaneInfo(TerminalInfo, frozen=True, kw_only=True):
    label: str | None = None
    scroll: ScrollInfo | None = None
    restore_error: str | None = None


class LayoutPane(Shape, frozen=True):
    pane_id: str
    focused: bool
    rect: Rect


class LayoutSplit(Shape, frozen=True):
    id: str
    direction: SplitDirection
    ratio: float
    rect: Rect


class LayoutInfo(Shape, frozen=True):
    workspace_id: str
    tab_id: str
    zoomed: bool
    area: Rect
    focused_pane_id: str
    panes: list[LayoutPane]
    splits: list[LayoutSplit]


class ReadInfo(Shape, frozen=True):
    pane_id: str
    workspace_id: str
    tab_id: str
    source: ReadSource
    format: ReadFormat
    text: str
    revision: int
    truncated: bool


class SubstringMatch(Shape, frozen=True, tag_field="type", tag="substring"):
    value: str


class RegexMatch(Shape, frozen=True, tag_field="type", tag="regex"):
    value: str


OutputMatch = SubstringMatch | RegexMatch
