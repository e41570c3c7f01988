"""The canvas, the row and the container that the other widgets are made of."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import urwid

from herdr.events.tabs import Rect
from herdr.terminal.mouse import Mouse
from herdr.views.tui import spans
from herdr.views.tui.spans import Spans

Handlers = Mapping[str, Callable[[], object]]
"""By gesture: press, release, drag, move, right, wheel_up or wheel_down."""

_BUTTONS = {"left": 1, "middle": 2, "right": 3, "wheel_up": 4, "wheel_down": 5}
_PRESSES = {1: "press", 3: "right", 4: "wheel_up", 5: "wheel_down"}
_layered = lru_cache(1024)(urwid.LayeredAttr)


def deliver(mouse: Mouse, widget: urwid.Widget, size: tuple[int, int]) -> None:
    """Hand a mouse event down the widget tree, in urwid's terms."""
    if mouse.col < size[0] and mouse.row < size[1]:
        button = _BUTTONS.get(mouse.button, 0)
        widget.mouse_event(size, f"mouse {mouse.action}", button, mouse.col, mouse.row, True)


def contains(rect: Rect, col: int, row: int) -> bool:
    return 0 <= col - rect.x < rect.width and 0 <= row - rect.y < rect.height


def overlap(one: Rect, other: Rect) -> bool:
    return (
        one.x < other.x + other.width
        and other.x < one.x + one.width
        and one.y < other.y + other.height
        and other.y < one.y + one.height
    )


class SpansCanvas(urwid.Canvas):
    """Rows that are already `cols` wide, which spares them urwid's text layout."""

    def __init__(self, rows: Sequence[Spans], cols: int) -> None:
        super().__init__()
        self._rows = rows
        self._cols = cols
        self._whole: list[Any] | None = None

    def cols(self) -> int:
        return self._cols

    def rows(self) -> int:
        return len(self._rows)

    def content(
        self,
        trim_left: int = 0,
        trim_top: int = 0,
        cols: int = 0,
        rows: int = 0,
        attr: Mapping[Hashable, Hashable] | None = None,
    ) -> Iterator[Any]:
        wanted = slice(trim_top, trim_top + rows if rows else None)
        if trim_left or 0 < cols < self._cols:
            stop = trim_left + cols if cols else self._cols
            return (_encoded(spans.cut(row, trim_left, stop), attr) for row in self._rows[wanted])
        if attr:
            return (_encoded(row, attr) for row in self._rows[wanted])
        if self._whole is None:
            self._whole = [_encoded(row, None) for row in self._rows]
        return iter(self._whole[wanted])


def _encoded(row: Spans, attr: Mapping[Hashable, Hashable] | None) -> list[Any]:
    return [(attr[look] if attr else look, None, text.encode()) for look, text in row]


class Strip(urwid.Widget):
    """One row with text at either end, on a background, that may answer the mouse."""

    _sizing = frozenset([urwid.Sizing.FLOW])

    def __init__(
        self,
        left: Spans = (),
        right: Spans = (),
        background: Hashable = None,
        on: Handlers | None = None,
    ) -> None:
        super().__init__()
        self.left = left
        self.right = right
        self.background = background
        self.on = on or {}

    @property
    def width(self) -> int:
        return sum(spans.width(spans.printable(text)) for _, text in (*self.left, *self.right))

    def rows(self, size: tuple[int], focus: bool = False) -> int:
        return 1

    def line(self, cols: int, focus: bool = False) -> Spans:
        row = spans.spread(self.left, self.right, cols)
        if background := self.background_for(focus):
            return [(_layered(look, background), text) for look, text in row]
        return row

    def render(self, size: Any, focus: bool = False) -> urwid.Canvas:
        return SpansCanvas([self.line(size[0], focus)], size[0])

    def background_for(self, focus: bool) -> Hashable:
        return self.background

    def mouse_event(
        self, size: Any, event: str, button: int, col: int, row: int, focus: bool
    ) -> bool:
        action = event.removeprefix("mouse ")
        if handler := self.on.get(_PRESSES.get(button, "") if action == "press" else action):
            handler()
        return handler is not None


# `SideBySide` and `Stacked` do for strips what urwid's Columns and Pile do for any widget, in a
# tenth of the time. The sidebar has a hundred strips and is rebuilt for every change.


class SideBySide(Strip):
    """Each as wide as its text, except that the one at index `stretch` takes the rest."""

    def __init__(self, *strips: Strip, stretch: int = 0) -> None:
        super().__init__()
        self._strips = strips
        self._stretched = strips[stretch]

    def line(self, cols: int, focus: bool = False) -> Spans:
        return [span for strip, width in self._shares(cols) for span in strip.line(width)]

    def mouse_event(
        self, size: Any, event: str, button: int, col: int, row: int, focus: bool
    ) -> bool:
        for strip, width in self._shares(size[0]):
            if col < width:
                return strip.mouse_event((width,), event, button, col, row, focus)
            col -= width
        return False

    def _shares(self, cols: int) -> Iterator[tuple[Strip, int]]:
        wanted = [0 if strip is self._stretched else strip.width for strip in self._strips]
        spare = max(cols - sum(wanted), 0)
        for strip, width in zip(self._strips, wanted, strict=True):
            width = min(spare if strip is self._stretched else width, cols)
            cols -= width
            yield strip, width


class Stacked(urwid.Widget):
    """A box with these strips at its top."""

    _sizing = frozenset([urwid.Sizing.BOX])

    def __init__(self, strips: Sequence[Strip]) -> None:
        super().__init__()
        self._strips = strips

    def render(self, size: Any, focus: bool = False) -> urwid.Canvas:
        cols, rows = size
        lines = [strip.line(cols) for strip in self._strips[:rows]]
        return SpansCanvas(lines + [[(None, " " * cols)]] * (rows - len(lines)), cols)

    def mouse_event(
        self, size: Any, event: str, button: int, col: int, row: int, focus: bool
    ) -> bool:
        if row >= len(self._strips):
            return False
        return self._strips[row].mouse_event(size[:1], event, button, col, 0, focus)


class Float(NamedTuple):
    rect: Rect
    widget: urwid.Widget


class Floats(urwid.Widget):
    """Boxes over a base, the last on top. Unlike urwid.Overlay, the base keeps the mouse."""

    _sizing = frozenset([urwid.Sizing.BOX])

    def __init__(self, base: urwid.Widget, floats: Sequence[Float]) -> None:
        super().__init__()
        self.base = base
        self.floats = [each for each in floats if each.rect.width > 0 and each.rect.height > 0]

    def render(self, size: Any, focus: bool = False) -> urwid.Canvas:
        canvas = self.base.render(size, False)
        for rect, widget in self.floats:
            top = widget.render((rect.width, rect.height), focus)
            canvas = urwid.CanvasOverlay(top, canvas, rect.x, rect.y)
        return canvas

    def mouse_event(
        self, size: Any, event: str, button: int, col: int, row: int, focus: bool
    ) -> bool | None:
        for rect, widget in reversed(self.floats):
            if contains(rect, col, row):
                inner = (rect.width, rect.height)
                return widget.mouse_event(inner, event, button, col - rect.x, row - rect.y, focus)
        return self.base.mouse_event(size, event, button, col, row, False)


def anchored(area: Rect, width: int, height: int, position: str = "center") -> Rect:
    """A rectangle within `area`, at a position such as "top-right" or "bottom-center"."""
    width, height = min(width, area.width), min(height, area.height)
    across = 0 if "left" in position else 2 if "right" in position else 1
    down = 0 if "top" in position else 2 if "bottom" in position else 1
    x, y = (area.width - width) * across // 2, (area.height - height) * down // 2
    return Rect(area.x + x, area.y + y, width, height)


def framed(body: urwid.Widget, edge: Hashable, title: Spans = ()) -> urwid.Widget:
    """A box widget in a rounded border."""
    markup: Any = [(look, spans.printable(text)) for look, text in title] or ""
    corners: Any = {"tlcorner": "╭", "trcorner": "╮", "blcorner": "╰", "brcorner": "╯"}
    return urwid.AttrMap(urwid.LineBox(body, markup, "left", **corners), edge)


def thumb(track: int, shown: int, above: int, total: int) -> range:
    """The rows of a scrollbar's thumb; none if everything is on show."""
    if total <= shown:
        return range(0)
    length = max(1, track * shown // total)
    start = round((track - length) * above / (total - shown))
    return range(start, start + length)
