"""Parameters that many methods share."""

from typing import Annotated, Literal

from msgspec import Meta


def about(description: str) -> Meta:
    return Meta(description=description)


Count = Annotated[int, Meta(ge=0, le=2**53)]
Label = Annotated[str, Meta(max_length=4096)]

WorkspaceId = Annotated[str, about("Workspace id, such as w1")]
TabId = Annotated[str, about("Tab id, such as w1:t2")]
PaneId = Annotated[str, about("Pane id, such as w1:p2")]
WorkspaceOrFocused = Annotated[str | None, about("Workspace id; by default the focused one")]
PaneOrFocused = Annotated[str | None, about("Pane id; by default the focused one")]

NewLabel = Annotated[Label | None, about("Its name; by default an automatic one")]
Cwd = Annotated[str | None, about("Directory to start in; by default terminal.new_cwd decides")]
Env = Annotated[dict[str, str], about("Environment variables for the new process")]
TakeFocus = Annotated[bool, about("Move the focus there")]
InsertIndex = Annotated[Count, about("The gap to move into, from 0, counted before the move")]
Ratio = Annotated[float | None, about("The first pane's share, from 0.1 to 0.9; by default 0.5")]
TimeoutMs = Annotated[Count | None, about("Milliseconds to wait; by default there is no limit")]

ReportSource = Annotated[str, about("Who is reporting, such as my-tool")]
ReportSeq = Annotated[
    Annotated[int, Meta(ge=0)] | None, about("A number that rises with each of a source's reports")
]

ReadSource = Literal["visible", "recent", "recent_unwrapped", "detection"]
ReadFormat = Literal["text", "ansi"]
Source = Annotated[ReadSource, about("Which part of the terminal to read")]
Lines = Annotated[Count | None, about("How many rows, counted from the bottom")]
Format = Annotated[ReadFormat, about("Plain text, or with colours")]
StripAnsi = Annotated[bool, about("Accepted and ignored; format decides")]
