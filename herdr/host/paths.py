"""Where configuration and sessions live. Every CLI call loads this, so it imports little."""

import os
import sys
lazy import sysconfig
lazy from collections.abc import Callable

DEFAULT_SESSION = "default"
SOCKET_NAME = "herdr.sock"
_NAME_CHARACTERS = frozenset("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-")
_LONGEST_NAME = 64
# sun_path holds 104 bytes on macOS and 108 on Linux, the closing NUL included.
_LONGEST_SOCKET_PATH = 103


class SessionPaths:
    """The files of one session. `name` is None for the default session and for a bare socket."""

    def __init__(self, name: str | None, directory: str, socket: str, client_socket: str) -> None:
        self.name = name
        self.directory = directory
        self.socket = socket
        self.client_socket = client_socket
        self.journal = self.file("journal")
        # The original Herdr may share the directory: none of these names is one of its own.
        self.lock = self.file("keeper.lock")
        self.keeper_socket = self.file("keeper.sock")
        self.keeper_log = self.file("keeper.log")
        self.log = self.file("server.log")
        self.pane_history = self.file("pane-history")

    def file(self, name: str) -> str:
        return os.path.join(self.directory, name)


def _under_root(variable: str, default: str) -> str:
    root = os.environ.get(variable) or os.path.expanduser(default)
    return os.path.abspath(os.path.join(root, "herdr"))


def config_dir() -> str:
    return _under_root("XDG_CONFIG_HOME", "~/.config")


def state_dir() -> str:
    return _under_root("XDG_STATE_HOME", "~/.local/state")


def agent_overrides_dir() -> str:
    return os.path.join(config_dir(), "agent-detection")


def agent_downloads_dir() -> str:
    return os.path.join(state_dir(), "agent-detection", "remote")


def config_file() -> str:
    chosen = os.environ.get("HERDR_CONFIG_PATH")
    return os.path.abspath(chosen) if chosen else os.path.join(config_dir(), "config.toml")


def _sessions_dir() -> str:
    return os.path.join(config_dir(), "sessions")


def _is_session_name(name: str) -> bool:
    return 0 < len(name) <= _LONGEST_NAME and set(name) <= _NAME_CHARACTERS and name not in ".."


def session_names() -> list[str]:
    """`default`, then every named session that has a directory, sorted."""
    try:
        names = [entry.name for entry in os.scandir(_sessions_dir()) if entry.is_dir()]
    except FileNotFoundError:
        names = []
    named = sorted(name for name in names if _is_session_name(name) and name != DEFAULT_SESSION)
    return [DEFAULT_SESSION, *named]


def session_paths(name: str | None = None) -> SessionPaths:
    """The session called `name`, else the one that the environment selects.

    Raises ValueError for a name that a session cannot have.
    """
    if name is not None:
        return _named(name)
    if socket := os.environ.get("HERDR_SOCKET_PATH"):
        return _around_socket(os.path.abspath(socket))
    paths = _named(os.environ.get("HERDR_SESSION") or DEFAULT_SESSION)
    if client_socket := os.environ.get("HERDR_CLIENT_SOCKET_PATH"):
        paths.client_socket = os.path.abspath(client_socket)
    return paths


def _named(name: str) -> SessionPaths:
    if not _is_session_name(name):
        raise ValueError(
            f"invalid session name {name!r}: use 1 to {_LONGEST_NAME} letters, digits, '.', '_' "
            "or '-', other than '.' and '..'"
        )
    directory = config_dir() if name == DEFAULT_SESSION else os.path.join(_sessions_dir(), name)
    return _around_socket(os.path.join(directory, SOCKET_NAME))


def _around_socket(socket: str) -> SessionPaths:
    directory, socket_name = os.path.split(socket)
    stem = os.path.splitext(socket)[0]
    name = None
    if socket_name == SOCKET_NAME and os.path.dirname(directory) == _sessions_dir():
        name = os.path.basename(directory)
    elif socket_name != SOCKET_NAME or (directory != config_dir() and _is_shared(directory)):
        # The directory may hold other sockets, or other people's files.
        directory = stem + "-session"
    return SessionPaths(name, directory, socket, stem + "-client.sock")


def _is_shared(directory: str) -> bool:
    """Whether the directory is like /tmp: sticky, because many users write in it."""
    try:
        return bool(os.stat(directory).st_mode & 0o1000)
    except OSError:
        return False


def bin_path() -> str:
    """The `herdr` executable of this installation."""
    beside_python = os.path.join(os.path.dirname(sys.executable), "herdr")
    if os.path.exists(beside_python):
        return beside_python
    # Outside a virtual environment, scripts go to the user's directory or the system's.
    user_scripts = sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user"))
    for_user = os.path.join(user_scripts, "herdr")
    if os.path.exists(for_user):
        return for_user
    return os.path.join(sysconfig.get_path("scripts"), "herdr")


def at_socket_path(path: str, act: Callable[[str], object]) -> None:
    """Call `act` (a socket's `connect` or `bind`) on `path`, however deep its directory is."""
    if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        act(path)
        return
    directory, name = os.path.split(path)
    has_proc = sys.platform == "linux"
    handle = os.open(directory if has_proc else os.curdir, os.O_RDONLY)
    try:
        if has_proc:
            act(f"/proc/self/fd/{handle}/{name}")
        else:
            os.chdir(directory)
            act(name)
    finally:
        if not has_proc:
            os.fchdir(handle)
        os.close(handle)
