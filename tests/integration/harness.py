"""A real session, driven from outside as its users drive it."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil

from herdr.host.paths import at_socket_path
from tests.integration.schemas import checked

HERDR = os.environ.get("INSTALLED_HERDR") or str(Path(sys.executable).with_name("herdr"))
PATIENCE = 120


def wait_until(condition, what=""):
    """The first true value of `condition`."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < PATIENCE, f"gave up waiting {what() if callable(what) else what}"
        # Ever less often, or on a busy machine the looking would starve what it waits for.
        time.sleep(min(0.01 + waited / 5, 0.2))
    return value


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class ApiError(Exception):
    def __init__(self, error):
        super().__init__(f"{error['code']}: {error['message']}")
        self.code = error["code"]


class Connection:
    """One connection to the JSON socket. Every line read is checked against the schema."""

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        try:
            at_socket_path(str(path), self.socket.connect)
        except OSError:
            self.socket.close()
            raise
        self.socket.settimeout(PATIENCE)
        self.file = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.file.close()
        self.socket.close()

    def send(self, method, params, **envelope):
        request = {"id": "test", "method": method, "params": params, **envelope}
        self.socket.sendall(json.dumps(request).encode() + b"\n")
        return self

    def read(self):
        line = self.file.readline()
        if not line:
            raise ConnectionResetError("the server closed the connection")
        return checked(json.loads(line))

    def result(self):
        reply = self.read()
        if "error" in reply:
            raise ApiError(reply["error"])
        return reply["result"]

    def read_until(self, condition):
        lines = [self.read()]
        while not condition(lines[-1]):
            lines.append(self.read())
        return lines


class Session:
    """`herdr server` under its own HOME. Panes run a plain `sh` whose prompt is `$ `."""

    def __init__(self, home, **env):
        self.home = Path(home)
        self.directory = self.home / ".config/herdr"
        self.socket = self.directory / "herdr.sock"
        self.env = {
            "PATH": f"{Path(HERDR).parent}:{os.environ['PATH']}",
            "HOME": str(home),
            "SHELL": "/bin/sh",
            "PS1": "$ ",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            **env,
        }
        self.keeper = None
        self.expects_tracebacks = False

    def configure(self, text):
        self.directory.mkdir(parents=True, exist_ok=True)
        (self.directory / "config.toml").write_text(text)
        return self

    # Its processes

    def start(self, *wrapper):
        self.keeper = subprocess.Popen(
            [*wrapper, HERDR, "server"], env=self.env, cwd=self.home, stdin=subprocess.DEVNULL
        )
        wait_until(self._answers, "for the server")
        return self

    def _answers(self):
        assert self.keeper.poll() is None, f"the keeper has exited\n{self.log}"
        with contextlib.suppress(OSError):
            return self.server_pid

    @property
    def server_pid(self):
        return self.call("ping")["pid"]

    def kill_server(self):
        """`kill -9` the server, and wait for the next one."""
        pid = self.server_pid
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda: self._answers() not in (None, pid), "for a new server")

    def kill_all(self):
        """`kill -9` the keeper and the server together."""
        server = self.server_pid
        os.kill(server, signal.SIGSTOP)
        self.keeper.kill()
        os.kill(server, signal.SIGKILL)
        self.keeper.wait()
        wait_until(lambda: has_ended(server))

    def stop(self):
        if self.keeper is not None:
            self.keeper.terminate()
            self.keeper.wait(PATIENCE)

    @property
    def log(self):
        return "".join(path.read_text() for path in self.directory.glob("*.log"))

    def close(self):
        self.stop()
        assert self.expects_tracebacks or "Traceback" not in self.log, self.log

    # Its interfaces

    def connect(self):
        return Connection(self.socket)

    def call(self, method, /, idempotency_key=None, **params):
        """The result. Raises ApiError."""
        envelope = {"idempotency_key": idempotency_key} if idempotency_key else {}
        with self.connect() as connection:
            return connection.send(method, params, **envelope).result()

    def refusal(self, method, /, **params):
        """The code of the error that a request must get."""
        try:
            result = self.call(method, **params)
        except ApiError as error:
            return error.code
        raise AssertionError(f"{method} succeeded with {result}")

    def subscribe(self, *entries, **params):
        """An open connection, whose `ack` has been read. An entry is a type or a whole object."""
        wanted = [{"type": entry} if isinstance(entry, str) else entry for entry in entries]
        connection = self.connect().send("events.subscribe", {"subscriptions": wanted, **params})
        connection.ack = connection.result()
        return connection

    def cli(self, *arguments, status=0, env=None, **options):
        """The finished process, with its output as text. `status=None` accepts any."""
        done = subprocess.run(
            [HERDR, *map(str, arguments)],
            env=self.env | (env or {}),
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            **{"cwd": self.home, **options},
        )
        assert status in (None, done.returncode), f"{done.returncode}: {done.stdout}{done.stderr}"
        return done

    def cli_result(self, *arguments, **options):
        return checked(json.loads(self.cli(*arguments, **options).stdout))["result"]

    # Common steps

    def snapshot(self):
        return self.call("session.snapshot")["snapshot"]

    def new_pane(self, **params):
        """The id of the only pane of a new workspace."""
        return self.call("workspace.create", **params)["root_pane"]["pane_id"]

    def split(self, pane, direction="right", **params):
        result = self.call("pane.split", target_pane_id=pane, direction=direction, **params)
        return result["pane"]["pane_id"]

    def pane(self, pane):
        return self.call("pane.get", pane_id=pane)["pane"]

    def shell_pid(self, pane):
        return self.call("pane.process_info", pane_id=pane)["process_info"]["shell_pid"]

    def run(self, pane, command):
        self.call("pane.send_input", pane_id=pane, text=command, keys=["enter"])

    def read(self, pane, source="recent_unwrapped", **params):
        return self.call("pane.read", pane_id=pane, source=source, **params)["read"]["text"]

    def wait_for(self, pane, pattern):
        """The first line that matches a regular expression."""
        match = {"type": "regex", "value": pattern}
        # Half, so that the server gives up before the socket does.
        params = {"pane_id": pane, "source": "recent", "match": match, "timeout_ms": PATIENCE * 500}
        try:
            return self.call("pane.wait_for_output", **params)["matched_line"]
        except ApiError as error:
            raise AssertionError(f"{error}, for {pattern!r} in:\n{self.read(pane)}") from None
