"""`--machine`: the command runs on that machine, and its output and status come back."""

import contextlib
import os
import subprocess
import sys
import tempfile
from threading import Thread
from typing import NamedTuple, cast
lazy from io import BufferedReader

from herdr.cli import machines
from herdr.cli.commands.far_end import BEGIN, END, copy, pack_words
from herdr.cli.errors import Usage
from herdr.cli.remote_host import RemoteHost
from herdr.client import ConnectionLost
from herdr.client.conversation import READ_SIZE
from herdr.host.ssh import SSH_FAILED
lazy from herdr.cli.table.shapes import Command

# Linux allows 128 KiB in one argument, and the remote shell gets the whole command as one.
_LONGEST_COMMAND = 120_000
# The far end waits for this, so a link that drops before its greeting arrives has run nothing.
_GO_AHEAD = b"\n"
_BAD_USAGE = 2


class _Outcome(NamedTuple):
    greeted: bool
    status: int
    errors: bytes


def forward(command: Command, machine: str, words: list[str]) -> int:
    if command.get("with_machine") == "refused":
        raise Usage(f"--machine does not go with `herdr {command['path']}`")
    packed = pack_words(words)
    if len(packed) > _LONGEST_COMMAND:
        raise Usage(f"--machine takes at most {_LONGEST_COMMAND * 3 // 4} bytes of arguments")
    host = RemoteHost.of(machines.find_enabled(machine))
    reads_stdin = command.get("with_machine") == "reads_stdin"
    outcome = _relay(host.argv("__run", packed, "--when-told"), reads_stdin, _GO_AHEAD)
    may_have_run = outcome.greeted
    if not outcome.greeted and outcome.status == _BAD_USAGE:
        # An older herdr, which waits for no go-ahead.
        outcome = _relay(host.argv("__run", packed), reads_stdin, b"")
        may_have_run = outcome.greeted or outcome.status == SSH_FAILED
    if not may_have_run:
        raise host.unreachable(outcome.status, outcome.errors.decode(errors="replace"))
    complaint, ended, _ = outcome.errors.partition(BEGIN)[2].partition(b"\n")[2].rpartition(END)
    if not ended:
        raise ConnectionLost(
            "outcome_unknown",
            f"the connection to {host.ssh.target} ended first; the command may have taken effect",
        )
    sys.stderr.buffer.write(complaint)
    return outcome.status


def _relay(argv: list[str], reads_stdin: bool, go_ahead: bytes) -> _Outcome:
    """Run ssh. Once herdr has greeted us, send `go_ahead` and pass its output on."""
    theirs, ours = os.pipe()
    with (
        tempfile.TemporaryFile() as errors,
        subprocess.Popen(argv, stdin=theirs, stdout=subprocess.PIPE, stderr=errors) as ssh,
    ):
        os.close(theirs)
        output = cast("BufferedReader", ssh.stdout)
        try:
            if greeted := any(BEGIN in line for line in output):
                Thread(target=_feed, args=[ours, go_ahead, reads_stdin], daemon=True).start()
            else:
                os.close(ours)
            while data := output.read1(READ_SIZE):
                sys.stdout.buffer.write(data)
                sys.stdout.flush()
        except BaseException:
            ssh.terminate()
            raise
        status = ssh.wait()
        errors.seek(0)
        return _Outcome(greeted, status, errors.read())


def _feed(pipe: int, go_ahead: bytes, reads_stdin: bool) -> None:
    with contextlib.suppress(OSError):
        os.write(pipe, go_ahead)
        # Reading it for any command would drain a `while read` loop around this one.
        if reads_stdin:
            copy(0, pipe)
    os.close(pipe)
