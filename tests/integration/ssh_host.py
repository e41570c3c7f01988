"""A host to ssh to: a real sshd behind a loopback port, on a link that a test can disturb."""

import contextlib
import getpass
import os
import queue
import socket
import subprocess
import threading
import time
from pathlib import Path

from tests.integration.harness import Session
from tests.programs import need


class SshHost:
    """`session` is the one that herdr finds there. `alias` goes in the client's ssh config."""

    def __init__(self, home, alias, client_home, **env):
        self.session = Session(home, **env)
        self.alias = alias
        self.logins = 0
        self.bytes_sent = 0
        self.last_traffic = time.monotonic()
        self.accepts = True
        # Cleared, what the host sends piles up on the way, as on a very slow link.
        self.flowing = threading.Event()
        self.flowing.set()
        self._sshd = need("sshd")
        self._links = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._config = self._configure(Path(home), Path(client_home) / ".ssh")
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        while self._links:
            sshd, *ends = self._links.pop()
            for end in ends:
                with contextlib.suppress(OSError):
                    end.shutdown(socket.SHUT_RDWR)
                end.close()
            sshd.wait()

    def close(self):
        self.accepts = False
        self.flowing.set()
        with contextlib.suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
        self.session.cli("server", "stop", status=None)
        self.cut()
        self.session.close()

    def _configure(self, home, client):
        client.mkdir(exist_ok=True)
        host_key, user_key = home / "host_key", client / self.alias
        for key in host_key, user_key:
            subprocess.run([need("ssh-keygen"), "-qt", "ed25519", "-N", "", "-f", key], check=True)
        if os.geteuid() == 0:
            os.makedirs("/run/sshd", exist_ok=True)  # sshd's own, which only its service creates
        variables = " ".join(f'"{name}={value}"' for name, value in self.session.env.items())
        (home / "sshd_config").write_text(
            f"HostKey {host_key}\nAuthorizedKeysFile {user_key}.pub\nSetEnv {variables}\n"
            "StrictModes no\nUsePAM no\nPermitUserRC no\nKexAlgorithms curve25519-sha256\n"
            "PasswordAuthentication no\nKbdInteractiveAuthentication no\n"
        )
        with (client / "known_hosts").open("a") as known:
            known.write(f"{self.alias} {Path(f'{host_key}.pub').read_text()}")
        with (client / "config").open("a") as config:
            config.write(
                f"Host {self.alias}\nHostName 127.0.0.1\nPort {self._listener.getsockname()[1]}\n"
                f"User {getpass.getuser()}\nHostKeyAlias {self.alias}\nIdentityFile {user_key}\n"
                f"UserKnownHostsFile {client / 'known_hosts'}\nIdentitiesOnly yes\n"
                "IdentityAgent none\nConnectTimeout 60\n"
            )
        return home / "sshd_config"

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if self.accepts:
                    self._serve(client)
                else:
                    client.close()

    def _serve(self, client):
        self.logins += 1
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server, theirs = socket.socketpair()
        with theirs:
            argv = [self._sshd, "-i", "-f", self._config, "-E", self._config.with_name("sshd.out")]
            sshd = subprocess.Popen(argv, stdin=theirs, stdout=theirs)
        self._links.append((sshd, client, server))
        on_the_way = queue.SimpleQueue()
        for carry in (
            (lambda: client.recv(65536), server.sendall, server),
            (lambda: self._count(server.recv(65536)), on_the_way.put, server),
            (lambda: self._when_flowing(on_the_way.get()), client.sendall, client),
        ):
            threading.Thread(target=self._carry, args=carry, daemon=True).start()

    def _count(self, data):
        self.bytes_sent += len(data)
        return data

    def _when_flowing(self, data):
        self.flowing.wait()
        return data

    def _carry(self, receive, send, end):
        with contextlib.suppress(OSError):
            while data := receive():
                self.last_traffic = time.monotonic()
                send(data)
            send(b"")
            end.shutdown(socket.SHUT_WR)
