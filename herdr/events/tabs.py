"""What happens to tabs and their layouts."""

from typing import Literal

from msgspec import Struct

from herdr.events.base import Event, stored

SplitDirection = Literal["right", "down"]


class Split(Struct, frozen=True):
    direction: SplitDirection
    ratio: float
    first: Split | str
    second: Split | str


# A leaf is a pane id.
type Node = Split | str


class Rect(Struct, frozen=True):
    x: int
    y: int
    width: int
    height: int


class Chrome(Struct, frozen=True):
    """What a client draws around panes. The default, nothing, is for tabs that no client shows."""

    borders: Literal["auto", "always", "off"] = "off"
    outer_borders: bool = False
    gaps: bool = False
    scrollbars: bool = False


class Stage(Struct, frozen=True):
    """The room that a tab's panes share."""

    area: Rect
    chrome: Chrome = Chrome()


class TabEvent(Event, frozen=True):
    tab: str


@stored("tab.opened")
class TabOpened(TabEvent, frozen=True):
    label: str | None
    root_pane: str
    stage: Stage


@stored("tab.renamed")
class TabRenamed(TabEvent, frozen=True):
    label: str | None


@stored("tab.moved")
class TabMoved(TabEvent, frozen=True):
    insert_index: int


@stored("tab.focused")
class TabFocused(TabEvent, frozen=True):
    pass


@stored("tab.closed")
class TabClosed(TabEvent, frozen=True):
    pass


@stored("layout.changed")
class LayoutChanged(TabEvent, frozen=True):
    layout: Node
    zoomed: bool
    focused: str
    stage: Stage
