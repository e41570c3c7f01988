"""A machine that has run out of something, and session files that are stale or gone."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess

import psutil
import pytest

from herdr.config import load_config
from herdr.host.paths import at_socket_path
from herdr.protocol.methods.interface import command_id
from tests.integration.glass import QUIET, Glass
from tests.integration.harness import HERDR, ApiError, Session, has_ended, wait_until
from tests.integration.steps import counting, do, pane_ids
from tests.programs import need


def in_own_mounts(script):
    """A wrapper that runs `script`, then its arguments, where mounts affect nobody else."""
    wrapper = [need("unshare"), "--map-root-user", "--mount", "sh", "-ec"]
    if subprocess.run([*wrapper, "mount -t tmpfs none /tmp"], capture_output=True).returncode:
        pytest.skip("this system does not allow mount namespaces")
    return [*wrapper, f'{script}; exec "$@"', "sh"]


def test_a_full_disk_stops_only_new_changes_and_heals(stopped_session, home):
    # The sockets stay outside the small file system, where this test can reach them.
    session = stopped_session.configure(QUIET)
    session.directory = home / "h-session"
    session.directory.mkdir()
    session.socket = session.env["HERDR_SOCKET_PATH"] = home / "h.sock"
    session.start(*in_own_mounts(f"mount -t tmpfs -o size=4m none {session.directory}"))
    pane, doomed = session.new_pane(), session.new_pane()
    do(session, pane, "cat /dev/zero > h-session/filler")

    assert session.refusal("workspace.create") == "disk_full"
    assert session.refusal("pane.rename", pane_id=pane, label="x") == "disk_full"
    with contextlib.closing(Glass(need("tmux"), session)) as glass:
        glass.sees("disk is full")
        with counting(session, pane):
            session.call("pane.close", pane_id=doomed)
            session.kill_server()
        assert pane_ids(session) == [pane]
        assert session.refusal("workspace.create") == "disk_full"
        glass.sees("disk is full")
        glass.type("rm h-session/filler\r")
        glass.lacks("disk is full")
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


def test_a_session_whose_files_were_deleted_leaves_its_successor_alone(session, home):
    server = session.server_pid
    shutil.rmtree(session.directory)
    with contextlib.closing(Session(home)) as successor:
        pane = successor.start().new_pane()
        os.kill(server, signal.SIGKILL)
        assert session.keeper.wait() == 1
        assert pane_ids(successor) == [pane]


def test_a_journal_deleted_under_a_running_session_ends_no_pane(session):
    journal, pane = session.directory / "journal", session.new_pane()
    shell = session.shell_pid(pane)
    shutil.rmtree(journal)
    session.call("pane.rename", pane_id=pane, label="kept")
    assert session.refusal("session.snapshot", at=1) == "cursor_expired"
    session.kill_server()
    assert session.pane(pane)["label"] == "kept"
    session.cli("journal", "verify")

    shutil.rmtree(journal)
    session.kill_server()
    [rescued] = pane_ids(session)
    assert session.shell_pid(rescued) == shell

    [segment] = journal.glob("*.segment")
    length = len(segment.read_bytes().rstrip(b"\0"))
    later = session.shell_pid(session.split(rescued))
    cursor = session.snapshot()["seq"]
    os.truncate(segment, length)
    session.kill_server()
    assert list(map(session.shell_pid, pane_ids(session))) == [shell, later]
    assert session.refusal("events.subscribe", subscriptions=[], after=cursor) == "cursor_expired"
    session.cli("journal", "verify")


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


def test_a_status_command_that_could_not_start_is_tried_again(stopped_session):
    entry = r'{ type = "command", command = "echo \u0000", interval_seconds = 3600 }'
    session = stopped_session.configure(f"[ui]\ntab_bar_right = [{entry}]\n").start()
    session.new_pane()
    config = load_config(str(session.directory / "config.toml")).config
    wanted = command_id(config.ui.tab_bar_right[0])
    for _ in range(2):
        assert session.refusal("command.status", command_id=wanted) == "command_failed"


def test_the_reason_for_a_failed_start_is_plain_text(home):
    session = Session(home)
    (home / "trio.py").write_text("raise ImportError('broken install')")
    session.env |= {"FORCE_COLOR": "1", "PYTHONPATH": str(home)}
    assert "ImportError: broken install" in session.cli("server", status=1).stderr
