"""Lists to choose from, and the dialog that filters one."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple

import urwid

from herdr.views.tui import ink
from herdr.views.tui.dialogs.base import Dialog, LineEdit, buttons
from herdr.views.tui.hints import hints
from herdr.views.tui.spans import Spans
from herdr.views.tui.ui import Stale, Ui
from herdr.views.tui.widgets.basics import Strip

_FAR = 1 << 30
_STEPS = {"up": -1, "down": 1, "ctrl p": -1, "ctrl n": 1}
_LETTER_STEPS = {"k": -1, "j": 1, "home": -_FAR, "g": -_FAR, "end": _FAR, "G": _FAR}
_PAGES = {"page up": -1, "page down": 1}
_LETTER_PAGES = {"ctrl u": -0.5, "ctrl d": 0.5}


class Choice(NamedTuple):
    """One without a `key` is a heading, which the cursor skips."""

    left: Spans
    right: Spans = ()
    key: Hashable = None
    act: Callable[[], object] | None = None


def heading(words: str) -> Choice:
    return Choice([(ink.HEADING, f" {words}")])


def matches(query: str, *texts: str) -> bool:
    """Whether every word of the query is somewhere in the texts."""
    haystack = " ".join(texts).casefold()
    return all(word in haystack for word in query.casefold().split())


class _Row(Strip):
    def __init__(self, choice: Choice, **handlers: Callable[[], object]) -> None:
        super().__init__(choice.left, choice.right, on=handlers)
        self._selectable = choice.key is not None

    def background_for(self, focus: bool) -> Hashable:
        return ink.SELECTED_ROW if focus and self._selectable else None


class ChoiceList(urwid.WidgetWrap[urwid.ListBox[int]]):
    """It shows its cursor without the focus, which stays with a field above it."""

    def __init__(
        self,
        choose: Callable[[], object],
        moved: Callable[[], object] = lambda: None,
        hover: bool = False,
    ) -> None:
        self._walker = urwid.SimpleFocusListWalker[_Row]([])
        super().__init__(urwid.ListBox(self._walker))
        self._w.set_focus_pending = None  # or its first render would choose a row itself
        self._choices: Sequence[Choice] = ()
        self._choose = choose
        self._moved = moved
        self._hover = hover
        self._page = 1

    @property
    def current(self) -> Choice | None:
        at = self._walker.focus
        return None if at is None or self._choices[at].key is None else self._choices[at]

    def fill(self, choices: Sequence[Choice]) -> None:
        """The cursor stays on its choice, else starts at the first."""
        current = self.current
        before, self._choices = self._choices, choices
        if [each[:3] for each in choices] != [each[:3] for each in before]:
            focus = self._walker.focus
            self._walker[:] = [self._row(index) for index in range(len(choices))]
            if focus is not None and [each.key for each in choices] == [
                each.key for each in before
            ]:
                self._walker.set_focus(focus)
            else:
                self.point_to(current and current.key)

    def point_to(self, key: Hashable) -> None:
        if stops := self._stops():
            self._walker.set_focus(
                next((at for at in stops if self._choices[at].key == key), stops[0])
            )
            self._w.set_focus_valign("middle")

    def press(self, name: str, letters: bool = True) -> bool:
        """Whether the key moves the cursor. A field being typed in keeps the `letters`."""
        step = (_STEPS | _LETTER_STEPS if letters else _STEPS).get(name, 0)
        pages = (_PAGES | _LETTER_PAGES if letters else _PAGES).get(name, 0)
        if step or pages:
            self.move(step + round(pages * self._page))
        return bool(step or pages)

    def move(self, step: int) -> None:
        if stops := self._stops():
            at = min(max(stops.index(self._walker.focus or stops[0]) + step, 0), len(stops) - 1)
            self._point_at(stops[at], step)
            if not at:
                self._w.set_focus_valign("bottom")  # brings the headings above it into view

    def selectable(self) -> bool:
        return False

    def render(self, size: Any, focus: bool = False) -> urwid.Canvas:
        self._page = size[1]
        return urwid.CompositeCanvas(self._w.render(size, True))

    def mouse_event(
        self, size: Any, event: str, button: int, col: int, row: int, focus: bool
    ) -> bool | None:
        if button in (4, 5):
            self.move(1 if button == 5 else -1)
            return True
        return self._w.mouse_event(size, event, button, col, row, True)

    def _stops(self) -> list[int]:
        return [index for index, choice in enumerate(self._choices) if choice.key is not None]

    def _row(self, index: int) -> _Row:
        def click() -> None:
            self._point_at(index)
            self._choose()

        choice = self._choices[index]
        if choice.key is None:
            return _Row(choice)
        if self._hover:
            return _Row(choice, press=click, move=partial(self._point_at, index))
        return _Row(choice, press=click)

    def _point_at(self, index: int, step: int = 0) -> None:
        if index != self._walker.focus:
            self._w.set_focus(index, "above" if step > 0 else "below" if step else None)
            self._moved()


class Picker(Dialog):
    """A list under a filter that `/` starts. Subclasses give the `choices` for a query."""

    width = 76
    height = 24
    verb = "open"
    nothing = "nothing matches"
    placeholder = "filter"
    always_typing = False
    key_hints: tuple[tuple[str, str], ...] = ()

    def __init__(self, ui: Ui, title: str) -> None:
        self.list = ChoiceList(self.choose)
        self.edit = LineEdit(caption=" / ", placeholder=self.placeholder)
        self.typing = self.always_typing
        self._top = urwid.WidgetPlaceholder[urwid.Widget](self.edit)
        actions = {f"↵ {self.verb}": self.choose} if self.verb else {}
        keys = hints(*self.key_hints)
        footer = buttons(
            {**actions, "esc close": self.close}, ink.BADGE if actions else ink.BUTTON, keys
        )
        rule = urwid.AttrMap(urwid.Divider("─"), ink.RULE)
        self._frame: urwid.Frame[Any, Any, Any] = urwid.Frame(
            self.list, urwid.Pile([self._top, rule]), footer, "header"
        )
        super().__init__(ui, title, self._frame)

    @property
    def query(self) -> str:
        return str(self.edit.edit_text)

    def choices(self) -> list[Choice]:
        raise NotImplementedError

    def filter_note(self) -> Spans:
        """Stands at the right of the filter."""
        return ()

    def shortcut(self, name: str) -> None:
        """A key that the list has no use for."""

    def query_changed(self) -> None:
        self.list.fill([])

    def sync(self) -> None:
        self.list.fill(self.choices() or [Choice([(ink.FAINT, f" {self.nothing}")])])
        note = Strip(self.filter_note())
        idle = [
            (ink.KEY, " / "),
            (ink.TEXT, self.query) if self.query else (ink.FAINT, self.placeholder),
        ]
        line = self.edit if self.typing else Strip(idle, on={"press": partial(self.press, "/")})
        self._top.original_widget = urwid.Columns([line, (note.width, note)], min_width=0)

    def render(self, size: Any, focus: bool = False) -> urwid.Canvas:
        self._frame.focus_position = "header"  # a click elsewhere in the frame moves it
        return urwid.CompositeCanvas(self._w.render(size, focus))

    def press(self, name: str) -> None:
        if self.list.press(name, letters=not self.typing):
            return
        if name == "enter":
            self.choose()
        elif name == "esc" and (self.always_typing or not self.typing):
            self.close()
        elif name == "esc" or (name == "/" and not self.typing):
            self.typing = not self.typing
        elif self.typing:
            self._edit(partial(self.edit.press, name))
        else:
            self.shortcut(name)
        self._update()

    def paste(self, text: str) -> None:
        self.typing = True
        self._edit(partial(self.edit.paste, text))
        self._update()

    def choose(self) -> None:
        if (choice := self.list.current) or not self.verb:
            self.close()
        if choice and choice.act:
            choice.act()

    def _edit(self, change: Callable[[], None]) -> None:
        before = self.query
        change()
        if self.query != before:
            self.query_changed()

    def _update(self) -> None:
        if self.ui.dialog is self:
            self.sync()
            self.ui.refresh(Stale.CANVAS)
