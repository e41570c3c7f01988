"""Every gesture, as a terminal reports it."""

import os
import signal

from tests.integration import glass
from tests.integration.glass import ESC, MOTION, RIGHT_BUTTON, WHEEL_DOWN, WHEEL_UP
from tests.integration.harness import wait_until
from tests.integration.ui.steps import fake_program, is_in, reconfigure, report, show_input

LINK_PLUGIN = """
id = "links"
name = "Links"
version = "1"
min_herdr_version = "0.1.0"
link_handlers = [{ id = "x", title = "X", pattern = "x.test", action = "note" }]
[[actions]]
id = "note"
title = "Note"
command = ["sh", "-c", 'touch "$(echo "$HERDR_PLUGIN_CLICKED_URL" | tr -d /)"']
"""


def right_of(cell, columns, rows=0):
    return cell[0] + columns, cell[1] + rows


def test_text_is_selected_scrolled_and_followed(stopped_session, attach):
    opened = fake_program(stopped_session.home, "browser")
    ui = attach(env={"BROWSER": f"{stopped_session.home}/bin/browser"}).sees("$")
    ui.type("clear; seq -f 'row %g' 200; echo '日本語 (/a/b-c.py) https://x.test/p?q=1.'\r")
    ui.sees("row 200", "(/a/b-c.py)")

    ui.drag(right_of(ui.find("row 199"), 4), right_of(ui.find("日本語"), 2)).copied(
        "199\nrow 200\n日本"
    )
    ui.click("b-c", times=2).copied("/a/b-c.py")
    ui.click("x.test", glass.WITH_CTRL)
    opened("https://x.test/p?q=1 ")

    plugin = stopped_session.home / "plugin"
    plugin.mkdir()
    (plugin / "herdr-plugin.toml").write_text(LINK_PLUGIN)
    ui.session.call("plugin.link", path=str(plugin))
    ui.click("p?q=1", glass.WITH_CTRL)
    wait_until((plugin / "https:x.testp?q=1").exists)

    ui.mouse(WHEEL_UP, (50, 10)).lacks("row 200").sees("row 199")
    ui.mouse(WHEEL_DOWN, (50, 10)).sees("row 200")
    ui.click((99, 1)).sees("row 2 ").drag((99, 1), (99, 29)).sees("row 200")

    # Above the pane the history comes by itself, until the top.
    ui.click((99, 5)).lacks("row 200")
    ui.mouse(0, (26, 1))
    first = int(ui.lines()[1].split("row ")[1].strip(" ▐"))
    ui.mouse(MOTION, (26, 0)).matches(r"row 1\b(?!\d)")
    ui.mouse(0, (26, 0), release=True)
    ui.copied("".join(f"row {n}\n" for n in range(1, first)) + "r")
    ui.type("x").sees("row 200")

    reconfigure(ui, "[ui]\ncopy_on_select = false\ntoast.clipboard.position = 'top-left'")
    ui.lacks("copied to").drag(ui.find("row 200"), right_of(ui.find("row 200"), 6)).type("\x03")
    assert ui.find("✓ copied") == (27, 1)
    ui.copied("row 200")


def test_a_program_that_asks_gets_the_mouse(attach):
    ui = attach("[ui]\nright_click_passthrough_modifier = 'alt'", size=(240, 30)).sees("$")
    show_input(ui, 1003, 1006)
    ui.drag((30, 5), (5, 7)).sees("^[[<0;5;5M^[[<32;1;7M^[[<0;1;7m")
    ui.click((30, 5), glass.MIDDLE_BUTTON).sees("^[[<1;5;5M")
    ui.mouse(WHEEL_UP, (30, 5)).mouse(MOTION + 3, (31, 5)).sees("<64;5;5M^[[<35;6;5M")
    ui.click((30, 5), RIGHT_BUTTON + glass.WITH_ALT).sees("<2;5;5M")
    ui.click((40, 15), RIGHT_BUTTON).click("Send right-clicks").lacks("Send right")
    ui.click((41, 15), RIGHT_BUTTON).sees("<2;16;15M")

    ui.prefix("c\r")
    show_input(ui, 1049)
    ui.mouse(WHEEL_DOWN, (30, 5)).sees("^[[B^[[B^[[B")
    reconfigure(ui, "[ui]\nmouse_capture = false")
    wait_until(lambda: ui.variable("mouse_any_flag") == "0")
    ui.prefix("p")
    wait_until(lambda: ui.variable("mouse_all_flag") == "1")


def test_panes_answer_clicks_divider_drags_and_their_menu(ui):
    def choose(cell, item):
        ui.click(cell, RIGHT_BUTTON).click(item).lacks("Close pane")

    choose((40, 5), "Split right")
    choose((80, 5), "Split down")
    is_in(ui.click((40, 5)), "w1:p1")
    ui.mouse(WHEEL_UP, (80, 5))
    is_in(ui, "w1:p1")

    ui.drag((62, 8), (47, 8)).until(lambda _: ui.find("┐┌") == (47, 1))
    ui.drag((47, 8), (0, 8)).until(lambda _: ui.find("┐┌") == (32, 1))
    ui.drag((33, 8), (63, 8)).until(lambda _: ui.find("┐┌") == (62, 1))
    ui.drag((80, 16), (80, 22)).until(lambda _: ui.find("│┌", 1) == (62, 22))

    choose((80, 5), "Rename pane")
    ui.type("logs").click("↵ save").sees("┐┌ logs")
    choose((80, 5), "Swap with focused pane")
    ui.sees("│┌ logs")
    choose((40, 5), "Clear pane name")
    choose((40, 5), "Zoom")
    ui.lacks("logs").sees("1 Z")
    choose((40, 5), "Unzoom")

    ui.click((40, 5), RIGHT_BUTTON).sees("Close pane").click((90, 28)).lacks("Close pane")
    ui.click((40, 5), RIGHT_BUTTON).mouse(MOTION + 3, ui.find("Close pane")).type("\r").lacks("┐┌")


def test_tabs_answer_clicks_drags_the_wheel_and_their_menu(ui):
    for name in ("alpha", "beta"):
        ui.click("+").sees("new tab").type(f"{name}\r").lacks("new tab").sees(name)
    is_in(ui.click("alpha"), "w1:p2")
    is_in(ui.mouse(WHEEL_DOWN, (90, 0)), "w1:p3")
    ui.drag(ui.find("beta"), (28, 0)).matches(r"beta +2 +alpha")
    ui.click("alpha", RIGHT_BUTTON).click("Rename").type("gamma\r").sees("gamma")
    ui.click("gamma", RIGHT_BUTTON).click("Close").lacks("gamma")

    for number in range(8):
        ui.session.call("tab.create", label=f"long-name-{number}", focus=True)
    ui.sees("<…", "long-name-7").click("<").lacks("long-name-7").sees("…>")
    ui.click("…>").sees("long-name-7").prefix("1").sees("beta")


def test_a_drag_of_the_sidebar_does_not_undo_one_that_is_still_being_saved(ui):
    os.kill(ui.session.server_pid, signal.SIGSTOP)
    ui.drag((5, 15), (5, 6)).drag((25, 5), (80, 5))
    ui.until(lambda _: ui.find("│")[0] == 35 and ui.find("agents")[1] == 7)


def test_the_sidebar_answers_clicks_drags_the_wheel_and_its_menus(ui):
    session = ui.session
    ui.click("new").until(lambda screen: screen.count("· ~") == 2)
    ui.click((4, 2), RIGHT_BUTTON).click("Rename").type("api\r").sees("· api")
    is_in(ui.click("~"), "w1:p1")
    ui.drag(ui.find("api"), ui.find("~")).until(lambda _: ui.find("api") == (3, 1))

    report(session, "w2:p1", "working", "ant")
    report(session, "w1:p1", "blocked", "bee")
    assert ui.find("   ant") < ui.find("   bee")
    ui.click("grouped").sees("priority")
    assert ui.find("   ant") > ui.find("   bee")
    assert 'agent_panel_sort = "priority"' in (session.directory / "config.toml").read_text()
    is_in(ui.click("   ant"), "w2:p1")

    ui.drag((25, 5), (80, 5)).until(lambda _: ui.find("│")[0] == 35)
    ui.drag((5, 15), (5, 6)).until(lambda _: ui.find("agents")[1] == 7)
    session.kill_server()
    ui.click((35, 3), times=2).until(lambda _: ui.find("│")[0] == 25)

    for number in range(5):
        session.new_pane(label=f"extra{number}")
    ui.sees("extra1", "▐│").mouse(WHEEL_DOWN, (5, 2)).sees("extra4")
    ui.drag(ui.find("▐│"), (24, 0)).lacks("extra4")
    ui.click("extra1", RIGHT_BUTTON).click("Close").click("↵ close").lacks("extra1")

    ui.click("«").lacks("spaces").click("»").sees("spaces")
    ui.click("menu").sees("reload config").click("keybinds").sees("prefix+?").type(ESC)
    ui.lacks("keybinds").click("menu").click("detach").sees("exit 0")
