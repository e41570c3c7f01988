"""Steps that many tests of the interface take."""

import itertools

import psutil

from tests.integration.harness import wait_until

_MARKS = itertools.count()


def client_of(ui):
    [client] = psutil.Process(int(ui.variable("pane_pid"))).children()
    return client


def is_in(ui, pane):
    """Typing reaches that pane, on the screen, and the session agrees."""
    mark = f"m{next(_MARKS)}"
    ui.type(f"clear; echo {mark}=$HERDR_PANE_ID\r")
    assert ui.matches(rf"{mark}=(w\w+:p\w+)")[1] == pane
    wait_until(lambda: ui.session.snapshot()["focused_pane_id"] == pane)


def reconfigure(ui, config):
    ui.session.configure("onboarding = false\n" + config)
    assert ui.session.call("server.reload_config")["diagnostics"] == []
    # The title follows the settings down the same stream, so it shows that they have arrived.
    mark = f"m{next(_MARKS)}"
    ui.session.call("client.window_title.set", title=mark)
    wait_until(lambda: ui.variable("pane_title") == mark)
    ui.session.call("client.window_title.clear")


def report(session, pane, state, agent="bot"):
    session.call("pane.report_agent", pane_id=pane, source="test", agent=agent, state=state)


def show_input(ui, *modes):
    """Make the focused pane print the bytes that it gets, with these private modes on."""
    setting = "".join(rf"\033[?{mode}h" for mode in modes)
    mark = next(_MARKS)
    ui.type(f"clear; stty raw -echo; printf '{setting}listening %s.\\r\\n' {mark}; cat -v\r")
    ui.sees(f"listening {mark}.")


def fake_program(directory, name):
    """A program on PATH that records its arguments and input; gives a way to wait for them."""
    log, program = directory / f"{name}.log", directory / "bin" / name
    program.parent.mkdir(exist_ok=True)
    program.write_text(f'#!/bin/sh\nline="$* $(cat)"\necho "$line" >> {log}\n')
    program.chmod(0o755)
    log.touch()
    return lambda text: wait_until(lambda: text in log.read_text(), log.read_text)


def path_with_fakes(session):
    return {"PATH": f"{session.home}/bin:{session.env['PATH']}"}
