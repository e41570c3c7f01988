"""The settings dialog, and the welcome that leads to it."""

from collections.abc import Mapping
from functools import partial, reduce
from typing import Any, NamedTuple

import urwid

from herdr.config.themes import THEME_NAMES
from herdr.protocol.methods.integrations import (
    IntegrationInfo,
    IntegrationInstall,
    IntegrationList,
    IntegrationListResult,
)
from herdr.protocol.methods.interface import ConfigSet
from herdr.views.tui import ink, roster
from herdr.views.tui.dialogs.base import Dialog, Form, buttons, text
from herdr.views.tui.dialogs.picker import Choice, ChoiceList
from herdr.views.tui.hints import hints
from herdr.views.tui.spans import Span
from herdr.views.tui.ui import Ui
from herdr.views.tui.widgets.basics import Strip


class _Section(NamedTuple):
    key: str
    about: str
    options: Mapping[Any, str]


_SECTIONS = {
    "theme": _Section(
        "theme.name",
        "Move to preview; esc keeps the old one.",
        dict(zip(THEME_NAMES, THEME_NAMES, strict=True)),
    ),
    "indicators": _Section(
        "ui.status_indicators",
        "How an agent's state is marked.",
        {"dots": "dots", "symbols": "symbols"},
    ),
    "sound": _Section(
        "ui.sound.enabled",
        "A chime when an agent finishes or needs you.",
        {True: "on", False: "off"},
    ),
    "toasts": _Section(
        "ui.toast.delivery",
        "Where you hear about agents in other tabs.",
        {
            "off": "off",
            "herdr": "inside herdr",
            "terminal": "via the terminal",
            "system": "via the system",
        },
    ),
    "pane labels": _Section(
        "ui.show_agent_labels_on_pane_borders",
        "The agent's name on the border of an unnamed pane.",
        {True: "on", False: "off"},
    ),
    "integrations": _Section("", "Hooks that let agents report their state and resume.", {}),
}
_SWITCHES = {"tab": 1, "l": 1, "right": 1, "shift tab": -1, "h": -1, "left": -1}
_INTEGRATION_STATES = {
    "current": (ink.Ink("green"), "✓ installed "),
    "outdated": (ink.Ink("yellow"), "outdated "),
    "not_installed": (ink.FAINT, "not installed "),
}
_SWATCHES = ("accent", "green", "yellow", "red", "mauve", "teal")


class SettingsDialog(Dialog):
    width = 72
    height = 26
    dims_backdrop = False  # the backdrop is the preview

    def __init__(self, ui: Ui, section: str = "theme") -> None:
        self._list = ChoiceList(self._apply, self._preview)
        self._header = urwid.WidgetPlaceholder[urwid.Widget](urwid.Divider())
        keys = hints(("tab", "section"), ("j k", "move"))
        footer = buttons({"↵ apply": self._apply, "esc close": self.close}, hints=keys)
        body = urwid.Frame(self._list, self._header, footer)
        super().__init__(ui, "settings", body)
        self._integrations: list[IntegrationInfo] | None = None
        self._open(section)

    def sync(self) -> None:
        tabs = [
            Strip(
                [(None, f" {name} ")],
                background=ink.BADGE if name == self._name else ink.SOFT,
                on={"press": partial(self._open, name)},
            )
            for name in _SECTIONS
        ]
        row = urwid.Columns([(tab.width, tab) for tab in tabs], min_width=0)
        row.focus_position = list(_SECTIONS).index(self._name)  # stays in view when others cannot
        about = Strip([(ink.FAINT, f" {_SECTIONS[self._name].about}")])
        rule = urwid.AttrMap(urwid.Divider("─"), ink.RULE)
        self._header.original_widget = urwid.Pile(
            [urwid.Padding(row, left=1), rule, about, Strip()]
        )
        self._list.fill(self._options() or self._integration_choices())

    def press(self, name: str) -> None:
        if name in _SWITCHES:
            names = list(_SECTIONS)
            self._open(names[(names.index(self._name) + _SWITCHES[name]) % len(names)])
        elif name in ("enter", " "):
            self._apply()
        elif name in ("esc", "q"):
            self.close()
        else:
            self._list.press(name)

    def _open(self, name: str) -> None:
        self._name, self.previewed_theme = name, None
        self.sync()
        if name == "integrations":
            self._list_integrations()
        else:
            self._list.point_to(self._value())
        self.ui.refresh()

    def _value(self) -> Any:
        if self._name == "theme":
            return self.ui.preferences.theme().name
        return reduce(getattr, _SECTIONS[self._name].key.split("."), self.ui.preferences.config)

    def _options(self) -> list[Choice]:
        section = _SECTIONS[self._name]
        choices = []
        for value, label in section.options.items():
            changes = {section.key: value}
            if self._name == "theme":
                changes["theme.auto_switch"] = False
            tick = (ink.Ink("green"), " ✓ " if value == self._value() else "   ")
            save = partial(self.ui.request, ConfigSet(changes))
            choices.append(Choice([tick, (None, label)], self._sample(value), value, save))
        return choices

    def _sample(self, value: Any) -> list[Span]:
        if self._name == "indicators":
            return [
                (roster.STATUS_INKS[status], f"{mark} ")
                for status, mark in roster.ICONS[value].items()
            ]
        if self._name == "theme":
            theme = self.ui.preferences.theme(value)
            return [(ink.Ink(ink.spelled(getattr(theme, token))), "● ") for token in _SWATCHES]
        return []

    def _preview(self) -> None:
        if self._name == "theme" and self._list.current:
            self.previewed_theme = str(self._list.current.key)
            self.ui.refresh()

    def _apply(self) -> None:
        if (choice := self._list.current) and choice.act:
            choice.act()

    def _list_integrations(self, _installed: object = None) -> None:
        def listed(result: IntegrationListResult) -> None:
            self._integrations = [each for each in result.integrations if each.available]
            self.ui.refresh()

        self.ui.request(IntegrationList(all=True), listed)

    def _integration_choices(self) -> list[Choice]:
        if not self._integrations:
            words = "looking…" if self._integrations is None else "no supported agent is on PATH"
            return [Choice([(ink.SOFT, f"   {words}")])]
        missing = [each for each in self._integrations if each.state != "current"]
        everything = Choice(
            [(ink.KEY, "   install all")], (), "all", partial(self._install, *missing)
        )
        return [everything] * bool(missing) + [
            Choice(
                [(None, f"   {each.label}")],
                [_INTEGRATION_STATES[each.state]],
                each.target,
                partial(self._install, each),
            )
            for each in self._integrations
        ]

    def _install(self, *integrations: IntegrationInfo) -> None:
        for each in integrations:
            self.ui.request(IntegrationInstall(each.target), self._list_integrations)


class Onboarding(Form):
    width = 62
    closes_on_click_outside = False
    declining = "skip"

    def __init__(self, ui: Ui) -> None:
        prefix = ui.preferences.keymap.prefix_label
        help_keys = "".join(ui.preferences.keymap.keys_for("help")[:1]).replace(
            "prefix+", f"{prefix} "
        )
        states = [
            span
            for status in ("working", "blocked", "done", "idle")
            for span in (roster.icon(ui, status), (ink.SOFT, f" {status}   "))
        ]
        rows = [
            text((ink.STRONG, "Run your agents side by side, and see who needs you.")),
            urwid.Divider(),
            text(*states),
            urwid.Divider(),
            text((ink.SOFT, "Click to focus, drag to resize, right-click for menus.")),
            text(
                (ink.KEY, prefix),
                (ink.SOFT, " starts a command; "),
                (ink.KEY, help_keys or "menu"),
                (ink.SOFT, " lists them all."),
            ),
            text((ink.SOFT, "Close the window when you like: your agents keep going.")),
            urwid.Divider(),
            text((ink.FAINT, "Next: optional hooks for the agents on this machine.")),
        ]
        super().__init__(ui, "welcome to herdr", rows, "continue")

    def close(self) -> None:
        super().close()
        self.ui.request(ConfigSet({"onboarding": False}))

    def accept(self) -> None:
        self.close()
        self.ui.show(SettingsDialog(self.ui, "integrations"))
