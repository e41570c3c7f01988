"""What survives a killed server, a killed session, a shutdown and an upgrade."""

import contextlib
import json
import os
import signal
import subprocess
import time

import psutil

from herdr.host.paths import session_paths
from herdr.keeper.launch import check_server
from tests.integration.agent_harness import AgentSession
from tests.integration.glass import QUIET, Glass
from tests.integration.harness import HERDR, has_ended, wait_until
from tests.integration.steps import counting, do, pane_ids
from tests.programs import need

LIVE_FIELDS = {"revision", "scroll", "foreground_cwd", "last_output_at"}


def structure(session):
    snapshot = session.snapshot()
    panes = [{k: v for k, v in pane.items() if k not in LIVE_FIELDS} for pane in snapshot["panes"]]
    return {**snapshot, "panes": panes, "seq": None}


def test_a_killed_server_costs_no_process_no_output_and_no_event(session):
    pane, doomed = session.new_pane(), session.new_pane()
    doomed_pid = session.shell_pid(doomed)
    program = {"type": "pane", "command": ["env", "TOKEN=s3cret", "cat"]}
    applied = session.call("layout.apply", root=program)["layout"]
    after = str(session.snapshot()["seq"])
    follow = [HERDR, "events", "--follow", "--after", after]
    with subprocess.Popen(follow, env=session.env, stdout=subprocess.PIPE) as follower:
        try:
            with counting(session, pane):
                session.call("pane.rename", pane_id=pane, label="before")
                followed = [json.loads(follower.stdout.readline())]
                revision = session.pane(pane)["revision"]
                session.kill_server()
                wait_until(lambda: session.read(pane, since=revision))
                server = session.server_pid
                os.kill(server, signal.SIGSTOP)
                os.kill(doomed_pid, signal.SIGKILL)
                os.kill(server, signal.SIGKILL)
                session.cli("pane", "rename", pane, "after")
                wait_until(lambda: doomed not in pane_ids(session))
            stored = session.cli("events", "--after", after).stdout.splitlines()
            followed += [json.loads(follower.stdout.readline()) for _ in stored[1:]]
        finally:
            follower.kill()
    assert [event["seq"] for event in followed] == [json.loads(line)["seq"] for line in stored]
    assert [e["data"]["signal"] for e in followed if e["event"] == "pane_exited"] == [9]
    assert pane_ids(session) == [pane, applied["root"]["pane_id"]]
    exported = session.call("layout.export", tab_id=applied["tab_id"])["layout"]
    assert exported["root"]["command"] == program["command"]
    files = [path for path in session.home.rglob("*") if path.is_file()]
    assert not [path for path in files if b"s3cret" in path.read_bytes()]


def test_the_interface_and_an_answering_agent_carry_on_through_a_kill(home):
    with contextlib.ExitStack() as stack:
        session = stack.enter_context(contextlib.closing(AgentSession(home)))
        session.configure(QUIET).start()
        (home / "gone").mkdir()
        shell, agent = session.new_pane(cwd=str(home / "gone")), session.start_agent()
        session.call("pane.focus", pane_id=agent)
        glass = stack.enter_context(contextlib.closing(Glass(need("tmux"), session)))
        session.prompt(agent, "stream")
        glass.sees("streamed", "esc to interrupt")
        session.kill_server()
        glass.type("\x07")
        session.agent_becomes(agent, agent_status="idle", turn=1)
        glass.lacks("esc to interrupt")
        assert session.logged(agent) == ["stream"]

        session.call("pane.focus", pane_id=shell)
        session.kill_all()
        glass.sees("exit 1")
        (home / "gone").rmdir()
        glass.type("herdr\r")
        stack.callback(session.cli, "server", "stop")
        glass.sees("cannot enter")
        glass.type("\r")
        wait_until(lambda: "restore_error" not in session.pane(shell))
        glass.type("echo ba''ck\r")
        glass.sees("back")


def test_a_killed_session_comes_back_with_fresh_shells_and_reruns_nothing(session, home):
    for name in ("one", "two", "gone/deeper"):
        (home / name).mkdir(parents=True)
    first = session.new_pane(label="api", cwd=str(home / "one"), env={"KEPT": "yes"})
    second = session.split(first, "down", ratio=0.3)
    homeless = session.new_pane(cwd=str(home / "gone/deeper"), label="lost")
    root = {"type": "pane", "command": ["sh", "-c", "echo ran >> ~/runs; echo up; exec cat"]}
    session.call("layout.apply", workspace_id="w1", tab_label="job", root=root)
    session.wait_for(pane_ids(session)[2], "up")
    session.call("pane.rename", pane_id=second, label="logs")
    session.call("pane.zoom", pane_id=second, mode="on")
    do(session, second, "cd ~/two")
    wait_until(lambda: session.pane(second)["cwd"] == str(home / "two"))
    before, old_pid = structure(session), session.shell_pid(first)

    session.kill_all()
    assert session.socket.exists()
    (home / "gone/deeper").rmdir()
    session.start()

    after = structure(session)
    assert "gone/deeper" in after["panes"][-1].pop("restore_error")
    assert after == before
    assert session.shell_pid(first) != old_pid
    assert psutil.Process(session.shell_pid(second)).cwd() == str(home / "two")
    session.run(first, "echo kept=$KEPT")
    session.wait_for(first, "kept=yes")
    assert (home / "runs").read_text() == "ran\n"

    assert session.refusal("pane.restore", pane_id=first) == "pane_running"
    assert session.refusal("pane.restore", pane_id=homeless, cwd="/no") == "pane_restore_failed"
    session.cli("pane", "restore", homeless)
    assert "restore_error" not in session.pane(homeless)
    assert psutil.Process(session.shell_pid(homeless)).cwd() == str(home / "gone")


def test_panes_that_died_in_a_shutdown_come_back_and_closed_ones_do_not(session):
    panes = [session.new_pane(), session.new_pane()]
    panes += [session.split(panes[0])]
    closed, exited = session.split(panes[1]), session.split(panes[1])
    for pane in panes:
        do(session, pane, "trap 'exit 1' HUP")
    session.call("pane.close", pane_id=closed)
    session.run(exited, "exit 1")
    wait_until(lambda: exited not in pane_ids(session))
    before, server = structure(session), session.server_pid

    shells = [psutil.Process(session.shell_pid(pane)) for pane in panes]
    for shell in shells:
        shell.send_signal(signal.SIGHUP)
    time.sleep(0.2)  # The gap between the signals is the scenario, not a wait for a result.
    os.kill(server, signal.SIGTERM)
    assert session.keeper.wait() == 0

    assert structure(session.start()) == before


def test_a_shell_that_cannot_start_does_not_empty_a_restored_session(session, home):
    pane = session.new_pane()
    session.stop()
    session.env["ENV"] = str(home / "rc")
    (home / "rc").write_text("exit 3\n")
    session.start()
    assert "status 3" in wait_until(lambda: session.pane(pane).get("restore_error"))
    (home / "rc").unlink()
    session.call("pane.restore", pane_id=pane)
    do(session, pane, "true")


def test_the_keepers_death_ends_the_server_and_even_stubborn_panes(session):
    pane = session.new_pane()
    do(session, pane, "trap '' HUP TERM; sleep 1000 & true")
    shell = psutil.Process(session.shell_pid(pane))
    doomed = [session.server_pid, shell.pid, shell.children()[0].pid]
    session.keeper.kill()
    wait_until(lambda: all(map(has_ended, doomed)))
    session.keeper.wait()
    assert pane_ids(session.start()) == [pane]


def test_a_hung_server_is_replaced_when_a_client_needs_it(session):
    pane, server = session.new_pane(), session.server_pid
    with counting(session, pane):
        assert check_server(session_paths()).state == "alive"
        assert session.server_pid == server
        os.kill(server, signal.SIGSTOP)
        assert session.pane(pane)["pane_id"] == pane
    assert has_ended(server)


def test_a_handoff_runs_the_new_code_and_a_refused_one_changes_nothing(session, home):
    newer, broken = home / "newer", home / "broken"
    newer.write_text(f'#!/bin/sh\nHERDR_REPORT_VERSION=9.9.9 exec "{HERDR}" "$@"\n')
    broken.write_text("#!/bin/sh\necho no such module >&2; exit 1\n")
    for script in (newer, broken):
        script.chmod(0o700)
    pane, server = session.new_pane(), session.server_pid
    with counting(session, pane):
        for flags, reason in [
            (["--import-exe", broken], "no such module"),
            (["--import-exe", home / "missing"], "No such file"),
            (["--expected-protocol", 99], "not 99"),
        ]:
            error = json.loads(session.cli("server", "live-handoff", *flags, status=1).stderr)
            assert error["error"]["code"] == "handoff_failed"
            assert reason in error["error"]["message"]
        assert session.server_pid == server

        session.cli("server", "live-handoff", "--import-exe", "newer")
        assert has_ended(server)
        assert session.call("ping")["version"] == "9.9.9"
        session.kill_server()
        assert session.call("ping")["version"] == session.snapshot()["version"] == "9.9.9"


def test_pane_history_brings_screens_back_until_it_is_turned_off(stopped_session):
    session = stopped_session.configure("[experimental]\npane_history = true\n").start()
    stored = session.directory / "pane-history"
    pane, closed = session.new_pane(), session.new_pane()
    do(session, pane, r"seq 20000; printf '\033[31mre''d\033[m\n'")
    session.call("pane.close", pane_id=closed)
    session.stop()
    assert [path.stat().st_mode & 0o777 for path in stored.iterdir()] == [0o600]

    session.start()
    do(session, pane, "true")
    assert "\n19999\n20000\nred\n" in session.read(pane)
    assert "31mred" in session.read(pane, format="ansi")

    session.configure("").call("server.reload_config")
    wait_until(lambda: not stored.exists())
