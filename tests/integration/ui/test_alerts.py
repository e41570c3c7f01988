"""Agents' states in the sidebar, and the ways in which the user hears of them."""

from tests.integration.harness import wait_until
from tests.integration.ui.steps import (
    client_of,
    fake_program,
    is_in,
    path_with_fakes,
    reconfigure,
    report,
)

AT_ONCE = "[ui.toast]\ndelay_seconds = 0\ndelivery = "


def test_states_roll_up_and_toasts_lead_to_the_agent(attach):
    ui = attach(f"[ui]\nstatus_indicators = 'symbols'\n{AT_ONCE}'herdr'").sees("$")
    session = ui.session
    api, web = session.new_pane(label="api"), session.new_pane(label="web")
    ui.prefix("a").sees("no agent is waiting")
    for state, icon in [("idle", "○"), ("working", "◐"), ("blocked", "×")]:
        report(session, api, state, "ant")
        ui.until(lambda screen, icon=icon: screen.count(f"{icon} api") == 2)
    ui.sees("ant needs attention", "api · 2").matches(r"ant · [1-9]\d*s")

    report(session, web, "working", "bee")
    report(session, web, "idle", "bee")
    ui.sees("✓ web", "bee finished").prefix("o").lacks("finished").sees("○ web")
    is_in(ui, web)

    ui.prefix("w1")
    is_in(ui, "w1:p1")
    report(session, web, "blocked", "bee")
    ui.sees("bee needs attention")
    is_in(ui.prefix("a"), api)
    is_in(ui.prefix("a"), web)
    report(session, api, "idle", "ant")
    is_in(ui.click("ant finished"), api)

    # With the window in the background, the tab on show counts as unseen.
    ui.type("\x1b[O").type("echo aw''ay\r").sees("away")
    report(session, api, "working", "ant")
    report(session, api, "idle", "ant")
    ui.sees("✓ api", "ant finished").type("\x1b[I").sees("○ api")

    session.call("notification.show", title="deployed", body="to prod", position="top-left")
    ui.matches(r"\A(.*\n){2}.{28}● deployed.*\n.*to prod")


def test_the_desktop_the_terminal_and_the_speaker_are_told(stopped_session, attach):
    home = stopped_session.home
    notified, played = fake_program(home, "notify-send"), fake_program(home, "paplay")
    copied = fake_program(home, "xclip")
    (home / "ding.mp3").touch()
    env = {"HERDR_DISABLE_SOUND": None, "DISPLAY": ":none", "WEZTERM_PANE": "1"}
    config = f"[ui.sound]\ndone_path = '{home}/ding.mp3'\n{AT_ONCE}'system'"
    ui = attach(config, env=env | path_with_fakes(stopped_session)).sees("$")
    written = home / "written"
    ui.tmux("pipe-pane", f"cat > {written}")
    pane = ui.session.new_pane(label="<b>$(x)")

    report(ui.session, pane, "blocked")
    notified("-- bot needs attention &lt;b&gt;$(x) · 2")
    played("request.wav")
    ui.type("printf '\\a\\033]52;c;aGk=\\a'\r")
    copied("-in hi")
    wait_until(lambda: not client_of(ui).children(), "for the end of a sound, which mutes the next")
    report(ui.session, pane, "idle")
    played("ding.mp3")

    (home / "bin/notify-send").write_text("#!/bin/sh\nexit 1\n")
    report(ui.session, pane, "blocked")
    ui.sees("bot needs attention")

    reconfigure(ui, f"{AT_ONCE}'terminal'")
    report(ui.session, pane, "idle")
    wait_until(lambda: b"\x1bPtmux;\x1b\x1b]9;bot finished: <b>$(x)" in written.read_bytes())
    assert ui.variable("window_bell_flag") == "1"
