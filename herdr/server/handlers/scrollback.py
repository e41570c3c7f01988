"""Scrolling, selecting and searching in one pane."""

import contextlib
from collections.abc import Iterator

from herdr.model import Pane, Refused
from herdr.protocol.methods import scrollback as api
from herdr.protocol.methods.interface import PaneTokenResolve, TokenResult
from herdr.protocol.methods.panes import PaneResult
from herdr.protocol.registry import Ok
from herdr.server.call import Call, handles
from herdr.terminal import finding, selection
from herdr.terminal.emulator import Terminal

MAX_QUERY_BYTES = 4096


def _content_revision(terminal: Terminal) -> int:
    return 2 * terminal.revision


def _unchanged(call: Call, pane_id: str, content_revision: int | None) -> tuple[Pane, Terminal]:
    pane, actor = call.running_pane(pane_id)
    if content_revision not in (None, _content_revision(actor.screen.terminal)):
        raise Refused("stale_content", f"{pane.id} has changed since that revision")
    return pane, actor.screen.terminal


@contextlib.contextmanager
def _in_range(code: str) -> Iterator[None]:
    try:
        yield
    except selection.OutOfRange as error:
        raise Refused(code, str(error)) from None


def _cell(point: api.Point) -> selection.Point:
    return selection.Point(point.row, point.col)


def _span(start: selection.Point, end: selection.Point) -> api.Span:
    return api.Span(api.Point(*start), api.Point(*end))


@handles(api.PaneScroll)
async def scroll(call: Call, params: api.PaneScroll) -> PaneResult:
    pane, actor = call.running_pane(params.pane_id)
    actor.screen.scroll_to(params.offset_from_bottom)
    return PaneResult(call.describe().pane(pane))


@handles(api.PaneClear)
async def clear(call: Call, params: api.PaneClear) -> Ok:
    _, actor = call.running_pane(params.pane_id)
    actor.screen.scroll_to(0)
    actor.screen.tape.clear()
    actor.screen.changed()
    return Ok()


@handles(api.PaneSelectionRead)
async def read_selection(call: Call, params: api.PaneSelectionRead) -> api.SelectionResult:
    pane, terminal = _unchanged(call, params.pane_id, params.content_revision)
    with _in_range("selection_unavailable"):
        text = selection.selected_text(terminal, _cell(params.anchor), _cell(params.cursor))
    return api.SelectionResult(pane.id, text)


@handles(api.PaneCopyMotion)
async def move(call: Call, params: api.PaneCopyMotion) -> api.MotionResult:
    pane, terminal = _unchanged(call, params.pane_id, params.content_revision)
    with _in_range("copy_motion_unavailable"):
        reached = selection.move(terminal, _cell(params.cursor), params.motion)
    return api.MotionResult(pane.id, api.Point(*reached), _content_revision(terminal))


@handles(api.PaneCopySearch)
async def search(call: Call, params: api.PaneCopySearch) -> api.CopySearchResult:
    if len(params.query.encode()) > MAX_QUERY_BYTES:
        raise Refused("query_too_large", f"a query has at most {MAX_QUERY_BYTES} bytes")
    pane, terminal = _unchanged(call, params.pane_id, params.content_revision)
    last = params.previous
    previous = selection.Range(_cell(last.start), _cell(last.end)) if last else None
    forward = params.direction == "forward"
    found = finding.search(terminal, params.query, forward, _cell(params.cursor), previous)
    return api.CopySearchResult(
        pane_id=pane.id,
        content_revision=_content_revision(terminal),
        matches=[_span(start, end) for start, end in found.ranges],
        total=found.total,
        current=found.current,
        current_global=found.current_global,
    )


def link_under(
    call: Call, params: api.PaneLinkResolve | api.PaneLinkActivate
) -> tuple[str | None, list[api.LinkRegion]]:
    """The URL at a cell of a pane's view, and its cells in that view."""
    pane, terminal = _unchanged(call, params.pane_id, params.content_revision)
    offset = call.runtime.panes[pane.terminal].screen.offset
    if params.offset_from_bottom not in (None, offset):
        raise Refused("stale_content", f"{pane.id} has scrolled")
    top = terminal.history_rows - offset
    point = selection.Point(top + params.viewport_row, params.col)
    found = finding.link_at(terminal, point) if params.viewport_row < terminal.rows else None
    if found is None:
        return None, []
    url, (start, end) = found
    return url, [
        api.LinkRegion(
            row - top,
            start.col if row == start.row else 0,
            end.col if row == end.row else terminal.cols - 1,
        )
        for row in range(max(start.row, top), min(end.row + 1, top + terminal.rows))
    ]


@handles(api.PaneLinkResolve)
async def resolve_link(call: Call, params: api.PaneLinkResolve) -> api.LinkResolvedResult:
    return api.LinkResolvedResult(link_under(call, params)[1])


@handles(PaneTokenResolve)
async def resolve_token(call: Call, params: PaneTokenResolve) -> TokenResult:
    _, actor = call.running_pane(params.pane_id)
    found = finding.token_at(actor.screen.terminal, _cell(params.point))
    return TokenResult(_span(*found[1]) if found else None)
