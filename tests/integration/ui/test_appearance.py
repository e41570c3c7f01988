"""What each setting does to the screen, and screens of every size and script."""

import random
import re

from herdr.terminal.cells import cells_of
from tests.integration.glass import ESC
from tests.integration.harness import wait_until
from tests.integration.ui.steps import is_in, reconfigure, report


def test_settings_change_the_borders_the_bars_and_the_title(ui):
    session = ui.session
    wait_until(lambda: ui.variable("pane_title").endswith(": ~"))
    reconfigure(ui, "[ui]\npane_borders = 'always'\nhide_tab_bar_when_single_tab = true")
    ui.matches(r"\A spaces +│┌─+┐")
    is_in(ui.prefix("v").prefix("-"), "w1:p3")
    report(session, "w1:p3", "idle", "ant")

    reconfigure(ui, "[ui]\npane_gaps = false\nshow_agent_labels_on_pane_borders = true")
    ui.sees("─┬─", "├ ant ─", "─┤", "─┴─")
    reconfigure(
        ui, "[ui]\npane_gaps = false\npane_outer_borders = false\ntab_bar_position = 'bottom'"
    )
    ui.lacks("┌").sees(" ├──").matches(r"«.│ +1 +\+\Z")
    ui.type("\x02").matches(r"«.│ PREFIX .*\Z")
    reconfigure(ui, "[ui]\npane_borders = false\npane_scrollbars = false\nsidebar_width = 20")
    ui.type(ESC).lacks("├").type("stty size\r").sees("14 40")

    reconfigure(ui, "[ui]\nwindow_title = '{{{tab}}} {terminal_title}'\nconfirm_close = false")
    ui.type("printf '\\033]0;⠋ busy\\a'\r")
    wait_until(lambda: ui.variable("pane_title") == "{1} busy")
    session.call("client.window_title.set", title="mine")
    wait_until(lambda: ui.variable("pane_title") == "mine")
    is_in(ui.prefix("D").lacks("14 40").sees("$"), "w2:p1")

    reconfigure(ui, "[ui]\nprompt_new_tab_name = false\nprompt_new_workspace_name = true")
    is_in(ui.prefix("c"), "w2:p2")
    ui.prefix("N").sees("new workspace").type("named\r").sees("· named")

    reconfigure(ui, "[ui]\nhost_cursor = 'drawn'\nsidebar_collapsed_mode = 'hidden'")
    ui.prefix("b").lacks("│").until(lambda _: "$ \x1b[7m" in ui.styled())
    assert ui.variable("cursor_flag") == "0"
    reconfigure(ui, "[experimental]\nreveal_hidden_cursor_for_cjk_ime = true")
    ui.type("printf '\\033[?25l'; echo hid''den\r").sees("hidden")
    assert ui.variable("cursor_flag") == "1"
    session.configure("onboarding = false\ntypo = 1").call("server.reload_config")
    ui.sees("config.toml has unknown keys; herdr config check")
    assert ui.variable("cursor_flag") == "0"


def test_sidebar_rows_follow_the_config(attach):
    ui = attach("""
        [ui.sidebar.spaces]
        row_gap = 1
        rows = [["workspace", "state_text"], ["$absent"], [{ token = "$load", rules = [
            { gt = 90, fg = "#ff0000" }, { lt = 1, hide = true }] }]]
        [ui.sidebar.agents]
        rows = [["state_icon", "agent", "state_text"], ["pane", "$task", "terminal_title"]]
    """).sees("~ · unknown")
    session = ui.session
    pane = session.new_pane(label="api")
    assert ui.find("api · unknown") == (1, 3)

    def load(value):
        session.call(
            "workspace.report_metadata", workspace_id="w2", source="t", tokens={"load": value}
        )

    load("95")
    ui.until(lambda _: "\x1b[38;2;255;0;0m95" in ui.styled())
    load("0.5")
    assert "0.5" not in ui.lacks("95").text()

    report(session, pane, "working", "ant")
    captions = {"display_agent": "Ant", "state_labels": {"working": "busy"}, "title": "T"}
    session.call(
        "pane.report_metadata", pane_id=pane, source="t", tokens={"task": "x1"}, **captions
    )
    session.run(pane, "printf '\\033]0;hello\\a'")
    ui.sees("● Ant · busy", "T · x1 · hello")

    report(session, "w1:p1", "idle", "bee")
    only_idle = {"op": "eq", "field": "status", "value": "idle"}
    session.call("agent.view.set", source="t", label="resting", filter=only_idle)
    ui.sees("resting", "bee").lacks("Ant")


def test_the_theme_follows_the_terminal_and_fits_256_colours(attach):
    ui = attach("[theme]\nauto_switch = true\ncustom.sidebar_bg = '#010203'").sees("$")
    assert "48;2;137;180;250" in ui.styled() and "48;2;1;2;3" in ui.styled()
    ui.type("\x1b]11;rgb:ffff/ffff/ffff\x1b\\").until(lambda _: "48;2;30;102;245" in ui.styled())
    ui.type("\x1b[?997;1n").until(lambda _: "48;2;137;180;250" in ui.styled())

    ui.type("clear; printf '\\033[38;2;255;0;0mR\\033[31mA\\033[m\\n'\r").sees("RA")
    assert re.search(r"38;2;255;0;0m\S*R\x1b\[31mA", ui.styled())
    ui.prefix("q").sees("exit 0").type("env -u TMUX -u COLORTERM herdr\r").sees("spaces", "RA")
    assert ";2;" not in ui.styled() and re.search(r"38;5;196m\S*R\x1b\[31mA", ui.styled())


def test_the_narrow_layout_has_a_header_a_switcher_and_banners(attach):
    ui = attach("[ui.toast]\ndelivery = 'herdr'\ndelay_seconds = 0", size=(44, 24)).sees(
        "switch", "$"
    )
    api = ui.session.new_pane(label="api")
    report(ui.session, api, "blocked", "ant")
    ui.sees("● 1 blocked").matches(r"^ ● ant needs attention  api · 2")
    assert "spaces" not in ui.text()
    ui.click("switch").sees("agents", "+ new workspace", "+ new tab", "settings").click("ant · api")
    is_in(ui, api)
    ui.prefix("w").click("+ new tab").type("\r").sees("tab 2/2")
    ui.resize(65, 24).sees("spaces").lacks("switch")


def test_wide_text_never_moves_a_border_and_any_size_is_survived(ui):
    session, label = ui.session, "日本語🙂e\u0301⚠️한글" * 4
    ui.prefix("v").sees("┐┌")
    session.call("workspace.rename", workspace_id="w1", label=label)
    session.call("tab.rename", tab_id="w1:t1", label=label)
    session.call("pane.rename", pane_id="w1:p1", label=label)
    report(session, "w1:p1", "working", "代理🙂" * 5)
    session.run("w1:p1", f"clear; for n in 1 2 3; do echo x{'漢🙂' * 30}; done; echo e''nd")
    ui.sees("end", "代理")

    def borders_stand(screen):
        # tmux keeps the selector of ⚠️ but gives it one column.
        rows = [cells_of(line.replace("\ufe0f", "")) for line in screen.split("\n")]
        return all(row[25] == "│" for row in rows) and all(
            row[26] in "┌│└" and row[62] in "┐│┘" and row[99] in "┐│┘" for row in rows[1:]
        )

    ui.until(borders_stand)
    ui.prefix("g").sees("go to").type(ESC).lacks("go to").until(borders_stand)

    sizes = random.Random(7)
    for keys in ("g", "s", "?", "T", "D", "[", "t", "f", "w"):
        ui.prefix(keys)
        for size in [
            (2, 2),
            (20, 5),
            *((sizes.randint(2, 160), sizes.randint(2, 50)) for _ in "abc"),
        ]:
            ui.resize(*size)
        ui.type(ESC)

    def settle(cols, rows, area):
        ui.resize(cols, rows)
        wait_until(lambda: session.call("pane.layout")["layout"]["area"] == area)

    # First a size that the storm cannot have had, so that none of its sizes is still to come.
    settle(20, 51, {"x": 0, "y": 2, "width": 20, "height": 49})
    settle(20, 5, {"x": 0, "y": 2, "width": 20, "height": 3})
    ui.prefix("z")
    wait_until(lambda: session.call("pane.layout")["layout"]["zoomed"])
    ui.type("clear; printf %s $(stty size)\r").sees("│117")
    ui.prefix("Ttiny").sees("tiny").type(ESC).prefix("z")
    settle(100, 30, {"x": 26, "y": 1, "width": 74, "height": 29})
    ui.type("clear; stty size\r").sees("27 34").until(borders_stand)
