"""`--machine`: the command runs on that machine, and its output and status come back."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from typing import IO, TYPE_CHECKING, cast

from herdr.cli import machines
from herdr.cli.commands.far_end import BEGIN, END, pack_words
from herdr.cli.errors import Usage
from herdr.cli.remote_host import RemoteHost
from herdr.client import ConnectionLost
from herdr.client.conversation import READ_SIZE

if TYPE_CHECKING:
    from io import BufferedReader

    from herdr.cli.table import Command

# Linux allows 128 KiB in one argument, and the remote shell gets the whole command as one.
_LONGEST_COMMAND = 120_000


def forward(command: Command, machine: str, words: list[str]) -> int:
    if command.get("with_machine") == "refused":
        raise Usage(f"--machine does not go with `herdr {command['path']}`")
    packed = pack_words(words)
    if len(packed) > _LONGEST_COMMAND:
        raise Usage(f"--machine takes at most {_LONGEST_COMMAND * 3 // 4} bytes of arguments")
    host = RemoteHost.of(machines.find_enabled(machine))
    # ssh reads its stdin to the end, which would drain a `while read` loop around this command.
    stdin = None if command.get("with_machine") == "reads_stdin" else subprocess.DEVNULL
    with tempfile.TemporaryFile() as errors:
        status = _relay(host.argv("__run", packed), stdin, errors)
        errors.seek(0)
        from_ssh, began, rest = errors.read().partition(BEGIN)
    if not began:
        raise host.unreachable(status, from_ssh.decode(errors="replace"))
    complaint, ended, _ = rest.partition(b"\n")[2].rpartition(END)
    if not ended:
        raise ConnectionLost(
            "outcome_unknown",
            f"the connection to {host.ssh.target} ended first; the command may have taken effect",
        )
    sys.stderr.buffer.write(complaint)
    return status


def _relay(argv: list[str], stdin: int | None, errors: IO[bytes]) -> int:
    with subprocess.Popen(argv, stdin=stdin, stdout=subprocess.PIPE, stderr=errors) as ssh:
        output = cast("BufferedReader", ssh.stdout)
        try:
            any(BEGIN in line for line in output)
            while data := output.read1(READ_SIZE):
                sys.stdout.buffer.write(data)
                sys.stdout.flush()
        except BaseException:
            ssh.terminate()
            raise
    return ssh.returncode
