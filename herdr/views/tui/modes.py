"""Prefix, navigate and resize modes."""

from herdr.config.keymap import Binding
from herdr.protocol import stream
from herdr.terminal.keys import Key
from herdr.views.tui import commands
from herdr.views.tui.hints import hints, key_name
from herdr.views.tui.spans import Spans
from herdr.views.tui.ui import Mode, Ui
from herdr.views.tui.viewpoint import Place

_PREFIX_HINTS = {
    "help": "keys",
    "goto": "goto",
    "new_tab": "tab",
    "split_vertical": "split",
    "zoom": "zoom",
    "workspace_picker": "spaces",
    "copy_mode": "copy",
    "detach": "detach",
}
_NAVIGATE_KEYS = {
    "left": "focus_pane_left",
    "right": "focus_pane_right",
    "tab": "cycle_pane_next",
    "shift tab": "cycle_pane_previous",
}
_SIDES = {"h": "left", "j": "down", "k": "up", "l": "right"}


class PrefixMode(Mode):
    """Takes one key, and gives way to the mode that it interrupted."""

    badge = "PREFIX"

    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self._interrupted = ui.mode

    def key(self, key: Key, here: Place) -> None:
        ui, keymap = self.ui, self.ui.preferences.keymap
        if keymap.is_prefix(key) and key.kind == "repeat":
            return
        ui.enter(self._interrupted)
        if keymap.is_prefix(key) and ui.mode:
            ui.mode.key(key, here)
        elif keymap.is_prefix(key):
            ui.link.send(stream.Input(here.pane.terminal, key))
        elif binding := keymap.prefixed(key):
            ui.perform(binding)

    def hints(self) -> Spans:
        keymap = self.ui.preferences.keymap
        bound = [
            (keys.removeprefix("prefix+"), word)
            for action, word in _PREFIX_HINTS.items()
            for keys in keymap.keys_for(action)[:1]
            if keys.startswith("prefix+")
        ]
        return hints(("esc", "cancel"), *bound)


class NavigateMode(Mode):
    badge = "NAVIGATE"
    shows_in_sidebar = True

    def __init__(self, ui: Ui, here: Place) -> None:
        super().__init__(ui)
        self.cursor = here.workspace.id

    def key(self, key: Key, here: Place) -> None:
        ui, keymap, name = self.ui, self.ui.preferences.keymap, key_name(key)
        if name == "esc" or keymap.is_prefix(key):
            ui.enter(None)
        elif name == "enter":
            ui.enter(None)
            commands.go_to_workspace(ui, self.cursor)
        elif len(name) == 1 and name in "123456789":
            ui.enter(None)
            ui.perform(Binding("switch_workspace", int(name) - 1))
        elif name in _NAVIGATE_KEYS:
            ui.run(_NAVIGATE_KEYS[name])
        elif binding := keymap.navigate(key):
            self._navigate(binding)
        elif binding := keymap.prefixed(key):
            ui.enter(None)
            if binding.action.endswith(("_workspace", "_worktree")):
                commands.go_to_workspace(ui, self.cursor)
            ui.perform(binding)

    def _navigate(self, binding: Binding) -> None:
        step = {"navigate_workspace_up": -1, "navigate_workspace_down": 1}.get(binding.action)
        if step:
            self.cursor = commands.step_through(
                commands.listed_workspaces(self.ui), self.cursor, step
            )
            self.ui.refresh()
        else:
            self.ui.perform(binding)

    def hints(self) -> Spans:
        return hints(("esc", "leave"), ("↑↓", "workspace"), ("↵", "open"), ("hjkl", "pane"))


class ResizeMode(Mode):
    badge = "RESIZE"

    def key(self, key: Key, here: Place) -> None:
        keymap, name = self.ui.preferences.keymap, key_name(key)
        side = _SIDES.get(name, name)
        if side in _SIDES.values():
            self.ui.run(f"resize_pane_{side}")
        elif name in ("esc", "enter") or Binding("resize_mode") in (
            keymap.prefixed(key),
            keymap.direct(key),
        ):
            self.ui.enter(None)

    def hints(self) -> Spans:
        return hints(("esc", "done"), ("h l", "width"), ("j k", "height"))
