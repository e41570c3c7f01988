"""The real keeper, with the stand-in servers of keeper_scenarios.py."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from herdr.host.paths import at_socket_path, session_paths
from herdr.keeper.launch import is_listening
from tests.integration.keeper_scenarios import SECRET


def keep(scenario):
    return subprocess.run(
        [sys.executable, "-m", "tests.integration.keeper_scenarios", "keep", scenario],
        cwd=Path(__file__).parents[2],
        env={**os.environ, "HERDR_LOG": "debug"},
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(
    "scenario", ["clean_start", "failed_spawns", "full_keeper", "restart", "stubborn"]
)
def test_keeper(scenario, home):
    result = keep(scenario)
    paths = session_paths()
    log = Path(paths.keeper_log).read_text()
    assert (home / "passed").exists(), log
    assert result.returncode == 0
    assert SECRET not in log
    assert "ERROR" not in log
    assert sorted(os.listdir(paths.directory)) == ["keeper.lock", "keeper.log"]


def test_a_first_server_that_fails_ends_the_start_with_its_reason():
    result = keep("cannot_start")
    assert (result.returncode, result.stderr) == (1, "herdr: the journal is damaged\n")


def test_another_programs_live_socket_aborts_the_start_and_stays():
    paths = session_paths()
    os.makedirs(paths.directory)
    with socket.socket(socket.AF_UNIX) as other:
        at_socket_path(paths.socket, other.bind)
        other.listen()
        result = keep("cannot_start")
        assert result.returncode == 1
        assert "already running" in result.stderr
        assert is_listening(paths.socket)


def test_a_file_at_the_sockets_path_is_not_deleted(home, monkeypatch):
    notes = home / "notes.txt"
    notes.write_text("mine")
    monkeypatch.setenv("HERDR_SOCKET_PATH", str(notes))
    assert "is not a socket" in keep("cannot_start").stderr
    assert notes.read_text() == "mine"
