"""Every key of config.toml, declared once: reading, the default file and the manual follow."""

import re
from typing import Annotated, Literal, Self

from msgspec.structs import replace

from herdr.config.alerts import Sound, Toast
from herdr.config.bindings import Keys
from herdr.config.colours import read_colour
from herdr.config.reading import (
    BadValue,
    Place,
    Section,
    Setting,
    choice,
    choice_reader,
    expect,
    folded,
    list_reader,
    section_reader,
)
from herdr.config.sidebar import Sidebar
from herdr.config.status import TITLE_FIELDS, StatusEntry, read_title
from herdr.config.themes import ThemeSettings
from herdr.terminal.keys import META, MODIFIER_NAMES, SHIFT

_MAX_CELLS = 1000
_NO_POLLING = "herdr never contacts a server by itself"
_NO_GRAPHICS = "panes do not show images"
_PASSTHROUGH_MODIFIERS = {n: bit for n, bit in MODIFIER_NAMES.items() if bit != SHIFT} | {
    "meta": META
}


def _read_passthrough(value: object, place: Place) -> str:
    text = expect(value, str).strip()
    if text.lower() in ("", "off", "none", "disabled"):
        return ""
    return "+".join(choice(word, _PASSTHROUGH_MODIFIERS) for word in text.split("+"))


def _read_os_string(value: object, place: Place) -> str:
    text: str = expect(value, str).strip()
    if not text.isprintable():
        raise BadValue("it holds a control character; in double quotes, write \\\\ for a backslash")
    return text


def _read_shell(value: object, place: Place) -> str:
    text = _read_os_string(value, place)
    if re.search(r" --?\w[^/]*$", text):
        raise BadValue('a shell takes no arguments here; for -l, set shell_mode = "login"')
    return text


def _read_new_cwd(value: object, place: Place) -> str:
    text = _read_os_string(value, place) or "follow"
    return text.lower() if text.lower() in ("follow", "home", "current") else text


def _read_agent_kind(value: object, place: Place) -> object:
    return choice(value, place.agent_kinds) if place.agent_kinds else folded(expect(value, str))


def _cells(doc: str) -> Setting:
    return Setting(doc, low=1, high=_MAX_CELLS)


class Server(Section, frozen=True):
    headless_cols: Annotated[int, _cells("Width of the screen while no client is attached.")] = 120
    headless_rows: Annotated[int, _cells("Height of that screen.")] = 40
    allow_unelevated_clients: Annotated[bool, Setting("", inert="it is for Windows")] = False


class Terminal(Section, frozen=True):
    default_shell: Annotated[
        str,
        Setting("One executable, no arguments. Empty: $SHELL, else /bin/sh.", read=_read_shell),
    ] = ""
    shell_mode: Annotated[
        Literal["auto", "login", "non_login"], Setting("auto starts login shells on macOS only.")
    ] = "auto"
    new_cwd: Annotated[
        str,
        Setting(
            "Where new panes start: follow (the source pane), home, current (the server's "
            "directory) or a path.",
            read=_read_new_cwd,
        ),
    ] = "follow"
    kitty_graphics: Annotated[bool, Setting("", inert=_NO_GRAPHICS)] = True


class SessionSettings(Section, frozen=True):
    resume_agents_on_restore: Annotated[
        bool, Setting("Resume agents' conversations when a stopped session starts again.")
    ] = True
    startup_per_agent_delay_ms: Annotated[
        int, Setting("Pause between resuming one agent and the next.", high=600_000)
    ] = 100


class Worktrees(Section, frozen=True):
    directory: Annotated[str, Setting("Where new checkouts go.", read=_read_os_string)] = (
        "~/.herdr/worktrees"
    )


class Remote(Section, frozen=True):
    manage_ssh_config: Annotated[
        bool, Setting("Add keep-alives and connection sharing to your ssh configuration's.")
    ] = True


class Update(Section, frozen=True):
    channel: Annotated[
        Literal["stable", "preview"], Setting("Which releases `herdr update` takes.")
    ] = "stable"
    version_check: Annotated[bool, Setting("", inert=_NO_POLLING)] = True
    manifest_check: Annotated[bool, Setting("", inert=_NO_POLLING)] = True


class Advanced(Section, frozen=True):
    scrollback_limit_bytes: Annotated[
        int, Setting("History kept for each new pane.", high=2**30, aliases=("scrollback_lines",))
    ] = 10_000_000


class Ui(Section, frozen=True):
    sidebar_width: Annotated[int, _cells("Columns, until you drag the sidebar's edge.")] = 26
    sidebar_min_width: Annotated[int, _cells("Its narrowest.")] = 18
    sidebar_max_width: Annotated[int, _cells("Its widest.")] = 36
    sidebar_start_collapsed: Annotated[bool, Setting("Start with it collapsed.")] = False
    sidebar_collapsed_mode: Annotated[
        Literal["compact", "hidden"], Setting("Collapsed, it takes four columns or none.")
    ] = "compact"
    mobile_width_threshold: Annotated[
        int, Setting("Use the narrow layout at this many columns or fewer.")
    ] = 64
    mouse_capture: Annotated[
        bool, Setting("If false, only programs that ask for the mouse get it.")
    ] = True
    copy_on_select: Annotated[
        bool, Setting("If false, a selection stays until ctrl+c or cmd+c copies it.")
    ] = True
    mouse_scroll_lines: Annotated[int, _cells("Lines for each notch of the wheel.")] = 3
    right_click_passthrough_modifier: Annotated[
        str,
        Setting(
            "Hold this (ctrl, alt, super, meta, hyper; join with +) to right-click in a program.",
            read=_read_passthrough,
        ),
    ] = ""
    host_cursor: Annotated[
        Literal["auto", "native", "drawn"],
        Setting("drawn paints the cursor as a cell; auto does so under WSL only."),
    ] = "auto"
    redraw_on_focus_gained: Annotated[bool, Setting("Repaint all when focus returns.")] = True
    confirm_close: Annotated[bool, Setting("Ask before closing a workspace.")] = True
    prompt_new_tab_name: Annotated[bool, Setting("Ask for a new tab's name.")] = True
    prompt_new_workspace_name: Annotated[bool, Setting("Ask for a new workspace's name.")] = False
    pane_borders: Annotated[
        Literal["auto", "always", "off"],
        Setting(
            "auto draws borders once a tab is split.",
            read=choice_reader(("auto", "always", "off"), {True: "auto", False: "off"}),
        ),
    ] = "auto"
    pane_outer_borders: Annotated[bool, Setting("Draw the borders' outer frame.")] = True
    pane_gaps: Annotated[bool, Setting("If false, neighbouring panes share a divider.")] = True
    pane_scrollbars: Annotated[bool, Setting("Keep a column for each pane's scrollbar.")] = True
    show_agent_labels_on_pane_borders: Annotated[
        bool, Setting("Title an unnamed pane with its agent.")
    ] = False
    hide_tab_bar_when_single_tab: Annotated[bool, Setting("No tab bar for a lone tab.")] = False
    tab_bar_position: Annotated[Literal["top", "bottom"], Setting("Where the tabs are.")] = "top"
    tab_bar_right: Annotated[
        tuple[StatusEntry, ...],
        Setting(
            "Status entries, each of type zoom, hostname, text, datetime or command.",
            read=list_reader(section_reader(StatusEntry), 16),
        ),
    ] = ()
    tab_bar_right_separator: Annotated[str, Setting("Goes between those entries.")] = " "
    window_title: Annotated[
        str,
        Setting(
            f"The terminal's title, with {', '.join(f'{{{name}}}' for name in TITLE_FIELDS)}. "
            "Empty leaves it alone.",
            read=read_title,
        ),
    ] = "{hostname}: {workspace}"
    agent_panel_sort: Annotated[
        Literal["spaces", "priority"],
        Setting(
            "List agents by workspace, or by who needs you.",
            read=choice_reader(("spaces", "priority"), {"workspaces": "spaces"}),
        ),
    ] = "spaces"
    agent_panel_scope: Annotated[
        Literal["all", "current"], Setting("", inert="the sidebar lists every workspace's agents")
    ] = "all"
    status_indicators: Annotated[
        Literal["dots", "symbols"], Setting("symbols tells states apart without colour.")
    ] = "dots"
    accent: Annotated[
        str, Setting("Any colour but cyan replaces the theme's accent.", read=read_colour)
    ] = "cyan"
    toast: Toast = Toast()
    sound: Sound = Sound()
    sidebar: Sidebar = Sidebar()

    @property
    def right_click_passthrough(self) -> int:
        """`right_click_passthrough_modifier` as modifier bits; 0 if there is none."""
        words = filter(None, self.right_click_passthrough_modifier.split("+"))
        return sum({_PASSTHROUGH_MODIFIERS[word] for word in words})

    def checked(self, place: Place) -> Self:
        low, high = self.sidebar_min_width, self.sidebar_max_width
        if low <= high:
            return self
        default = Ui()
        culprit = "sidebar_min_width" if low != default.sidebar_min_width else "sidebar_max_width"
        (place / culprit).warn(
            f"ignoring ui.sidebar_min_width = {low} and ui.sidebar_max_width = {high}: "
            "the minimum must not exceed the maximum"
        )
        low, high = default.sidebar_min_width, default.sidebar_max_width
        return replace(self, sidebar_min_width=low, sidebar_max_width=high)


class Experimental(Section, frozen=True):
    allow_nested: Annotated[bool, Setting("Let the interface start inside a pane.")] = False
    pane_history: Annotated[
        bool, Setting("Save panes' text to disk, and show it after a restore.")
    ] = False
    reveal_hidden_cursor_for_cjk_ime: Annotated[
        bool, Setting("Show a cursor that the program hid, for input methods to follow.")
    ] = False
    cjk_ime_agents: Annotated[
        tuple[str, ...],
        Setting("Only for these kinds of agent.", read=list_reader(_read_agent_kind, 64)),
    ] = ()
    cjk_ime_cursor_shape: Annotated[
        Literal["steady_block", "steady_underline", "steady_bar", "block", "underline", "bar"],
        Setting("The shape of that cursor."),
    ] = "steady_block"
    kitty_graphics: Annotated[bool, Setting("", inert=_NO_GRAPHICS)] = False
    switch_ascii_input_source_in_prefix: Annotated[
        bool, Setting("", inert="herdr does not switch input sources")
    ] = False


class Config(Section, frozen=True):
    onboarding: Annotated[bool, Setting("Show the welcome dialog at launch.")] = True
    terminal: Terminal = Terminal()
    theme: ThemeSettings = ThemeSettings()
    ui: Ui = Ui()
    keys: Keys = Keys()
    session: SessionSettings = SessionSettings()
    server: Server = Server()
    worktrees: Worktrees = Worktrees()
    remote: Remote = Remote()
    update: Update = Update()
    advanced: Advanced = Advanced()
    experimental: Experimental = Experimental()
