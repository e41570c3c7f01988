"""A session on another machine, through the commands of `herdr.cli.commands.far_end`."""

import socket
import subprocess
import threading
from typing import Self

from herdr.cli.commands.far_end import BEGIN
from herdr.cli.machines import Machine
from herdr.client import Client, NotRunning
from herdr.client.conversation import open_envelope
from herdr.client.errors import HerdrError
from herdr.client.sync import Connection
from herdr.host.paths import config_file
from herdr.host.ssh import SSH_FAILED, Ssh
lazy from herdr.config import load_config

_GREETING_SECONDS = 20


def ssh_to(target: str) -> Ssh:
    return Ssh(target, load_config(config_file()).config.remote.manage_ssh_config)


class RemoteHost:
    def __init__(self, ssh: Ssh, binary: str, session: str) -> None:
        self.ssh = ssh
        self._herdr = [binary, "--session", session]

    @classmethod
    def of(cls, machine: Machine) -> Self:
        return cls(ssh_to(machine.target), machine.binary, machine.session)

    def argv(self, *words: str, may_prompt: bool = False) -> list[str]:
        return self.ssh.argv([*self._herdr, *words], may_prompt)

    def connect(self, to: str) -> socket.socket:
        """A stream to the session's `api` or `view` socket. Raises NotRunning."""
        ours, theirs = socket.socketpair()
        with theirs:
            ssh = subprocess.Popen(
                self.argv("remote-client-bridge", to),
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=subprocess.PIPE,
                errors="replace",
                start_new_session=True,  # No terminal to write over, or to take ctrl+c from.
            )
        try:
            ours.settimeout(_GREETING_SECONDS)
            # Unbuffered: what follows the greeting is the caller's.
            with ours.makefile("rb", buffering=0) as incoming:
                greeting = next((line for line in incoming if BEGIN in line), None)
            ours.settimeout(None)
        except OSError:
            ssh.terminate()
            greeting = None
        try:
            if greeting is None:
                complaint = ssh.communicate()[1]
                raise self.unreachable(ssh.returncode, complaint)
            threading.Thread(target=ssh.communicate, daemon=True).start()
            open_envelope(greeting.partition(BEGIN)[2])
        except HerdrError as error:
            ours.close()
            raise NotRunning(error.code, error.message) from None
        return ours

    def check_server(self) -> None:
        """Any command there has a hung server replaced."""
        argv = self.argv("status", "server")
        subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, start_new_session=True)

    def unreachable(self, status: int, complaint: str) -> NotRunning:
        """Why herdr never greeted us, from how ssh ended."""
        reason = " ".join(complaint.split()) or "no answer"
        if 0 <= status < SSH_FAILED:
            reason = f"herdr did not start there ({reason}); try `herdr machine reconnect`"
        return NotRunning("machine_unreachable", f"{self.ssh.target}: {reason}")


class RemoteClient(Client):
    def __init__(self, host: RemoteHost) -> None:
        super().__init__()
        self._host = host

    def open(self, request: bytes) -> Connection:
        return Connection(self._host.connect("api"), request)
