"""Where a tab's panes and dividers lie."""

from typing import Literal, NamedTuple

from herdr.events.tabs import Node, Rect, Split
from herdr.model import tree
from herdr.model.state import Tab

Direction = Literal["left", "right", "up", "down"]


class Divider(NamedTuple):
    """A split, and the rectangle that it divides."""

    path: tree.Path
    split: Split
    rect: Rect


class Edges(NamedTuple):
    left: bool
    right: bool
    up: bool
    down: bool


class Frame(NamedTuple):
    """A pane on show: all of its room, the sides that have a border, and what is left inside.

    With scrollbars on, the last column of `inside` is the scrollbar's, except on the alternate
    screen.
    """

    rect: Rect
    borders: Edges
    inside: Rect


def halves(split: Split, rect: Rect) -> tuple[Rect, Rect]:
    x, y, width, height = rect.x, rect.y, rect.width, rect.height
    if split.direction == "right":
        first = int(width * split.ratio + 0.5)
        return Rect(x, y, first, height), Rect(x + first, y, width - first, height)
    first = int(height * split.ratio + 0.5)
    return Rect(x, y, width, first), Rect(x, y + first, width, height - first)


def pane_rects(tab: Tab) -> dict[str, Rect]:
    """In layout order, ignoring zoom."""
    rects = {}
    pending: list[tuple[Node, Rect]] = [(tab.layout, tab.stage.area)]
    while pending:
        node, rect = pending.pop()
        if isinstance(node, str):
            rects[node] = rect
        else:
            first, second = halves(node, rect)
            pending += ((node.second, second), (node.first, first))
    return rects


def dividers(tab: Tab) -> list[Divider]:
    """In preorder."""
    found = []
    pending: list[tuple[Node, Rect, tree.Path]] = [(tab.layout, tab.stage.area, ())]
    while pending:
        node, rect, path = pending.pop()
        if isinstance(node, Split):
            found.append(Divider(path, node, rect))
            first, second = halves(node, rect)
            pending += ((node.second, second, (*path, True)), (node.first, first, (*path, False)))
    return found


def edges(rect: Rect, area: Rect) -> Edges:
    """The sides on which `rect` touches the border of `area`."""
    return Edges(
        left=rect.x == area.x,
        right=rect.x + rect.width == area.x + area.width,
        up=rect.y == area.y,
        down=rect.y + rect.height == area.y + area.height,
    )


def frames(tab: Tab) -> dict[str, Frame]:
    """The panes on show: only the focused one when the tab is zoomed."""
    rects = {tab.focused: tab.stage.area} if tab.zoomed else pane_rects(tab)
    return {pane: _frame(tab, rect) for pane, rect in rects.items()}


def terminal_sizes(tab: Tab) -> dict[str, tuple[int, int]]:
    """Every pane's (cols, rows). Those that a zoomed pane hides keep their usual size."""
    rects = pane_rects(tab)
    if tab.zoomed:
        rects[tab.focused] = tab.stage.area
    insides = {pane: _frame(tab, rect).inside for pane, rect in rects.items()}
    return {pane: (inside.width, inside.height) for pane, inside in insides.items()}


def _frame(tab: Tab, rect: Rect) -> Frame:
    chrome, outer = tab.stage.chrome, edges(rect, tab.stage.area)
    if chrome.borders == "always" or (chrome.borders == "auto" and isinstance(tab.layout, Split)):
        # Without gaps, the neighbour's left or top border is the shared divider.
        borders = margins = Edges(
            left=chrome.outer_borders or not outer.left,
            right=chrome.outer_borders if outer.right else chrome.gaps,
            up=chrome.outer_borders or not outer.up,
            down=chrome.outer_borders if outer.down else chrome.gaps,
        )
    else:
        borders = Edges(False, False, False, False)
        margins = Edges(
            False, chrome.gaps and not outer.right, False, chrome.gaps and not outer.down
        )
    inside = Rect(
        rect.x + margins.left,
        rect.y + margins.up,
        max(0, rect.width - margins.left - margins.right),
        max(0, rect.height - margins.up - margins.down),
    )
    return Frame(rect, borders, inside)


def neighbor(tab: Tab, pane: str, direction: Direction) -> str | None:
    """Of the panes on that side: nearest edge, most overlap, nearest centre, layout order."""
    rects = pane_rects(tab)
    start, end, low, high = _spans(rects.pop(pane), direction)
    ranked = []
    for order, (other, rect) in enumerate(rects.items()):
        other_start, other_end, other_low, other_high = _spans(rect, direction)
        gap = other_start - end if direction in ("right", "down") else start - other_end
        overlap = min(high, other_high) - max(low, other_low)
        if gap >= 0 and overlap > 0:
            ranked.append((gap, -overlap, abs(low + high - other_low - other_high), order, other))
    return min(ranked)[-1] if ranked else None


def _spans(rect: Rect, direction: Direction) -> tuple[int, int, int, int]:
    """A rectangle's extent along the direction, then across it."""
    horizontal, vertical = (rect.x, rect.x + rect.width), (rect.y, rect.y + rect.height)
    return (*horizontal, *vertical) if direction in ("left", "right") else (*vertical, *horizontal)


def divider_beside(tab: Tab, pane: str, direction: Direction) -> Divider | None:
    """The nearest divider on that side of a pane, else on the opposite side."""
    path = tree.path_to(tab.layout, pane)
    assert path is not None
    axis = "right" if direction in ("left", "right") else "down"
    enclosing = [
        divider
        for divider in reversed(dividers(tab))
        if divider.split.direction == axis and path[: len(divider.path)] == divider.path
    ]
    pane_is_second = direction in ("left", "up")
    on_that_side = [each for each in enclosing if path[len(each.path)] == pane_is_second]
    return next(iter(on_that_side or enclosing), None)
