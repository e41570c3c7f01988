"""A menu that opens at the pointer."""

from collections.abc import Callable, Mapping

from herdr.events.tabs import Rect
from herdr.views.tui import spans
from herdr.views.tui.dialogs.base import Dialog
from herdr.views.tui.dialogs.picker import Choice, ChoiceList
from herdr.views.tui.ui import Ui

MAIN_MENU = {
    "settings": "settings",
    "keybinds": "help",
    "go to": "goto",
    "search panes": "search_panes",
    "timeline": "timeline",
    "reopen closed": "reopen_closed",
    "reload config": "reload_config",
    "detach": "detach",
}


class Menu(Dialog):
    dims_backdrop = False

    def __init__(self, ui: Ui, items: Mapping[str, Callable[[], object]]) -> None:
        self._list = ChoiceList(self._choose, hover=True)
        self._list.fill([Choice([(None, f" {label}")], (), label, items[label]) for label in items])
        super().__init__(ui, "", self._list)
        self.width = max(map(spans.width, items)) + 4
        self.height = len(items) + 2
        self._at = ui.pointer

    def wanted_rect(self, screen: Rect) -> Rect:
        width, height = min(self.width, screen.width), min(self.height, screen.height)
        x, y = min(self._at.col, screen.width - width), min(self._at.row, screen.height - height)
        return Rect(x, y, width, height)

    def press(self, name: str) -> None:
        if name == "enter":
            self._choose()
        elif name in ("esc", "q"):
            self.close()
        else:
            self._list.press(name)

    def _choose(self) -> None:
        self.close()
        if (choice := self._list.current) and choice.act:
            choice.act()
