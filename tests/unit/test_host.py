import contextlib
import logging
import os
import resource
import socket
import stat
import subprocess
import sys
import tty

import pytest

from herdr.host import files, liveness, logs, process_tree, processes
from herdr.host.paths import at_socket_path, session_names, session_paths


def test_a_name_beats_the_socket_variable_which_beats_the_session_variable(home, monkeypatch):
    config = f"{home}/.config/herdr"
    assert session_paths().socket == f"{config}/herdr.sock"
    monkeypatch.setenv("HERDR_SESSION", "a")
    assert session_paths().client_socket == f"{config}/sessions/a/herdr-client.sock"
    monkeypatch.setenv("HERDR_SOCKET_PATH", f"{config}/sessions/b/herdr.sock")
    assert vars(session_paths()) == vars(session_paths("b"))
    assert session_paths("default").journal == f"{config}/journal"


def test_sockets_that_share_a_directory_get_a_directory_each(tmp_path, monkeypatch):
    monkeypatch.setenv("HERDR_SOCKET_PATH", f"{tmp_path}/one.sock")
    assert session_paths().journal == f"{tmp_path}/one-session/journal"
    monkeypatch.setenv("HERDR_SOCKET_PATH", f"{tmp_path}/herdr.sock")
    assert session_paths().journal == f"{tmp_path}/journal"
    tmp_path.chmod(0o1777)
    assert session_paths().journal == f"{tmp_path}/herdr-session/journal"


@pytest.mark.parametrize("name", ["", ".", "..", "a/b", "é", "a b", "x" * 65])
def test_bad_session_names_are_refused(name):
    with pytest.raises(ValueError, match="invalid session name"):
        session_paths(name)


def test_sessions_are_listed_with_the_default_first():
    assert session_names() == ["default"]
    for name in ("z", "...", "a"):
        files.make_private_directory(session_paths(name).directory)
    assert session_names() == ["default", "...", "a", "z"]


@pytest.mark.parametrize("platform", sorted({sys.platform, "darwin"}))
def test_a_socket_may_lie_deeper_than_the_system_allows(tmp_path, monkeypatch, platform):
    monkeypatch.setattr(sys, "platform", platform)
    deep = tmp_path / ("d" * 120)
    deep.mkdir()
    cwd = os.getcwd()
    with socket.socket(socket.AF_UNIX) as server, socket.socket(socket.AF_UNIX) as client:
        at_socket_path(f"{deep}/s", server.bind)
        server.listen()
        at_socket_path(f"{deep}/s", client.connect)
    assert (deep / "s").is_socket()
    assert os.getcwd() == cwd


def test_an_atomic_write_keeps_symlinks_and_modes_and_makes_new_things_private(tmp_path):
    real, link, new = tmp_path / "real", tmp_path / "link", tmp_path / "a" / "b" / "new"
    real.touch()
    real.chmod(0o640)
    link.symlink_to(real)
    files.write_atomically(link, b"one")
    files.write_atomically(new, b"two")
    assert link.is_symlink()
    assert (real.read_bytes(), new.read_bytes()) == (b"one", b"two")
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (real, new, *new.parents[:2])]
    assert modes == [0o640, 0o600, 0o700, 0o700]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fail(fd):
        raise OSError("disk")

    (tmp_path / "file").write_bytes(b"old")
    monkeypatch.setattr(files, "sync_file", fail)
    with pytest.raises(OSError, match="disk"):
        files.write_atomically(tmp_path / "file", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.parametrize("by_scanning", [False, True])
def test_a_groups_members_are_found_leader_first(tmp_path, monkeypatch, by_scanning):
    if by_scanning:
        monkeypatch.setattr(process_tree, "_KERNEL_LISTS_CHILDREN", False)
    with subprocess.Popen(
        ["sh", "-c", "cat | cat; exit"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=tmp_path,
        env={"PATH": os.environ["PATH"], "MARK": "1"},
        start_new_session=True,
    ) as shell:
        shell.stdin.write(b"x")
        shell.stdin.flush()
        shell.stdout.read(1)
        members = processes.group_members(shell.pid, shell.pid)
        assert members[0].pid == shell.pid
        assert [member.argv for member in members[1:]] == [("cat",), ("cat",)]
        assert len(process_tree.session_members([shell.pid])[shell.pid]) == 3
        assert processes.cwd_of(shell.pid) == str(tmp_path.resolve())
        assert processes.environ_of(shell.pid)["MARK"] == "1"
    assert processes.group_members(shell.pid, shell.pid) == []
    assert processes.cwd_of(shell.pid) is None


def test_unread_bytes_are_counted_in_a_process_with_many_descriptors():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.ExitStack() as stack:
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 2048), limits[1]))
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        for descriptor in [*(os.dup(0) for _ in range(1024)), *(pty := os.openpty())]:
            stack.callback(os.close, descriptor)
        master, slave = pty
        tty.setraw(slave)
        os.write(master, b"typed")
        assert liveness.unread_input(master) == 5
        assert not liveness.is_catching_up(master, [])
        os.write(slave, b"drawn")
        assert liveness.is_catching_up(master, [])


def test_logs_are_private_bounded_and_leave_out_what_errors_quote(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "MAX_BYTES", 5000)
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    logs.log_to(str(tmp_path / "log"))
    typed = "sesame"
    for _ in range(100):
        try:
            raise ExceptionGroup(typed, [KeyError(typed), FileNotFoundError(2, typed, typed)])
        except ExceptionGroup:
            logging.exception("an actor failed")
    logging.root.handlers[0].close()
    written = sorted(tmp_path.iterdir())
    assert [path.name for path in written] == ["log", "log.1"]
    for path in written:
        text = path.read_text()
        assert stat.S_IMODE(path.stat().st_mode) == 0o600
        assert len(text) <= 5000
        assert "KeyError" in text and "No such file" in text and "test_host.py" in text
        assert typed not in text
