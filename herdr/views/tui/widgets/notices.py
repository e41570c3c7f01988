"""What floats over the panes without taking the keys: the mode bar, toasts and banners."""

import textwrap
from collections.abc import Iterator
from functools import partial

import urwid

from herdr.events.tabs import Rect
from herdr.views.tui import ink, spans
from herdr.views.tui.spans import Span
from herdr.views.tui.ui import Toast, Ui
from herdr.views.tui.widgets.basics import Float, Stacked, Strip, anchored, framed

_TOAST_COLOURS = {"blocked": "red", "error": "red", "done": "teal", "info": "accent"}
_WIDEST_TOAST = 60
_MOST_BODY_ROWS = 4


def notices(ui: Ui, area: Rect, bar: Rect) -> Iterator[Float]:
    """`area` is the panes', and `bar` the row for the mode bar."""
    if mode := ui.mode:
        left = [(ink.BADGE, f" {mode.badge} "), (None, " "), *mode.hints()]
        yield Float(bar, Stacked([Strip(left, mode.status(), ink.PANEL)]))
        area = Rect(area.x, area.y, area.width, min(area.height, bar.y - area.y))
    for warning in filter(None, (*_outage(ui, area), ui.live.trouble, ui.preferences.banner)):
        yield _line(area, Strip([(ink.WARNING, f" {warning} ")]), "top-right")
        area = Rect(area.x, area.y + 1, area.width, area.height - 1)
    if ui.toast:
        yield _toast(ui, ui.toast, area)
    if ui.copy_notice:
        words = [(ink.Ink("green"), " ✓ "), (None, f"{ui.copy_notice} ")]
        position = ui.preferences.config.ui.toast.clipboard.position
        yield _line(area, Strip(words, background=ink.BUTTON), position)


def _outage(ui: Ui, area: Rect) -> list[str]:
    if not ui.live.unreachable:
        return []
    width = max(1, area.width - 2)
    rows = [row.ljust(width) for row in textwrap.wrap(ui.link.failure, width)]
    # A traceback names its cause at the end.
    return ["reconnecting…", *rows[max(0, len(rows) - area.height // 3) :]]


def _line(area: Rect, strip: Strip, position: str) -> Float:
    return Float(anchored(area, strip.width, 1, position), Stacked([strip]))


def _toast(ui: Ui, toast: Toast, area: Rect) -> Float:
    colour = _TOAST_COLOURS[toast.kind]
    position = toast.position or ui.preferences.config.ui.toast.herdr.position
    jump = partial(ui.run, "open_notification_target")
    on = {"press": jump if toast.pane else partial(ui.announce, None)}
    title: list[Span] = [(ink.Ink(colour), " ● "), (ink.STRONG, f"{toast.title} ")]
    if ui.narrow or area.height < 4 or area.width < 12:
        banner = Strip([*title, (ink.SOFT, f" {toast.body}")], (), ink.BUTTON, on)
        return Float(anchored(area, area.width, 1, position), Stacked([banner]))
    rows = [Strip(title, on=on)]
    if toast.body:
        room = min(_WIDEST_TOAST, area.width) - 6
        wrapped = urwid.Text(spans.printable(toast.body)).render((room,)).decoded_text
        rows += [Strip([(ink.SOFT, f"   {line.rstrip()} ")], on=on) for line in wrapped]
    rows = rows[: 1 + _MOST_BODY_ROWS]
    width = min(max(row.width for row in rows) + 2, _WIDEST_TOAST)
    box = framed(Stacked(rows), ink.Ink(colour, "panel_bg"))
    return Float(anchored(area, width, len(rows) + 2, position), box)
