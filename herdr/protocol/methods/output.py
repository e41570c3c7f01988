"""Reading what panes have printed."""

from typing import Annotated

from herdr.protocol.command_line import command
from herdr.protocol.fields import Count, Format, Lines, PaneId, Source, StripAnsi, TimeoutMs, about
from herdr.protocol.registry import Params, Result, Shape, method
from herdr.protocol.shapes import OutputMatch, ReadInfo

Scroll = Annotated[bool, about("Scroll an idle agent to read above its alternate screen")]


class ReadResult(Result, frozen=True, tag="pane_read"):
    read: ReadInfo


@command(
    "pane read",
    "pane_id",
    flags={"--ansi --raw": ("format", "ansi")},
    defaults={"source": "recent"},
    omit="strip_ansi",
    output="raw",
)
@method("pane.read", "read")
class PaneRead(Params[ReadResult], frozen=True):
    """Read a pane's screen or history."""

    pane_id: PaneId
    source: Source
    lines: Lines = None
    format: Format = "text"
    strip_ansi: StripAnsi = True
    since: Annotated[Count | None, about("Only what followed this revision")] = None
    scroll: Scroll = True


class OutputMatchedResult(Result, frozen=True, tag="output_matched"):
    pane_id: str
    revision: int
    matched_line: str
    read: ReadInfo


@method("pane.wait_for_output", "read")
class PaneWaitForOutput(Params[OutputMatchedResult], frozen=True):
    """Wait for a line that matches: one that is there already, or any that is printed later."""

    pane_id: PaneId
    source: Source
    match: Annotated[OutputMatch, about("A substring or a regular expression")]
    lines: Lines = None
    strip_ansi: StripAnsi = True
    timeout_ms: TimeoutMs = None


class SearchHit(Shape, frozen=True):
    """`line` counts unwrapped lines from the oldest kept, from 1."""

    pane_id: str
    line: int
    text: str


class SearchResult(Result, frozen=True, tag="pane_search"):
    matches: list[SearchHit]
    truncated: bool


@method("pane.search", "read")
class PaneSearch(Params[SearchResult], frozen=True):
    """Search the history of every pane."""

    regex: Annotated[str, about("The regular expression to find in a line")]
    workspace_id: Annotated[str | None, about("Only in this workspace")] = None
    limit: Annotated[Count, about("At most this many of each pane's newest matches")] = 1000
