"""Starting, listing, stopping and deleting sessions."""

import fcntl
import shutil
import sys
import time
from typing import Annotated

from herdr.cli.call import Call, print_json
from herdr.cli.errors import Failure
from herdr.client import Client, ConnectionLost, HerdrError, NotRunning, jsonlines
from herdr.client.conversation import Request
from herdr.client.jsonlines import Json
from herdr.host.paths import DEFAULT_SESSION, SessionPaths, session_names, session_paths
from herdr.keeper.launch import is_listening, stop_session
from herdr.protocol.command_line import command
lazy from herdr.keeper.main import run_keeper

AsJson = Annotated[bool, "Print JSON"]
SessionName = Annotated[str, "The session's name, or `default`"]
_STOP_SECONDS = 15


@command("server", with_machine="refused")
def serve(call: Call) -> int:
    """Run the session in the foreground, with no UI. Exits 1 if it is running already."""
    paths = call.paths
    if not is_listening(paths.socket):
        print(
            "herdr server: use any herdr command from another terminal, or `herdr` to attach",
            f"api socket: {paths.socket}",
            f"client socket: {paths.client_socket}",
            f"logs: {paths.log}",
            sep="\n",
            file=sys.stderr,
        )
    return run_keeper(paths)


@command("server stop")
def stop_server(call: Call) -> None:
    """Stop the session and end its panes. The next start brings its layout back."""
    stop(call.paths)


@command("session list")
def list_sessions(call: Call, json: AsJson = False) -> None:
    """List the sessions, running or stopped."""
    sessions = [_describe(session_paths(name)) for name in session_names()]
    if json:
        print_json({"sessions": sessions})
        return
    row = "{:<20} {:<8} {:<48} {}".format
    print(row("name", "status", "directory", "socket"))
    for each in sessions:
        status = "running" if each["running"] else "stopped"
        print(row(each["name"], status, each["session_dir"], each["socket_path"]))


@command("session stop", "session_name")
def stop_named(call: Call, session_name: SessionName, json: AsJson = False) -> None:
    """Stop a session and end its panes."""
    try:
        paths = session_paths(session_name)
    except ValueError as error:
        raise _coded("invalid_session_name", error) from None
    try:
        stop(paths)
    except (Failure, OSError) as error:
        raise _coded("session_stop_failed", error) from None
    _report("stopped", paths, json)


@command("session delete", "session_name")
def delete(
    call: Call,
    session_name: Annotated[str, "Any session but the default one"],
    json: AsJson = False,
) -> None:
    """Delete a stopped session: its journal, its logs and its saved history."""
    try:
        paths = session_paths(session_name)
        if paths.name is None:
            raise ValueError("the default session cannot be deleted")
        if is_listening(paths.socket):
            raise ValueError(f"session {session_name} is running; stop it before deleting it")
        # The list has the exact case, which a path on macOS does not check.
        if session_name in session_names():
            shutil.rmtree(paths.directory)
    except (ValueError, OSError) as error:
        raise _coded("session_delete_failed", error) from None
    _report("deleted", paths, json)


def stop(paths: SessionPaths) -> None:
    """Stop a session and wait until it has gone. Raises Failure."""
    deadline = time.monotonic() + _STOP_SECONDS

    def check_deadline() -> None:
        if time.monotonic() > deadline:
            raise Failure(f"the server at {paths.socket} did not stop within {_STOP_SECONDS} s")

    def ask_keeper() -> None:
        check_deadline()
        stop_session(paths)

    try:
        Client(paths).exchange(Request("server.stop", {}, "cli:session:stop", False), ask_keeper)
    except ConnectionLost:
        ask_keeper()
    except NotRunning:
        raise Failure(f"server is not running or cannot be reached at {paths.socket}") from None
    except HerdrError as error:
        raise Failure(error.message) from None
    while is_listening(paths.socket) or is_listening(paths.client_socket) or _is_locked(paths):
        check_deadline()
        time.sleep(0.01)


def _is_locked(paths: SessionPaths) -> bool:
    """The keeper holds its lock until the last pane's processes have ended."""
    try:
        with open(paths.lock, "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _describe(paths: SessionPaths) -> Json:
    return {
        "name": paths.name or DEFAULT_SESSION,
        "default": paths.name is None,
        "running": is_listening(paths.socket),
        "socket_path": paths.socket,
        "session_dir": paths.directory,
    }


def _report(done: str, paths: SessionPaths, json: bool) -> None:
    if json:
        print_json({done: True, "session": _describe(paths)})
    else:
        print(done, "session", paths.name or DEFAULT_SESSION)


def _coded(code: str, error: Exception) -> Failure:
    """These errors have no request, so their envelope has no id."""
    return Failure(jsonlines.dumps({"error": {"code": code, "message": str(error)}}))
