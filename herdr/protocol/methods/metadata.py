"""Text that tools report for display."""

from typing import Annotated

from herdr.protocol.command_line import command
from herdr.protocol.fields import Count, PaneId, ReportSeq, ReportSource, WorkspaceId, about
from herdr.protocol.registry import Ok, Params, method

Tokens = Annotated[
    dict[str, str | None], about("Values for the sidebar's $name. In the API, null clears one")
]
TtlMs = Annotated[Count | None, about("Forget what this report sets after so many milliseconds")]


@command(
    "workspace report-metadata",
    "workspace_id",
    flags={"--clear-token": ("tokens", None)},
    output="silent",
)
@method("workspace.report_metadata", "change")
class WorkspaceReportMetadata(Params[Ok], frozen=True):
    """Set or clear a workspace's tokens."""

    workspace_id: WorkspaceId
    source: ReportSource
    tokens: Tokens
    seq: ReportSeq = None
    ttl_ms: TtlMs = None


@method("pane.report_metadata", "change")
class PaneReportMetadata(Params[Ok], frozen=True):
    """Set or clear a pane's title, agent name, state labels and tokens."""

    pane_id: PaneId
    source: ReportSource
    agent: Annotated[str | None, about("Show it only while this agent is in the pane")] = None
    applies_to_source: Annotated[
        str | None, about("Show it only while this source decides the agent's state")
    ] = None
    title: Annotated[str | None, about("The pane's title")] = None
    display_agent: Annotated[str | None, about("What to call the agent")] = None
    state_labels: Annotated[dict[str, str], about("What to call each status")] = {}
    clear_title: Annotated[bool, about("Drop this source's title")] = False
    clear_display_agent: Annotated[bool, about("Drop this source's agent name")] = False
    clear_state_labels: Annotated[bool, about("Drop this source's state labels")] = False
    tokens: Tokens = {}
    seq: ReportSeq = None
    ttl_ms: TtlMs = None
