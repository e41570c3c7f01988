"""Looking back, and bringing back what was closed."""

from typing import Annotated, Literal

from msgspec import Meta

from herdr.events.agents import AgentStatus
from herdr.protocol.fields import TakeFocus, about
from herdr.protocol.registry import Params, Result, Shape, method
from herdr.protocol.shapes import PaneInfo, TabInfo, WorkspaceInfo


class Span(Shape, frozen=True):
    """Times are Unix milliseconds."""

    status: AgentStatus
    start: int
    end: int


class AgentTimeline(Shape, frozen=True):
    """One agent's stay in one pane. `unseen_ms` is the time spent `done`, waiting to be seen."""

    pane_id: str
    workspace: str
    running: bool
    turns: int
    working_ms: int
    blocked_ms: int
    unseen_ms: int
    idle_ms: int
    spans: list[Span]
    agent: str | None = None
    name: str | None = None


class Timeline(Result, frozen=True, tag="session_timeline"):
    start: int
    end: int
    agents: list[AgentTimeline]


@method("session.timeline", "read")
class SessionTimeline(Params[Timeline], frozen=True):
    """Show when each agent was working, blocked or waiting to be seen."""

    since: Annotated[str, about("How far back, such as 2h, or a time such as 09:30")] = "24h"


class ClosedInfo(Shape, frozen=True):
    """`id` is the one that it had. `cause` is the method that closed it, or `exit`."""

    id: str
    kind: Literal["workspace", "tab", "pane"]
    label: str
    cwd: str
    pane_count: int
    agents: list[str]
    cause: str
    seq: int
    closed_at: int


class ClosedList(Result, frozen=True, tag="closed_list"):
    closed: list[ClosedInfo]


@method("session.closed", "read")
class SessionClosed(Params[ClosedList], frozen=True):
    """List the workspaces, tabs and panes that can be reopened, the last closed first."""

    limit: Annotated[int, Meta(ge=1, le=1000), about("At most this many")] = 50


class Reopened(Result, frozen=True, tag="reopened"):
    """What was opened. `new_ids` gives each pane's id by the one that it had."""

    workspaces: list[WorkspaceInfo]
    tabs: list[TabInfo]
    panes: list[PaneInfo]
    new_ids: dict[str, str]


@method("session.reopen", "change")
class SessionReopen(Params[Reopened], frozen=True):
    """Bring back what was closed, with its layout, directories and agents' conversations."""

    id: Annotated[
        str | None, about("A closed workspace, tab or pane; by default the last one closed")
    ] = None
    at: Annotated[int | str | None, about("Reopen all that was open at this seq or time")] = None
    focus: TakeFocus = False
