"""What all dialogs have: a frame, a place on the screen, buttons, and perhaps a line to edit."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import urwid

from herdr.events.tabs import Rect
from herdr.views.tui import ink, spans
from herdr.views.tui.spans import Spans
from herdr.views.tui.ui import Ui
from herdr.views.tui.widgets.basics import SideBySide, Strip, anchored, framed

_EDGE = ink.Ink("accent", "panel_bg")
_SMALLEST = Rect(0, 0, 8, 3)
_LONGEST_LINE = 1000

_EDITING_KEYS = urwid.CommandMap()
_EDITING_KEYS.bind_readline()
for _chord, _like in {
    "ctrl b": "left",
    "ctrl f": "right",
    "ctrl left": "meta b",
    "ctrl right": "meta f",
}.items():
    _EDITING_KEYS[_chord] = _EDITING_KEYS[_like]


class LineEdit(urwid.Edit):
    """With readline's keys. The text that it starts with is selected, so typing replaces it."""

    _command_map = _EDITING_KEYS

    def __init__(self, text: str = "", caption: str = " ", placeholder: str = "") -> None:
        super().__init__(
            (ink.KEY, caption),
            spans.printable(text),
            wrap="clip",
            placeholder=(ink.FAINT, placeholder) if placeholder else None,
            undo_limit=100,
            kill_buffer=[],
            allow_select=True,
            select_attr=ink.Ink("contrast", "accent"),
        )
        self.highlight = (0, len(self.edit_text)) if text else None

    def press(self, name: str) -> None:
        if name in ("ctrl c", "ctrl u"):
            self.set_edit_text("")
        elif len(self.edit_text) < _LONGEST_LINE or not self.valid_char(name):
            self.keypress((_LONGEST_LINE,), "backspace" if name == "ctrl h" else name)

    def paste(self, text: str) -> None:
        room = max(_LONGEST_LINE - len(self.edit_text), 0)
        self.insert_text(spans.printable(" ".join(text[:room].splitlines())))


class Dialog(urwid.WidgetWrap[urwid.Widget]):
    """`body` is a box widget, for the inside of a frame of about `width` by `height`."""

    width = 56
    height = 20
    closes_on_click_outside = True
    dims_backdrop = True
    previewed_theme: str | None = None

    def __init__(self, ui: Ui, title: str, body: urwid.Widget) -> None:
        heading = [(ink.STRONG, title)] if title else []
        super().__init__(framed(urwid.AttrMap(body, ink.PANEL), _EDGE, heading))
        self.ui = ui
        self.rect = _SMALLEST

    def place(self, screen: Rect) -> Rect:
        """An empty rectangle if the screen is too small for a frame with anything in it."""
        fits = screen.width >= _SMALLEST.width and screen.height >= _SMALLEST.height
        self.rect = self.wanted_rect(screen) if fits else Rect(0, 0, 0, 0)
        return self.rect

    def wanted_rect(self, screen: Rect) -> Rect:
        return anchored(screen, self.width, self.height)

    def sync(self) -> None:
        """The session or the settings may have changed."""

    def press(self, name: str) -> None:
        """Take a key, by urwid's name for it."""
        raise NotImplementedError

    def paste(self, text: str) -> None:
        pass

    def close(self) -> None:
        if self.ui.dialog is self:
            self.ui.show(None)


class Form(Dialog):
    """Rows of text and fields over an accepting button and a cancelling one."""

    declining = "cancel"

    def __init__(
        self, ui: Ui, title: str, rows: Sequence[urwid.Widget], verb: str, dangerous: bool = False
    ) -> None:
        look = ink.Ink("contrast", "red", bold=True) if dangerous else ink.BADGE
        actions = buttons({f"↵ {verb}": self.accept, f"esc {self.declining}": self.close}, look)
        body = urwid.Padding(urwid.Pile(rows), left=1, right=1)
        self._pile = urwid.Pile([urwid.Divider(), body, urwid.Divider(), actions])
        super().__init__(ui, title, urwid.Filler(self._pile, "top"))

    def wanted_rect(self, screen: Rect) -> Rect:
        inside = min(self.width, screen.width) - 2
        return anchored(screen, self.width, self._pile.rows((inside,)) + 2)

    def press(self, name: str) -> None:
        if name == "enter":
            self.accept()
        elif name == "esc":
            self.close()

    def accept(self) -> None:
        raise NotImplementedError


def text(*parts: spans.Span) -> urwid.Text:
    """A paragraph that wraps."""
    markup: Any = [(look, spans.printable(words)) for look, words in parts]
    return urwid.Text(markup)


def field(edit: LineEdit) -> urwid.Widget:
    return urwid.AttrMap(edit, ink.BUTTON)


def buttons(
    actions: Mapping[str, Callable[[], object]], first: ink.Ink = ink.BADGE, hints: Spans = ()
) -> Strip:
    """A row of buttons at the right. Each names its key, so none needs the focus."""
    strips = [Strip([(None, " "), *hints] if hints else ())]
    for index, (label, action) in enumerate(actions.items()):
        look = ink.BUTTON if index else first
        strips += [Strip([(None, f" {label} ")], (), look, {"press": action}), Strip([(None, " ")])]
    return SideBySide(*strips)
