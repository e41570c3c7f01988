"""A scripted server on a unix socket, and the CLI run in this process against it."""

import json
import socket
import threading
from typing import NamedTuple

from herdr.cli.main import run
from herdr.host.paths import at_socket_path

ORIGINAL = {"type": "pong", "version": "0.9.3", "protocol": 22}
OURS = ORIGINAL | {"version": "0.9.0", "implementation": "python"}
HANG_UP = b""


class StandIn:
    """Answers pings with `pong`, and other requests from `script`, then with `ok`.

    An entry of the script is a reply without its id, or the very bytes to send.
    """

    def __init__(self, path):
        self.path = str(path)
        self.pong = ORIGINAL
        self.script = []
        self.received = []
        self._listener = socket.socket(socket.AF_UNIX)
        at_socket_path(self.path, self._listener.bind)
        self._listener.listen()
        self._closing = False
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    @property
    def requests(self):
        return [request for request in self.received if request["method"] != "ping"]

    def close(self):
        self._closing = True
        with socket.socket(socket.AF_UNIX) as waker:
            at_socket_path(self.path, waker.connect)
        self._thread.join()
        self._listener.close()

    def _serve(self):
        while not self._closing:
            connection, _ = self._listener.accept()
            with connection, connection.makefile("rb") as incoming:
                if line := incoming.readline():
                    connection.sendall(self._answer(json.loads(line)))

    def _answer(self, request):
        self.received.append(request)
        if request["method"] == "ping":
            reply = {"result": self.pong}
        else:
            reply = self.script.pop(0) if self.script else {"result": {"type": "ok"}}
        return reply if isinstance(reply, bytes) else lines({"id": request["id"], **reply})


def lines(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects).encode()


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def run_cli(capsys, *argv):
    return Outcome(run(list(argv)), *capsys.readouterr())
