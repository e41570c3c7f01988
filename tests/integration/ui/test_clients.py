"""Clients come, go and share a session; the terminal and the panes are none the worse."""

import os
import signal
from pathlib import Path

import pytest

from tests.integration.glass import MOTION, PAGE_UP, PREFIX
from tests.integration.harness import has_ended, wait_until
from tests.integration.ui.steps import client_of, is_in, report, show_input


def assert_terminal_is_back(ui):
    flags = ("alternate_on", "mouse_any_flag", "wrap_flag", "cursor_flag")
    assert [ui.variable(flag) for flag in flags] == ["0", "0", "1", "1"]
    ui.type("clear; stty -a | grep -o ' -*icanon\\| -*echo '\r").matches(r" icanon\n echo")


def test_the_terminal_is_given_back_on_every_way_out(ui):
    shell = ui.session.shell_pid("w1:p1")
    ui.type(f"echo ke''pt\r{PREFIX}q").sees("exit 0")
    assert_terminal_is_back(ui)

    def again():
        return ui.type('clear; herdr; echo "exit $?"\r').sees("spaces", "kept")

    for number in (signal.SIGTERM, signal.SIGINT):
        client_of(again()).send_signal(number)
        assert_terminal_is_back(ui.sees(f"exit {128 + number}"))
    assert ui.session.shell_pid("w1:p1") == shell

    again().session.cli("server", "stop")
    assert_terminal_is_back(ui.sees("the session has stopped", "exit 0"))


def test_a_bug_in_the_interface_gives_the_terminal_back(ui):
    ui.prefix("q").sees("exit 0")
    (ui.session.home / "buggy.py").write_text(
        "from herdr.cli.main import main\n"
        "from herdr.views.tui.actions import HANDLERS\n"
        "HANDLERS['zoom'] = lambda *_: 1 / 0\n"
        "main()\n"
    )
    ui.type("clear; python buggy.py 2>errors; echo ended $?\r").sees("spaces")
    assert_terminal_is_back(ui.prefix("z").sees("ended 1"))
    assert "ZeroDivisionError" in (ui.session.home / "errors").read_text()


@pytest.mark.parametrize("harm", ["vanish", "kill"])
def test_a_client_that_dies_harms_no_pane(ui, harm):
    shell, client = ui.session.shell_pid("w1:p1"), client_of(ui)
    ui.type("yes\r").matches("│y *▐?$")
    if harm == "kill":
        client.kill()
    else:
        ui.tmux("kill-server")
    wait_until(lambda: has_ended(client.pid))
    ui.session.call("pane.send_keys", pane_id="w1:p1", keys=["ctrl+c"])
    ui.session.run("w1:p1", "echo pid=$$")
    assert ui.session.wait_for("w1:p1", r"pid=\d+").endswith(f"pid={shell}")


def test_the_interface_carries_on_through_a_server_crash_and_a_hang(ui):
    client = client_of(ui).pid
    ui.prefix("v").type("echo be''fore\r").sees("before").prefix("Ttyped").sees("typed")
    ui.session.kill_server()
    ui.type(" on\r").lacks("rename tab").sees("typed on", "before")
    is_in(ui, "w1:p2")

    os.kill(ui.session.server_pid, signal.SIGSTOP)
    ui.prefix("-").sees("│┌", "┘\n").until(lambda screen: screen.count("┌") == 3)
    is_in(ui, "w1:p3")
    assert client_of(ui).pid == client


def test_the_interface_says_why_the_server_keeps_failing_until_it_is_back(ui, home):
    journal, server = ui.session.directory / "journal", ui.session.server_pid
    journal.rename(home / "aside")
    journal.touch()
    os.kill(server, signal.SIGKILL)
    ui.sees("reconnecting…", "the server keeps failing: herdr: cannot open the journal")
    # In one step, or a retrying server could start a new journal in between.
    (home / "link").symlink_to(home / "aside")
    (home / "link").replace(journal)
    ui.lacks("reconnecting…").lacks("keeps failing").type("echo ba''ck\r").sees("back")


def test_each_client_has_its_own_tab_and_the_last_to_type_sizes_a_shared_one(attach):
    big = attach().sees("$")
    small = attach(size=(80, 20)).sees("$")
    small.type("stty size\r").sees("19 53")
    big.sees("19 53").mouse(MOTION + 3, (50, 5))
    small.type("clear; stty size; echo sti''ll\r").sees("19 53", "still")
    big.type("x\x7f")
    wait_until(lambda: big.session.call("pane.layout")["layout"]["area"]["height"] == 29)
    big.type("stty size\r").sees("29 73")

    is_in(small.prefix("cown\r"), "w1:p2")
    big.sees("own", "29 73")
    is_in(big, "w1:p1")
    is_in(small, "w1:p2")
    is_in(big.prefix("N"), "w2:p1")
    is_in(small, "w1:p2")

    third = big.session.call("tab.create", label="by-api", focus=True)["root_pane"]["pane_id"]
    is_in(big.sees("by-api"), third)
    is_in(small, third)


def test_neither_a_restart_nor_the_sidebar_brings_a_client_to_the_foreground(attach):
    behind = attach(size=(80, 20)).sees("$").type("\x1b[I")
    behind.prefix("cown\r").type("echo re''ady\r").sees("ready")
    front = attach().sees("ready").prefix("1")
    is_in(front, "w1:p1")
    session = front.session
    start = session.snapshot()["seq"]

    front.drag((25, 3), (30, 3))
    wait_until(
        lambda: session.call("pane.layout", pane_id="w1:p2")["layout"]["area"]["width"] == 80 - 31
    )
    # The client behind is the first to find the new server.
    front_client = client_of(front)
    front_client.suspend()
    session.kill_server()
    session.run("w1:p2", "echo ba''ck")
    behind.sees("back")
    front_client.resume()
    is_in(front, "w1:p1")
    assert "pane_focused" not in session.cli("events", "--after", str(start)).stdout

    front.prefix("q")
    wait_until(lambda: session.snapshot()["focused_pane_id"] == "w1:p2")


def test_direct_attach_shows_one_pane_and_has_one_owner(attach):
    ui = attach("[keys]\nprefix = 'ctrl+a'").sees("$").type("seq 100\r").sees("100")
    terminal = ui.session.pane("w1:p1")["terminal_id"]
    owner = attach("", "terminal", "attach", terminal, size=(50, 12)).sees("100")
    assert "spaces" not in owner.text()
    owner.type(PAGE_UP).sees("80").type("stty size\r").sees("12 50")

    attach("", "terminal", "attach", terminal).sees("use --takeover", "exit 1")
    attach("", "terminal", "attach", "term_0").sees("not found", "exit 1")
    usurper = attach("", "terminal", "attach", terminal, "--takeover").sees("12 50")
    owner.sees("took the terminal over", "exit 1")

    show_input(usurper, 2004)
    ui.session.kill_server()
    usurper.type("up").sees("up").type(f"\x01\x01\x01x{PREFIX}").paste("a\rb")
    usurper.sees("^A^Ax^B^[[200~a^Mb^[[201~").type("\x01q").sees("exit 0")
    assert_terminal_is_back(usurper)

    report(ui.session, "w1:p1", "idle")
    last = attach("", "agent", "attach", "w1:p1").sees("^A^Ax")
    ui.session.call("pane.close", pane_id="w1:p1")
    last.sees("the pane has closed", "exit 0")


def test_a_remote_session_takes_local_keys_and_pasted_pictures(attach):
    ui = attach("[ui.sidebar.spaces]\nrows = [['machine', 'workspace']]").sees("$")
    home = ui.session.home
    (home / "local.toml").write_text("[keys]\nprefix = 'ctrl+a'")
    (home / "xclip").write_text("#!/bin/sh\ncat ~/clipboard")
    (home / "xclip").chmod(0o755)
    (home / "remote.py").write_text(
        "from herdr.host.paths import session_paths\n"
        "from herdr.views.link import local\n"
        "from herdr.views.tui.launch import Remote, run_ui\n"
        "run_ui(local(session_paths()), Remote('box', local_keys=True))\n"
    )
    ui.prefix("q").sees("exit 0")
    ui.type("DISPLAY=:none PATH=~:$PATH HERDR_CONFIG_PATH=local.toml python remote.py\r")
    show_input(ui.sees("box · ~"))
    ui.type(f"{PREFIX}\x16").sees("^B^V")
    (home / "clipboard").write_bytes(b"\x89PNG picture")
    ui.resize(240, 30).type("\x16")
    assert Path(ui.matches(r"\^V(/\S+\.png)")[1]).read_bytes() == b"\x89PNG picture"
    ui.type("\x01").sees("PREFIX")


def test_a_shell_that_does_not_start_is_named_and_the_user_can_leave(attach):
    ui = attach("[terminal]\ndefault_shell = '/no/such/shell'")
    ui.sees("no workspace is open", "/no/such/shell").prefix("q").sees("exit 0")


def test_the_interface_refuses_to_start_without_a_terminal(session):
    assert "needs a terminal" in session.cli(status=1).stderr
