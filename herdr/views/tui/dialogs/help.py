"""The key bindings in force."""

from itertools import groupby

from herdr.views.tui import ink
from herdr.views.tui.dialogs.picker import Choice, Picker, heading, matches
from herdr.views.tui.spans import Spans
from herdr.views.tui.ui import Ui


class HelpDialog(Picker):
    width = 72
    height = 34
    verb = ""
    key_hints = (("j k", "scroll"), ("/", "filter"))

    def __init__(self, ui: Ui) -> None:
        super().__init__(ui, "keybinds")

    def choices(self) -> list[Choice]:
        entries = [
            entry
            for entry in self.ui.preferences.keymap.help_entries()
            if matches(
                self.query, entry.description, entry.binding.action, entry.group, *entry.keys
            )
        ]
        choices: list[Choice] = []
        for group, members in groupby(entries, lambda entry: entry.group):
            choices += [Choice([])] * bool(choices) + [heading(group)]
            for entry in sorted(members, key=lambda entry: not entry.keys):
                keys = (
                    ink.KEY if entry.keys else ink.FAINT,
                    f"   {', '.join(entry.keys) or 'unset':<20} ",
                )
                choices.append(Choice([keys, (None, entry.description)], (), entry.binding))
        return choices

    def filter_note(self) -> Spans:
        return [(ink.SOFT, "prefix is "), (ink.KEY, f"{self.ui.preferences.keymap.prefix_label} ")]

    def shortcut(self, name: str) -> None:
        if name in ("?", "q"):
            self.close()
