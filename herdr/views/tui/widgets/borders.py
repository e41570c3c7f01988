"""The lines around panes, with the right junction wherever two of them meet."""

from collections import defaultdict
from functools import lru_cache

from herdr.model.geometry import Frame
from herdr.views.tui.ink import ACCENT, RULE
from herdr.views.tui.spans import Span

_LEFT, _RIGHT, _UP, _DOWN = 1, 2, 4, 8
_GLYPHS = " ───│┘└┴│┐┌┬│┤├┼"

BorderCells = dict[tuple[int, int], Span]


@lru_cache(16)
def border_cells(frames: tuple[Frame, ...], focused: Frame | None) -> BorderCells:
    """By column and row. A side that a frame lacks is its neighbour's, or off the edge."""
    arms: dict[tuple[int, int], int] = defaultdict(int)
    accented = set()
    for frame in frames:
        outline = _outline(frame) if any(frame.borders) else []
        for cell, arm in outline:
            arms[cell] |= arm
        if frame == focused:
            accented = {cell for cell, _ in outline}
    return {cell: (ACCENT if cell in accented else RULE, _GLYPHS[arms[cell]]) for cell in arms}


def _outline(frame: Frame) -> list[tuple[tuple[int, int], int]]:
    rect, borders = frame.rect, frame.borders
    left, right = rect.x - (not borders.left), rect.x + rect.width - borders.right
    top, bottom = rect.y - (not borders.up), rect.y + rect.height - borders.down
    return [
        ((x, y), _LEFT * (x > left) | _RIGHT * (x < right))
        for x in range(left, right + 1)
        for y in (top, bottom)
    ] + [
        ((x, y), _UP * (y > top) | _DOWN * (y < bottom))
        for y in range(top, bottom + 1)
        for x in (left, right)
    ]
