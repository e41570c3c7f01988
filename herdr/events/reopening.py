"""Bringing back what was closed."""

from msgspec import Struct

from herdr.events.base import stored
from herdr.events.panes import PaneEvent


class Origin(Struct, frozen=True):
    """What a reopened pane stands for. `first_terminal` stays the same however often it is."""

    pane: str
    tab: str
    terminal: str
    first_terminal: str


@stored("pane.reopened")
class PaneReopened(PaneEvent, frozen=True):
    origin: Origin
