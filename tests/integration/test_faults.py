"""Bugs in the server, and a machine that has run out of something."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

import psutil
import pytest

from herdr.host.paths import at_socket_path
from tests.integration.agent_harness import AgentSession
from tests.integration.harness import HERDR, ApiError, Session, has_ended, wait_until
from tests.integration.test_recovery import counting, do, pane_ids
from tests.programs import need

SET_ASIDE = "output could not be shown"


@pytest.fixture
def stopped_session(home):
    with contextlib.closing(AgentSession(home)) as session:
        yield session


@pytest.fixture
def buggy_session(stopped_session):
    stopped_session.env["PYTHONPATH"] = str(Path(__file__).with_name("faults"))
    stopped_session.expects_tracebacks = True
    return stopped_session.start()


def in_own_mounts(script):
    """A wrapper that runs `script`, then its arguments, where mounts affect nobody else."""
    wrapper = [need("unshare"), "--map-root-user", "--mount", "sh", "-ec"]
    if subprocess.run([*wrapper, "mount -t tmpfs none /tmp"], capture_output=True).returncode:
        pytest.skip("this system does not allow mount namespaces")
    return [*wrapper, f'{script}; exec "$@"', "sh"]


def files_holding(text, home):
    files = (path for path in home.rglob("*") if path.is_file())
    return [path for path in files if text.encode() in path.read_bytes()]


def test_a_bug_in_one_actor_restarts_only_that_actor(buggy_session, home):
    session = buggy_session
    pane, server = session.new_pane(), session.server_pid
    with counting(session, pane):
        (home / "session").touch()
        assert session.refusal("workspace.create") == "internal_error"
        session.new_pane()
        (home / "workspace").touch()
        assert session.refusal("pane.rename", pane_id=pane, label="x") == "internal_error"
        session.call("pane.rename", pane_id=pane, label="x")
        (home / "pane").touch()
        wait_until(lambda: not (home / "pane").exists())
        agent = session.start_agent()
        session.prompt(agent, "stream")
        (home / "agent").touch()
        wait_until(lambda: not (home / "agent").exists())
        session.keys(agent, "ctrl+g")
        session.agent_becomes(agent, agent_status="done", turn=1)
    assert session.server_pid == server
    assert session.log.count("failed and will restart") == 4


def test_output_that_breaks_every_replay_is_set_aside(buggy_session, home):
    session = buggy_session
    pane, bystander = session.new_pane(), session.new_pane()
    shell, server = session.shell_pid(pane), session.server_pid
    with counting(session, bystander):
        session.run(pane, r"printf 'be''fore\n\033[66z\nses''ame\n'")
        session.wait_for(pane, SET_ASIDE)
        session.wait_for(pane, "^sesame")
        assert "before" in session.read(pane)
        assert session.server_pid == server

        session.run(pane, r"printf '\033[67z'")
        wait_until(lambda: has_ended(server))
        assert session.cli("pane", "read", pane).stdout.count(SET_ASIDE) == 2
        do(session, pane, "true")
    assert session.shell_pid(pane) == shell
    assert "ValueError" in session.log
    assert not files_holding("sesame", home)


def test_a_new_server_that_fails_after_taking_over_ends_no_pane(buggy_session, home):
    session = buggy_session
    with counting(session, session.new_pane()):
        (home / "recovery").touch()
        refusal = session.cli("server", "live-handoff", status=1).stderr
        assert json.loads(refusal)["error"]["code"] == "handoff_failed"


def test_a_full_disk_stops_only_new_changes_and_heals(stopped_session, home):
    # The sockets stay outside the small file system, where this test can reach them.
    session = stopped_session
    session.directory = home / "h-session"
    session.directory.mkdir()
    session.socket = session.env["HERDR_SOCKET_PATH"] = home / "h.sock"
    session.start(*in_own_mounts(f"mount -t tmpfs -o size=4m none {session.directory}"))
    pane, doomed = session.new_pane(), session.new_pane()
    do(session, pane, "cat /dev/zero > h-session/filler")

    assert session.refusal("workspace.create") == "disk_full"
    assert session.refusal("pane.rename", pane_id=pane, label="x") == "disk_full"
    with counting(session, pane):
        session.call("pane.close", pane_id=doomed)
        session.kill_server()
    assert pane_ids(session) == [pane]

    do(session, pane, "rm h-session/filler")
    created = session.new_pane()
    session.kill_server()
    assert pane_ids(session) == [pane, created]


def open_until_refused(session):
    panes = []
    with pytest.raises(ApiError) as refusal:
        for _ in range(100):
            panes.append(session.new_pane())
    assert pane_ids(session) == panes
    return panes, str(refusal.value)


def test_running_out_of_ptys_refuses_one_more_pane(stopped_session):
    script = "mount -t devpts -o newinstance,max=3,ptmxmode=666 none /dev/pts"
    session = stopped_session.start(*in_own_mounts(f"{script}; mount -B /dev/pts/ptmx /dev/ptmx"))
    panes, why = open_until_refused(session)
    assert len(panes) == 3
    assert "no free pseudo-terminal" in why
    shell = session.shell_pid(panes[0])
    session.call("pane.close", pane_id=panes[0])
    wait_until(lambda: has_ended(shell))
    do(session, session.new_pane(), "true")


def test_running_out_of_descriptors_ends_nothing(stopped_session):
    session = stopped_session.start("sh", "-c", 'ulimit -n 100; exec "$@"', "sh")
    panes, why = open_until_refused(session)
    assert "too many open files" in why
    session.kill_server()
    server = psutil.Process(session.server_pid)
    with counting(session, panes[-1]):
        crowd = [session.connect() for _ in range(100)]
        wait_until(lambda: "cannot accept" in session.log)
        for connection in crowd:
            connection.close()
    session.call("pane.close", pane_id=panes[0])
    do(session, session.new_pane(), "true")
    assert session.server_pid == server.pid


def test_starts_at_once_over_a_stale_socket_give_one_private_session(home):
    session = Session(home / ("deep" * 30)).configure("")
    with socket.socket(socket.AF_UNIX) as stale:
        at_socket_path(str(session.socket), stale.bind)
    starts = [subprocess.Popen([HERDR, "server", "start"], env=session.env) for _ in range(3)]
    try:
        assert [start.wait() for start in starts] == [0, 0, 0]
        assert session.call("ping")["capabilities"]["detached_server_daemon"]
        assert "already running" in session.cli("server", status=1).stderr
        assert session.log.count(" is serving ") == 1
        modes = {path.stat().st_mode & 0o777 for path in session.directory.glob("*.sock")}
        assert modes == {0o600}
    finally:
        session.cli("server", "stop")
    assert not list(session.directory.glob("*.sock"))


def test_a_secret_is_in_no_file(session, home):
    secret = "sesame" + os.urandom(6).hex()
    pane = session.new_pane()
    root = {"type": "pane", "command": ["sh", "-c", f"echo {secret}; exec cat"]}
    session.call("layout.apply", workspace_id="w1", root=root)
    do(session, pane, rf"echo {secret}; printf '\033]2;{secret}\007'")
    assert session.pane(pane)["terminal_title"] == secret
    agent = session.start_agent(args=[secret])
    session.prompt(agent, f"explain {secret}", wait={}, idempotency_key="prompt")
    assert session.logged(agent) == [f"explain {secret}"]
    session.call("notification.show", title=secret, body=secret)
    session.refusal("pane.send_keys", pane_id=pane, keys=[secret])
    session.refusal("layout.apply", root={"type": "pane", "command": ["/missing", secret]})
    with session.connect() as connection:
        connection.socket.sendall(f"{secret}\n".encode())
        connection.read()
    session.kill_server()
    assert secret in session.read(pane)
    session.stop()
    assert files_holding("w1", home)
    assert files_holding(secret, home) == [home / f"fake-agent-{agent}.jsonl"]


def test_a_session_whose_files_were_deleted_leaves_its_successor_alone(session, home):
    server = session.server_pid
    shutil.rmtree(session.directory)
    with contextlib.closing(Session(home)) as successor:
        pane = successor.start().new_pane()
        os.kill(server, signal.SIGKILL)
        assert session.keeper.wait() == 1
        assert pane_ids(successor) == [pane]


def test_a_server_that_keeps_failing_is_reported_and_ends_no_pane(session, home):
    journal, aside = session.directory / "journal", home / "aside"
    with counting(session, session.new_pane()):
        server = session.server_pid
        journal.rename(aside)
        journal.touch()
        os.kill(server, signal.SIGKILL)
        assert "cannot open the journal" in session.cli("pane", "list", status=1).stderr
        journal.unlink()
        aside.rename(journal)
        wait_until(lambda: session.server_pid)
