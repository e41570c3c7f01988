"""The commands that another machine's herdr runs here, through ssh."""

import _thread
import binascii
import os
import select
import sys
lazy from typing import Annotated, Literal

from herdr import PROTOCOL, __version__
from herdr.client import HerdrError, NotRunning, jsonlines
from herdr.client.conversation import READ_SIZE
from herdr.client.sync import connect
from herdr.protocol.command_line import command
lazy from herdr.cli import main
lazy from herdr.cli.call import Call
lazy from herdr.host import installation
lazy from herdr.host.paths import bin_path
lazy from herdr.protocol import stream

# A login shell may print anything first. What is ours starts after BEGIN.
BEGIN = b"\x1eherdr-begin "
END = b"\x1eherdr-end"


def _greet(fd: int, greeting: object) -> None:
    os.write(fd, BEGIN + jsonlines.encode(greeting))


def pack_words(words: list[str]) -> str:
    """Words in a form that no login shell can misread."""
    return binascii.b2a_base64(b"\0".join(map(os.fsencode, words)), newline=False).decode()


@command("__identify", hidden=True)
def identify(call: Call) -> None:
    """Say what this installation speaks, and what serves the session."""
    try:
        pong = call.ping()
    except NotRunning:
        pong = None
    installed = installation.this_copy()
    identity = {
        "binary": bin_path(),
        "version": __version__,
        "speaks": [PROTOCOL, stream.VERSION],
        "server": pong,
        "sent": installed and installation.sent_digest(installed),
    }
    _greet(1, identity)


@command("__run", "packed", hidden=True)
def run(
    call: Call,
    packed: Annotated[str, "The command's words, from `pack_words`"],
    when_told: Annotated[bool, "Greet, then run it only if a byte arrives on stdin"] = False,
) -> int:
    """Run a command, and mark where its output starts and that it has ended."""
    _greet(1, {})
    _greet(2, {})
    if when_told and not os.read(0, 1):
        return 1
    _thread.start_new_thread(_exit_on_hang_up, ())
    words = [os.fsdecode(word) for word in binascii.a2b_base64(packed).split(b"\0")]
    status = main.run([f"--session={call.options.session}", *words])
    sys.stderr.flush()
    os.write(2, END)
    return status


def _exit_on_hang_up() -> None:
    """With no terminal there is no SIGHUP, and a wait would outlive its caller."""
    watch = select.poll()
    watch.register(1, select.POLLHUP)
    watch.poll()
    os._exit(1)


@command("remote-client-bridge", "to", hidden=True)
def bridge(call: Call, to: Annotated[Literal["api", "view"], "Which socket"]) -> None:
    """Join stdin and stdout to one of the session's sockets, until either side ends."""
    path = call.paths.socket if to == "api" else call.paths.client_socket
    try:
        server = connect(path, call.paths.name)
    except HerdrError as error:
        _greet(1, {"error": error.body})
        return
    _greet(1, {"result": {}})

    def pass_input() -> None:
        # If the server hung up first, its last words are still on their way out.
        if copy(0, server.fileno()):
            os._exit(0)

    _thread.start_new_thread(pass_input, ())
    copy(server.fileno(), 1)


def copy(source: int, sink: int) -> bool:
    """True if the source ended, False if a connection broke."""
    try:
        while data := os.read(source, READ_SIZE):
            while data:
                data = data[os.write(sink, data) :]
    except ConnectionError:
        return False
    return True
