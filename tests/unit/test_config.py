"""Reading, checking and editing config.toml."""

import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from herdr.config import Binding, Config, Keymap, load_config, resolve_theme
from herdr.config.actions import ACTIONS
from herdr.config.defaults import default_config_text
from herdr.config.editing import with_settings, without_keys
from herdr.config.loading import MAX_FILE_BYTES, ConfigError
from herdr.config.palettes import PALETTES
from herdr.config.status import render_title
from herdr.config.themes import TOKENS
from herdr.terminal.keys import parse_key
from scripts.config_docs import DOCS, current_pages
from tests.unit.test_input import decode

FULL = (Path(__file__).parent.parent / "data" / "full_config.toml").read_text("utf-8")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "config.toml"


@pytest.fixture
def load(path):
    def write_and_load(content, previous=None):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_config(path, previous, ("claude", "codex", "droid", "opencode"))

    return write_and_load


def test_no_file_means_defaults(path):
    loaded = load_config(path)
    assert (loaded.config, loaded.status, loaded.banner) == (Config(), "applied", "")


def test_a_full_file(load):
    loaded = load(FULL)
    ui = loaded.config.ui
    assert (loaded.diagnostics, loaded.notes) == ((), ())
    assert [entry.type for entry in ui.tab_bar_right] == ["zoom", "text", "command", "datetime"]
    assert ui.right_click_passthrough == parse_key("ctrl+alt+a").modifiers
    assert [ui.sound.plays_for(k) for k in ("opencode", "droid", None)] == [False, True, True]
    assert not Config().ui.sound.plays_for("droid")
    assert ui.sidebar.agents.rows_for("claude")[0][0].token == "terminal_title_stripped"
    [token] = ui.sidebar.agents.rows_for("codex")[1]
    assert [token.styled(value).fg for value in ("80", "81.5", "many")] == ["#abc", "red", "#abc"]
    assert token.styled("IDLE") is None
    [popup] = loaded.config.keys.command
    assert (popup.width, popup.height) == ("80%", 30)
    title = render_title(ui.window_title, {"workspace": "{tab}\x07", "terminal_title": "x" * 300})
    assert (title[:9], len(title)) == ("{tab} – x", 200)


def test_a_file_as_people_save_it(load):
    shouted = re.sub(r"(?m)^(\[[\w.]+\]|\w+ =)", lambda name: name[0].upper(), FULL)
    shouted = shouted.replace("non_login", "Non-Login").replace("tokyo-night", "Tokyo Night")
    loaded = load(("\ufeff" + shouted).replace("\n", "\r\n"))
    assert (loaded.config, loaded.diagnostics) == (load(FULL).config, ())


@pytest.mark.parametrize(
    ("good", "bad", "says"),
    [
        ("sidebar_width = 30", 'sidebar_width = "30"', "write 30"),
        ("sidebar_width = 30", "sidebar_width = 0", "at least 1"),
        ("sidebar_width = 30", "sidebar_widht = 30", "did you mean sidebar_width?"),
        ("sidebar_width = 30", "sidebar_min_width = 99", "must not exceed"),
        ("sidebar_width = 30", "new_cwd = 'home'", "did you mean terminal.new_cwd?"),
        ("auto_switch = true", 'auto_switch = "yes"', "write true"),
        ("delay_seconds = 3", "delay_seconds = 3601", "at most 3600"),
        ('delivery = "system"', 'delivery = "sytem"', "did you mean system?"),
        ('name = "tokyo-night"', 'name = "tokio-night"', "did you mean tokyo-night?"),
        ('accent = "#f5c2e7"', 'accent = "f5c2e7"', "did you mean #f5c2e7?"),
        ('accent = "#f5c2e7"', 'acent = "red"', "did you mean accent?"),
        ('{ type = "zoom" },', '{ type = "text" },', "needs `text`"),
        ('{ type = "zoom" },', '{ type = "datetime", format = 1 }, "zoom",', "expected a"),
        ('droid = "on"', 'cluade = "on"', "did you mean claude?"),
        ('prefix = ["ctrl+a", "f12"]', 'prefix = "ctrl-a"', "join keys with +"),
        ('close_pane = ""', 'close_pain = ""', "did you mean close_pane?"),
        ('width = "80%"', 'width = "180%"', '"100%"'),
        ('default_shell = "/bin/zsh"', r'default_shell = "a\u0000"', "control character"),
    ],
)
def test_one_bad_value_costs_that_key_only(load, good, bad, says):
    loaded = load(FULL.replace(good, bad))
    first = loaded.diagnostics[0]
    assert says in first.message
    assert first.line == FULL[: FULL.index(good)].count("\n") + 1
    assert loaded.status == "partial"
    stand_in = '{ type = "datetime" },' if "datetime" in bad else ""
    assert loaded.config == load(FULL.replace(good, stand_in)).config


def test_lines_are_found_past_text_that_looks_like_keys(load):
    text = '''[[keys.command]]
key = "prefix+y"
command = """
[ui] # "
key = 1"""
[[keys.command]]
command = 'ls ] #'
"key" = "prefix+y"
[toast] # wrong
a = 1
'''
    clash, section = load(text).diagnostics
    assert (clash.line, "already bound" in clash.message) == (6, True)
    assert str(section) == (
        "line 9: unknown config section [toast]; ignoring section (did you mean [ui.toast]?)"
    )


def test_a_reload_keeps_what_it_cannot_replace(load):
    before = load(FULL).config
    partial = load("[ui]\nsidebar_width = true\nconfirm_close = false", before).config
    assert partial.ui == replace(Config().ui, sidebar_width=30, confirm_close=False)
    failed = load("[ui", before)
    assert (failed.config, failed.status) == (before, "failed")
    assert failed.banner == "config.toml invalid; keeping current config; herdr config check"
    assert load("x = 1").banner == "config.toml has unknown keys; herdr config check"


@pytest.mark.parametrize(
    ("content", "says"),
    [
        ("[theme]\nname = nord", "line 2, column 8); put text in quotes"),
        ("[theme]\nname = “nord”", "straight quotes"),
        ("onboarding = False", "lower case"),
        ("[ui]\n[ui]", "only once"),
        ("onboarding = 0x" + "f" * 9000, "too many digits"),
        ("".join(f"key{n} = 1\n" for n in range(9000)), "more than 200 mistakes"),
        ("# mine\r[ui]", "line ends"),
        ("onboarding =\xa0false", "no-break space"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("a." * 50_000 + "a = 1", "nested too deeply"),
        ("#" * (MAX_FILE_BYTES + 1), "larger than 256 KiB"),
        ("# café".encode("utf-16"), "save it as UTF-8"),
    ],
    ids=range(12),
)
def test_an_unusable_file_says_why(load, content, says):
    loaded = load(content)
    assert (loaded.config, loaded.status) == (Config(), "failed")
    assert says in str(loaded.diagnostics[0])


def test_older_spellings_and_keys_without_effect(load):
    loaded = load("""
        advanced.scrollback_lines = 5
        update.version_check = false
        [ui]
        pane_borders = false
        agent_panel_sort = "workspaces"
        toast.enabled = true
    """)
    ui = loaded.config.ui
    assert (ui.pane_borders, ui.agent_panel_sort, ui.toast.delivery) == ("off", "spaces", "herdr")
    assert (loaded.config.advanced.scrollback_limit_bytes, loaded.status) == (5, "applied")
    assert str(*loaded.notes).startswith("line 3: update.version_check has no effect here")
    assert load("[ui.toast]\ndelivery = 'off'\nenabled = true").config.ui.toast.delivery == "off"


def test_sounds_and_titles(load, path):
    (path.parent / "a.mp3").touch()
    loaded = load("[ui]\nwindow_title = '{0.a}'\nsound = {path = 'a.mp3', done_path = 'no.mp3'}")
    assert loaded.config.ui.sound.file_for("done") == str(path.parent / "a.mp3")
    assert loaded.config.ui.window_title == ""
    assert [each.line for each in loaded.diagnostics] == [2, 3]
    assert render_title(load("ui.window_title = '{{{Tab}}}'").config.ui.window_title, {}) == "{}"


def test_a_command_is_dropped_rather_than_run_in_another_way(load):
    loaded = load("""
        ui.tab_bar_right = [{type = "command", command = "date", interval_seconds = 0}]
        keys.command = [
            {key = "prefix+y", command = "lazygit", type = "pop-up"},
            {key = "prefix+i", command = "htop", type = "popup", width = "wide"},
        ]""")
    assert loaded.config.ui.tab_bar_right == ()
    assert [(each.command, each.width) for each in loaded.config.keys.command] == [("htop", "50%")]
    assert "did you mean popup?" in " ".join(map(str, loaded.diagnostics))


def test_themes(load):
    config = load(FULL).config
    assert {len(palette.split()) for palette in PALETTES.values()} == {len(TOKENS) - 1}
    assert len({resolve_theme(config, name=name).text for name in PALETTES}) == len(PALETTES)
    assert resolve_theme(Config()).accent == (0x89, 0xB4, 0xFA)
    dark, light = resolve_theme(config), resolve_theme(config, dark=False)
    assert (dark.name, dark.accent) == ("tokyo-night", (0xF5, 0xC2, 0xE7))
    assert (light.name, light.accent) == ("one-light", (1, 2, 3))
    twin = load("theme = {name = 'Dawn', auto_switch = true}\nui.accent = 'light red'").config
    assert (resolve_theme(twin, dark=True).name, resolve_theme(twin).accent) == ("rose-pine", 9)


@pytest.mark.parametrize(
    ("sent", "binding"),
    [
        (b"?", Binding("help")),
        (b"\x1b[47:63;2u", Binding("help")),
        (b"\x1b[27;2;63~", Binding("help")),
        (b"\x1b[223:63;2u", Binding("help")),  # shift+ß on a German keyboard
        (b"N", Binding("new_workspace")),
        (b"\x1b[110;65u", Binding("next_tab")),  # caps lock
        (b"\x1b[1089::99u", Binding("new_tab")),  # Cyrillic layout
        (b"\x1b[Z", Binding("cycle_pane_previous")),
        (b"3", Binding("switch_tab", 2)),
        (b"\x1b[38:49;2u", Binding("switch_tab", 0)),  # French digits need shift
        (b"\x1b[99;1:3u", None),
        (b"#", None),
    ],
)
def test_default_bindings_match_what_terminals_send(sent, binding):
    assert Keymap(Config().keys).prefixed(*decode(sent)) == binding


def test_no_default_shadows_another():
    keymap = Keymap(Config().keys)
    assert [a.name for a in ACTIONS.values() if a.default and not keymap.keys_for(a.name)] == []


def test_the_users_bindings_beat_the_defaults(load):
    keymap = load(FULL).keymap
    assert [keymap.is_prefix(parse_key(k)) for k in ("C-a", "f12", "C-b")] == [True, True, False]
    assert keymap.direct(parse_key("alt+enter")) == Binding("split_vertical")
    assert keymap.direct(parse_key("alt+4")) == Binding("switch_workspace", 3)
    assert keymap.prefixed(parse_key("g")).command.command == "lazygit"
    assert keymap.prefixed(parse_key("x")) is keymap.prefixed(parse_key("v")) is None
    assert (keymap.keys_for("goto"), keymap.keys_for("switch_workspace")) == ((), ("alt+1..9",))
    assert keymap.help_entries()[-1].keys == ("prefix+g",)
    older = load("""[keys]
        fullscreen = "Prefix+Home"
        focus_agent = "prefix+shift+1..9"
        navigate_pane_left = "a"
        indexed.tabs = "ctrl+alt"
    """).keymap
    assert older.prefixed(parse_key("home")) == Binding("zoom")
    assert older.prefixed(parse_key("@")) == Binding("focus_agent", 1)
    assert older.navigate(parse_key("a")) == Binding("navigate_pane_left")
    assert older.keys_for("switch_tab") == ("ctrl+alt+1..9",)


@pytest.mark.parametrize(
    ("line", "says", "left"),
    [
        ('zoom = "Z"', "ordinary typing", "prefix+z"),
        ('zoom = "prefix+ctrl+b"', "is the prefix", "prefix+z"),
        ('zoom = "alt+1..9"', "only for", "prefix+z"),
        ('zoom = ["alt+z", "prefix+entr"]', "did you mean enter?", "alt+z"),
        ('zoom = ["f2", "f3"]\nhelp = "f2"', "already bound to keys.help", "f3"),
        ('switch_tab = "alt+x"', "needs 1..9", "prefix+1..9"),
        ('switch_tab = "f1..9"', "needs 1..9", "prefix+1..9"),
        ('navigate_pane_up = "enter"', "navigate mode keeps", "k"),
        ('navigate_pane_up = "prefix+k"', "without prefix+", "k"),
    ],
)
def test_a_binding_that_cannot_work_is_dropped(load, line, says, left):
    loaded = load(f"[keys]\n{line}")
    [problem] = loaded.diagnostics
    assert (problem.line, says in problem.message) == (2, True)
    assert loaded.keymap.keys_for(line.split()[0]) == (left,)


def test_a_shell_with_arguments_is_named_and_a_path_with_spaces_is_not(load):
    loaded = load('terminal.default_shell = "/bin/zsh -l"')
    assert loaded.config.terminal.default_shell == ""
    assert "shell_mode" in loaded.diagnostics[0].message
    assert not load('terminal.default_shell = "/opt/my -old shells/zsh"').diagnostics


def test_the_default_file_states_the_defaults(load, path):
    text = default_config_text()
    assert load(text).config == Config()
    for name in ("ding", "done", "request"):
        (path.parent / f"{name}.mp3").touch()
    everything = load(re.sub(r"(?m)^# (?=\w+ = )", "", text))
    assert (everything.diagnostics, everything.notes) == ((), ())
    stated = load(re.sub(r"(?m)(?<!example:\n)^# (?=\w+ = )", "", text))
    assert replace(stated.config, keys=replace(stated.config.keys, actions={})) == Config()
    assert stated.keymap.help_entries() == Keymap(Config().keys).help_entries()


def test_the_manual_is_current_and_its_examples_load(load):
    for page, text in current_pages():
        assert page.read_text("utf-8") == text, "run python -m scripts.config_docs"
    pages = "".join((DOCS / name).read_text("utf-8") for name in ("configuration.md", "keys.md"))
    examples = re.findall(r"```toml\n(.*?)```", pages, re.DOTALL)
    assert [load(example).diagnostics for example in examples] == [()] * 5


def test_an_edit_changes_only_its_line(load, path):
    load(FULL.replace("\n", "\r\n"))
    edited = with_settings(path, {"theme.name": "nord", "ui.sidebar_width": 20})
    expected = FULL.replace("tokyo-night", "nord").replace("= 30 #", "= 20 #")
    assert edited.decode() == expected.replace("\n", "\r\n")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# mine\n[UI] # mine\nConfirm_Close = true",
        "ui.toast.delay_seconds = 2\n",
        "ui = { confirm_close = true }\n",
        "[ui.sound]\nenabled = true\n[theme]\n[ui.toast.herdr]\n",
        default_config_text(),
    ],
    ids=range(6),
)
def test_an_edit_finds_or_makes_its_table(load, path, text):
    load(text)
    changes = {"onboarding": False, "ui.toast.delivery": "herdr", "ui.confirm_close": False}
    edited = with_settings(path, changes).decode()
    loaded = load(edited)
    ui = loaded.config.ui
    assert (loaded.config.onboarding, ui.toast.delivery, ui.confirm_close) == (*changes.values(),)
    assert (loaded.diagnostics, edited.count("#")) == ((), text.count("#"))


@pytest.mark.parametrize("text", ["[ui", "ui = 3"])
def test_a_broken_file_is_not_edited(load, path, text):
    load(text)
    with pytest.raises(ConfigError):
        with_settings(path, {"ui.confirm_close": False})


def test_removing_the_keys_keeps_the_rest(load, path):
    before = load(FULL).config
    content = without_keys(path)
    assert load(content).config == replace(before, keys=Config().keys)
    assert content.count(b"# ") == FULL.count("# ")
    assert without_keys(path) is None
