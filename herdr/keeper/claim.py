"""Claiming a session: its lock, then its listening sockets."""

import contextlib
import fcntl
import os
import socket
import stat
import time

from herdr.host.files import make_private_directory, open_private
from herdr.host.paths import SessionPaths, at_socket_path
from herdr.keeper.launch import StartFailed, is_listening

_LOCK_PATIENCE = 15.0
# Clients queue here while no server accepts. The system caps this at its own maximum.
_BACKLOG = 4096


class AlreadyRunning(StartFailed):
    def __init__(self, path: str) -> None:
        super().__init__(f"a herdr server is already running at {path}")


class Listener:
    def __init__(self, path: str) -> None:
        self._path = path
        _remove_stale(path)
        self.socket = socket.socket(socket.AF_UNIX)
        # chmod after bind would leave a moment in which anyone may connect.
        mask = os.umask(0o177)
        try:
            at_socket_path(path, self.socket.bind)
        except OSError as error:
            raise StartFailed(f"cannot listen at {path}: {error.strerror or error}") from error
        finally:
            os.umask(mask)
        self.socket.listen(_BACKLOG)
        self._file = os.stat(path)

    def remove(self) -> None:
        self.socket.close()
        # If the directory was deleted, the path may belong to a newer session by now.
        if _is_at(self._path, self._file):
            with contextlib.suppress(OSError):
                os.unlink(self._path)


def _is_at(path: str, file: os.stat_result) -> bool:
    try:
        return os.path.samestat(os.stat(path), file)
    except OSError:
        return False


def _remove_stale(path: str) -> None:
    try:
        found = os.lstat(path)
    except FileNotFoundError:
        return
    if is_listening(path):
        raise AlreadyRunning(path)
    if stat.S_ISDIR(found.st_mode) or (stat.S_ISREG(found.st_mode) and found.st_size):
        raise StartFailed(f"{path} is in the way and is not a socket; move it or use --session")
    os.unlink(path)


class Claim:
    """Sole use of a session. Each server shares the lock, so the journal never has two writers."""

    def __init__(self, paths: SessionPaths, cleanup: contextlib.ExitStack) -> None:
        make_private_directory(paths.directory)
        if os.stat(paths.directory).st_uid != os.geteuid():
            raise StartFailed(f"{paths.directory} belongs to another user")
        self.lock_fd = open_private(paths.lock, os.O_RDWR | os.O_CREAT)
        cleanup.callback(os.close, self.lock_fd)
        self._take_lock(paths)
        # The API socket comes first: if another program has it, nothing of theirs is touched.
        self.api = self._listen(paths.socket, cleanup)
        self.client = self._listen(paths.client_socket, cleanup)
        self.control = self._listen(paths.keeper_socket, cleanup)
        self._files = {path: os.stat(path) for path in (paths.lock, paths.socket)}

    @property
    def erased(self) -> bool:
        """Whether the session's files were deleted. Its directory may be another session's now."""
        return not any(_is_at(path, file) for path, file in self._files.items())

    def _take_lock(self, paths: SessionPaths) -> None:
        """Wait for a holder that is starting or stopping to finish doing so."""
        deadline = time.monotonic() + _LOCK_PATIENCE
        while time.monotonic() < deadline:
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(self.lock_fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return
            if is_listening(paths.keeper_socket):
                raise AlreadyRunning(paths.socket)
            time.sleep(0.02)
        raise StartFailed(f"a process that does not answer holds the session's lock, {paths.lock}")

    @staticmethod
    def _listen(path: str, cleanup: contextlib.ExitStack) -> socket.socket:
        listener = Listener(path)
        cleanup.callback(listener.remove)
        return listener.socket
