"""Asking for a name, and asking for a yes."""

from collections.abc import Callable, Sequence

import urwid

from herdr.views.tui import ink
from herdr.views.tui.dialogs.base import Form, LineEdit, field, text
from herdr.views.tui.ui import Ui


class LineForm(Form):
    def __init__(
        self, ui: Ui, title: str, start: str, verb: str, below: Sequence[urwid.Widget] = ()
    ) -> None:
        self.edit = LineEdit(start)
        super().__init__(ui, title, [field(self.edit), *below], verb)

    def press(self, name: str) -> None:
        if name in ("enter", "esc"):
            super().press(name)
        else:
            self.edit.press(name)

    def paste(self, text: str) -> None:
        self.edit.paste(text)


class NameDialog(LineForm):
    """`save` gets None for no name, or for the suggestion if that is an `automatic` name."""

    width = 48

    def __init__(
        self,
        ui: Ui,
        title: str,
        suggestion: str,
        save: Callable[[str | None], object],
        automatic: bool,
    ) -> None:
        super().__init__(ui, title, suggestion, "save")
        self._save = save
        self._automatic = suggestion if automatic else ""

    def accept(self) -> None:
        self.close()
        name = self.edit.edit_text.strip()
        self._save(name if name and name != self._automatic else None)


class ConfirmDialog(Form):
    closes_on_click_outside = False

    def __init__(
        self, ui: Ui, title: str, subject: str, detail: str, verb: str, act: Callable[[], object]
    ) -> None:
        rows = [text((ink.STRONG, subject)), text((ink.SOFT, detail))]
        super().__init__(ui, title, rows, verb, dangerous=True)
        self._act = act

    def accept(self) -> None:
        self.close()
        self._act()
