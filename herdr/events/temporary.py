"""Terminals that exist for one command: the popup, overlays, and the panes of plugins."""

from typing import Annotated

from msgspec import Meta, Struct

from herdr.events.base import Event, stored
from herdr.events.panes import PaneEvent

# Cells, or a share of the area that the panes have. Both include the border.
PopupSize = (
    Annotated[int, Meta(ge=0, le=65535)] | Annotated[str, Meta(pattern=r"^(100|[1-9][0-9]?)%$")]
)


class Popup(Struct, frozen=True):
    """A terminal in front of everything else. It is not a pane, and takes every key."""

    terminal: str
    title: str | None = None
    width: PopupSize | None = None
    height: PopupSize | None = None


class Purpose(Struct, frozen=True):
    """Why a pane was opened. An `overlay` gives the tab its former zoom back when it closes."""

    plugin: str | None = None
    entrypoint: str | None = None
    overlay: bool = False
    was_zoomed: bool = False


@stored("popup.opened")
class PopupOpened(Event, frozen=True):
    popup: Popup


@stored("popup.closed")
class PopupClosed(Event, frozen=True):
    terminal: str


@stored("pane.purpose_set")
class PanePurposeSet(PaneEvent, frozen=True):
    purpose: Purpose
