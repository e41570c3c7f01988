"""What a client may do about a session's processes: start them, have them checked, stop them."""

import os
import selectors
import socket
import subprocess
import sys
import time
from typing import NamedTuple

from herdr.host.paths import SessionPaths, at_socket_path
from herdr.keeper.wire import Channel

STARTUP_CWD_VARIABLE = "HERDR_STARTUP_CWD"
_ANSWER_PATIENCE = 15.0


class StartFailed(Exception):
    """The session did not start. The message says why."""


class Health(NamedTuple):
    """`state` is alive, restarted, starting, stopping, failing (see `detail`) or absent."""

    state: str
    detail: str = ""
    # Why the latest handoff's server failed after it had taken over.
    failed_handoff: str = ""


def is_listening(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            at_socket_path(path, probe.connect)
        except BlockingIOError:
            return True  # Its backlog is full.
        except OSError:
            return False
    return True


def ensure_running(paths: SessionPaths, startup_cwd: str | None = None) -> None:
    """Start the session in the background unless it runs, and wait until it serves."""
    # A server that has just lost its keeper still listens for a moment; a new keeper waits it out.
    if is_listening(paths.keeper_socket) and is_listening(paths.socket):
        return
    env = dict(os.environ)
    if startup_cwd:
        env[STARTUP_CWD_VARIABLE] = startup_cwd
    where = [paths.name or "", paths.directory, paths.socket, paths.client_socket]
    # The keeper forks, and closes its stderr once the server is ready or has failed.
    keeper = subprocess.run(
        [sys.executable, "-P", "-m", "herdr.keeper", *where],
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        errors="replace",
        start_new_session=True,
    )
    while keeper.stderr and check_server(paths).state == "starting":
        time.sleep(0.02)  # Another start won the race.
    if not is_listening(paths.socket):
        reason = keeper.stderr.strip().removeprefix("herdr: ")
        raise StartFailed(reason or f"the session ended as it started; see {paths.keeper_log}")


def check_server(paths: SessionPaths) -> Health:
    """Have the keeper ping the server, and replace it if it is hung. Safe to ask at any time."""
    return _ask(paths, "check")


def why_failing(paths: SessionPaths) -> str:
    """Check the server. Empty unless it keeps failing."""
    health = check_server(paths)
    return f"the server keeps failing: {health.detail}" if health.state == "failing" else ""


def stop_session(paths: SessionPaths) -> Health:
    """Have the keeper stop the session, which works when no server answers."""
    return _ask(paths, "stop")


def _ask(paths: SessionPaths, op: str) -> Health:
    with socket.socket(socket.AF_UNIX) as sock:
        sock.settimeout(_ANSWER_PATIENCE)
        try:
            at_socket_path(paths.keeper_socket, sock.connect)
        except OSError:
            return Health("absent")
        channel = Channel(sock)
        channel.send(op)
        with selectors.DefaultSelector() as selector:
            selector.register(sock, selectors.EVENT_READ)
            while not channel.ended and selector.select(_ANSWER_PATIENCE):
                for answer in channel.receive():
                    return Health(*(answer.get(name, "") for name in Health._fields))
    return Health("absent")
