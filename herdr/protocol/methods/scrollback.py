"""Scrolling, selecting and searching in one pane. Row 0 is the oldest row of its history."""

from typing import Annotated, Literal

from herdr.protocol.fields import Count, PaneId, about
from herdr.protocol.methods.panes import PaneResult
from herdr.protocol.registry import Ok, Params, Result, Shape, method

Motion = Literal[
    "next_word_start",
    "previous_word_start",
    "next_word_end",
    "next_big_word_start",
    "previous_big_word_start",
    "next_big_word_end",
    "line_end",
    "first_non_blank",
    "previous_paragraph",
    "next_paragraph",
]
ContentRevision = Annotated[Count | None, about("Refuse if the content has changed since this")]


class Point(Shape, frozen=True):
    row: Count
    col: Count


class Span(Shape, frozen=True):
    start: Point
    end: Point


@method("pane.scroll", "act")
class PaneScroll(Params[PaneResult], frozen=True):
    """Scroll a pane's view of its history."""

    pane_id: PaneId
    offset_from_bottom: Annotated[Count, about("Rows above the bottom")]


@method("pane.clear", "act")
class PaneClear(Params[Ok], frozen=True):
    """Wipe a pane's history and screen, but for the cursor's line."""

    pane_id: PaneId


class SelectionResult(Result, frozen=True, tag="pane_selection"):
    pane_id: str
    text: str


@method("pane.selection.read", "read")
class PaneSelectionRead(Params[SelectionResult], frozen=True):
    """Read the text from one cell to another."""

    pane_id: PaneId
    anchor: Annotated[Point, about("One end")]
    cursor: Annotated[Point, about("The other end")]
    content_revision: ContentRevision = None


class MotionResult(Result, frozen=True, tag="pane_copy_motion"):
    pane_id: str
    cursor: Point
    content_revision: int


@method("pane.copy_motion", "read")
class PaneCopyMotion(Params[MotionResult], frozen=True):
    """Find where a copy-mode motion leads."""

    pane_id: PaneId
    cursor: Annotated[Point, about("Where it starts")]
    motion: Annotated[Motion, about("The motion")]
    content_revision: ContentRevision = None


class CopySearchResult(Result, frozen=True, tag="pane_copy_search"):
    """`current` indexes the matches returned, `current_global` all `total` of them."""

    pane_id: str
    content_revision: int
    matches: list[Span]
    total: int
    current: int | None = None
    current_global: int | None = None


@method("pane.copy_search", "read")
class PaneCopySearch(Params[CopySearchResult], frozen=True):
    """Find literal text in a pane. Case matters only if the query has a capital."""

    pane_id: PaneId
    query: Annotated[str, about("The text, at most 4096 bytes")]
    direction: Annotated[Literal["forward", "backward"], about("Which way to look")]
    cursor: Annotated[Point, about("Where to start")]
    content_revision: ContentRevision = None
    previous: Annotated[Span | None, about("The match to go on from")] = None


class LinkRegion(Shape, frozen=True):
    row: int
    start_col: int
    end_col: int


class LinkResolvedResult(Result, frozen=True, tag="pane_link_resolved"):
    regions: list[LinkRegion]


class LinkActivatedResult(Result, frozen=True, tag="pane_link_activated"):
    """Unless a plugin has `handled` it, the caller opens `url`."""

    handled: bool
    url: str | None = None


ViewportRow = Annotated[Count, about("The row, from the top of the view")]
Column = Annotated[Count, about("The column")]
ExpectedOffset = Annotated[Count | None, about("Refuse if the view is scrolled otherwise")]


@method("pane.link.resolve", "read")
class PaneLinkResolve(Params[LinkResolvedResult], frozen=True):
    """Find the cells of the link at a cell."""

    pane_id: PaneId
    viewport_row: ViewportRow
    col: Column
    content_revision: ContentRevision = None
    offset_from_bottom: ExpectedOffset = None


@method("pane.link.activate", "act")
class PaneLinkActivate(Params[LinkActivatedResult], frozen=True):
    """Follow the link at a cell."""

    pane_id: PaneId
    viewport_row: ViewportRow
    col: Column
    content_revision: ContentRevision = None
    offset_from_bottom: ExpectedOffset = None
