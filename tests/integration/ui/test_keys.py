"""Every key binding and mode, typed into a real terminal."""

from tests.integration.glass import DOWN, ENTER, ESC, PAGE_DOWN, PAGE_UP, PREFIX, SHIFT_TAB, UP
from tests.integration.ui.steps import is_in, report, show_input


def test_panes_are_split_focused_swapped_resized_zoomed_named_and_closed(ui):
    ui.type(PREFIX).sees("PREFIX", "esc cancel").type(ESC).lacks("PREFIX")
    # In one write: what follows a split must wait for it.
    ui.prefix("vecho right=$HERDR_PANE_ID\r").sees("right=w1:p2", "┐┌")
    for keys, pane in [("-", 3), ("k", 2), ("h", 1), ("l", 2), ("j", 3), ("\t", 1), (SHIFT_TAB, 3)]:
        is_in(ui.prefix(keys), f"w1:p{pane}")

    ui.prefix("P").sees("rename pane").type("logs\r")
    start = ui.find("┌ logs ─")
    for key, row_moves in [("K", True), ("J", True), ("H", False)]:
        before = ui.find("┌ logs ─")
        ui.prefix(key).until(lambda _, before=before: ui.find("┌ logs ─") != before)
        assert (ui.find("┌ logs ─")[0] == start[0]) == row_moves
    ui.prefix("L").until(lambda _: ui.find("┌ logs ─")[0] == start[0])

    ui.prefix("r").sees("RESIZE").type("hh").until(lambda _: ui.find("┌ logs ─")[0] < start[0])
    ui.type("llr").lacks("RESIZE").until(lambda _: ui.find("┌ logs ─")[0] == start[0])

    ui.prefix("z").sees("1 Z").lacks("┐┌").prefix("z").sees("┐┌")
    ui.prefix("x").lacks("logs").prefix("x").lacks("┌")


def test_tabs_and_workspaces_are_made_named_switched_and_closed(ui):
    ui.prefix("c").sees("new tab").type(ENTER).matches(r"  1  +2  +\+")
    assert not ui.session.call("tab.get", tab_id="w1:t2")["tab"].get("named")
    ui.prefix("cbuild\r").sees("build")
    for keys, pane in [("p", 2), ("n", 3), ("n", 1), ("3", 3), ("9", 3)]:
        is_in(ui.prefix(keys), f"w1:p{pane}")
    ui.prefix("Ttests\r").sees("tests").lacks("build")
    ui.prefix("T\x15\r").matches(r"  2  +3  +\+")
    ui.prefix("X").matches(r"  2  +\+")

    is_in(ui.prefix("N"), "w2:p1")
    ui.prefix("Wapi\r").sees("· api")
    ui.prefix("w").sees("NAVIGATE").type(UP + ENTER).lacks("NAVIGATE")
    is_in(ui, "w1:p2")
    is_in(ui.prefix("w2"), "w2:p1")
    is_in(ui.prefix("wv").sees("┐┌").prefix("wh" + DOWN + ESC), "w2:p1")

    ui.prefix("D").sees("close workspace?", "1 tab, 2 panes").type(ESC).lacks("close workspace?")
    ui.prefix("D\r").lacks("api")
    ui.prefix("b").lacks("spaces").sees("1 ·│", "»").prefix("b").sees("spaces")
    ui.prefix("R").sees("config reloaded")
    # What follows the end of the last workspace is for the one that replaces it.
    ui.prefix("D\recho fresh=$HERDR_PANE_ID\r").sees("fresh=w3:p1")
    ui.prefix("q").sees("detached; the session keeps running", "exit 0")


def test_actions_without_a_default_key_work_once_bound(attach):
    actions = [
        "next_workspace",
        "previous_workspace",
        "next_agent",
        "previous_agent",
        "last_pane",
        "move_tab_next",
        "move_tab_previous",
        "resize_pane_left",
        "clear_pane",
    ]
    keys = dict(zip(actions, "abcdefghi", strict=True))
    bindings = "".join(f'{action} = "alt+{key}"\n' for action, key in keys.items())
    digits = 'switch_workspace = "alt+1..9"\nfocus_agent = "prefix+alt+1..9"\n'
    ui = attach(f'[keys]\nprefix = ["ctrl+a", "ctrl+b"]\n{bindings}{digits}').sees("$")

    def press(action):
        return ui.type("\x1b" + keys[action])

    second, third = ui.session.new_pane(label="second"), ui.session.new_pane(label="third")
    report(ui.session, second, "idle", "ant")
    report(ui.session, third, "idle", "bee")
    ui.sees("ant", "bee")
    is_in(press("next_workspace"), second)
    is_in(press("previous_workspace"), "w1:p1")
    is_in(press("previous_agent"), third)
    is_in(press("next_agent"), second)
    is_in(press("last_pane"), third)
    is_in(ui.prefix("\x1b1"), second)
    is_in(ui.type("\x1b1"), "w1:p1")

    ui.type("\x01cmoved\r").matches(r"1 +moved")
    press("move_tab_next").matches(r"moved +2")
    press("move_tab_previous").matches(r"1 +moved")
    column = ui.prefix("v").find("┐┌")[0]
    press("resize_pane_left").until(lambda _: ui.find("┐┌")[0] < column)
    ui.type("echo wi''ped\r").sees("wiped")
    press("clear_pane").lacks("wiped")


def test_a_program_gets_keys_and_pastes_as_it_asked_for_them(ui):
    show_input(ui, 1, 2004, 1004)
    ui.type(f"{PREFIX}{PREFIX}é{UP}\x03\r").sees("^BM-CM-)^[OA^C^M")
    ui.paste("a\rb").sees("^[[200~a^Mb^[[201~")
    ui.type("\x1b[O").sees("^[[O").type("\x1b[I").sees("^[[O^[[I")
    ui.type("|\x1b").sees("|^[")
    # The releases of keys that the interface took must not reach the program.
    ui.prefix("v").type("printf '\\033[>3u'; ")
    show_input(ui)
    ui.type("\x1b[98;5u\x1b[98;5:3u\x1b[27u\x1b[27;1:3u\x1b[13;2u").sees("│^[[13;2u")
    # Nor is a release an error when its press ended the pane.
    ui.type("\x1b[100;5u").sees("^[[100;5u").session.call("pane.close", pane_id="w1:p2")
    ui.lacks("┌").type("\x1b[100;5:3uafter").sees("after")
    assert "not found" not in ui.text()


def test_copy_mode_moves_searches_and_copies(ui):
    ui.type("clear; seq -f 'line %g of a.b' 200\r").sees("line 200 of")
    ui.type(PAGE_UP).sees("line 150 of").lacks("line 200 of").type(PAGE_DOWN).sees("line 200 of")

    # The mode bar takes the last row, but not the cursor's.
    ui.type("unsent").prefix("[").matches(r"unsent.*\n.* COPY ")
    ui.type("q\x15").lacks("unsent")
    ui.prefix("[").sees("COPY", "PageUp").type("gwvey").sees("copied to clipboard")
    ui.sees("line 200 of").lacks("COPY").copied("1 of")
    ui.prefix("[k$Bv$y").copied("a.b")
    ui.prefix("[gjVj\r").copied("line 2 of a.b\nline 3 of a.b")
    ui.prefix("[g}k^WWvEEbhhly").copied("of a")

    ui.prefix("[?LINE\r").sees("no match").type("?line 5\r").sees("11/11", "line 59 of")
    ui.type("n").sees("10/11").type("NN").sees("1/11", "line 5 of")
    ui.type(ESC).lacks("1/11").sees("COPY").type("G\x15\x15").sees("line 160 of")
    ui.type("\x04\x04").sees("line 200 of").prefix(PREFIX).sees("line 150 of")

    ui.session.run("w1:p1", "seq 500 600")
    ui.session.wait_for("w1:p1", "^600")
    ui.type("/line 151\r").sees("1/1", "line 150 of").type("q").lacks("COPY").sees("600")


def test_history_opens_in_the_editor_and_leaves_no_file(stopped_session, attach):
    scratch = stopped_session.home / "scratch"
    scratch.mkdir()
    stopped_session.env |= {"EDITOR": "trap '' HUP TERM; tail -n 60 -f", "TMPDIR": str(scratch)}
    ui = (
        attach(size=(100, 70))
        .sees("$")
        .type("seq -f 'row %g' 30; echo fini''shed\r")
        .sees("finished")
    )
    ui.prefix("e").sees("1 Z", "┌ scrollback", "row 1", "row 30")
    [file] = scratch.glob("herdr-scrollback-*")
    ui.prefix("x").lacks("scrollback").until(lambda _: not file.exists())
    is_in(ui, "w1:p1")


def test_the_users_commands_run_as_shell_pane_popup_and_status(attach):
    ui = attach("""
        [ui]
        tab_bar_right_separator = " | "
        tab_bar_right = [
            { type = "command", command = "echo hourly", interval_seconds = 3600, timeout_seconds = 60 },
            { type = "zoom" },
            { type = "text", text = "prod" },
            { type = "command", command = "echo old; cat ~/status", interval_seconds = 1 },
            { type = "command", command = "echo slow; sleep 100", timeout_seconds = 1 },
            { type = "datetime", format = "y%Y" },
        ]
        [keys]
        command = [
            { key = "alt+s", command = "echo $HERDR_ACTIVE_PANE_ID in $(basename $PWD) > ~/status" },
            { key = "alt+z", type = "pane", command = "echo zoomed; read _" },
            { key = "alt+p", type = "popup", command = "echo id=$HERDR_PANE_ID.; stty size; head -1 | cat -v; read _", width = 30, height = 8, description = "scratch" },
            { key = "alt+a", type = "plugin_action", command = "absent.action" },
        ]
    """)  # noqa: E501
    ui.matches(r"hourly \| prod \| y\d{4}$")
    ui.type("mkdir sub; cd sub; echo mo''ved\r").sees("moved").type("\x1bs").sees(
        "| w1:p1 in sub |"
    )
    ui.type("\x1bz").sees("zoomed", "ZOOM | prod").type(ENTER).lacks("ZOOM")
    ui.type("\x1bp").sees("┌ scratch ─", "id=.", "6 28").type(f"{PREFIX}q\r").sees("^Bq")
    ui.type(ENTER).lacks("scratch")
    ui.type("\x1ba").sees("plugin action not found")
    ui.prefix("?/scratch").sees("custom", "alt+p").type(ENTER).lacks("keybinds")
    assert "slow" not in ui.text()
    assert ui.session.refusal("command.invoke", command_id="guess") == "command_not_found"
