"""What tools report for display beside a pane or a workspace."""

from msgspec import Struct

from herdr.events.base import Event, stored
from herdr.events.panes import PaneEvent
from herdr.events.workspaces import WorkspaceEvent


class Token(Struct, frozen=True):
    value: str
    expires_at: int | None


class Caption(Struct, frozen=True):
    """One reported text. `field` is `title`, `display_agent`, or the status that it labels."""

    source: str
    field: str
    text: str
    only_for_agent: str | None
    only_for_source: str | None
    expires_at: int | None


@stored("pane.captions_changed")
class PaneCaptionsChanged(PaneEvent, frozen=True):
    captions: tuple[Caption, ...]


@stored("pane.tokens_changed")
class PaneTokensChanged(PaneEvent, frozen=True):
    tokens: dict[str, Token]


@stored("workspace.tokens_changed")
class WorkspaceTokensChanged(WorkspaceEvent, frozen=True):
    tokens: dict[str, Token]


@stored("metadata.sequenced")
class MetadataSequenced(Event, frozen=True):
    """`source` has used this sequence number for `subject`, a pane or a workspace."""

    subject: str
    source: str
    sequence: int
