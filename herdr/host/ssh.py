"""The system's OpenSSH, with one shared connection to each host."""

import hashlib
import os
import stat
import subprocess
import tempfile

from herdr.host.files import make_private_directory, write_atomically
from herdr.host.paths import state_dir
from herdr.host.quoting import quote_words

# ssh's exit status when it, and not the remote command, has failed.
SSH_FAILED = 255
_IDLE_CONNECTION_SECONDS = 600
_SYSTEM_CONFIG = "/etc/ssh/ssh_config"
# ssh keeps the first value that it reads, so these apply only where the user has set none.
_DEFAULTS = """\
Host *
  ServerAliveInterval 15
  ServerAliveCountMax 4
  ConnectTimeout 10
"""


def check_target(target: str) -> None:
    """Raises ValueError for what ssh would take for an option, or could not be a host."""
    if not target or target.startswith("-") or " " in target or not target.isprintable():
        raise ValueError(f"{target!r} is not an SSH target such as user@host")


class Ssh:
    """`managed` adds keep-alives and connection sharing to the user's own configuration."""

    def __init__(self, target: str, managed: bool) -> None:
        check_target(target)
        self.target = target
        self._managed = managed
        self._options: list[str] = []
        if managed:
            config = _managed_config()
            name = hashlib.sha256(os.fsencode(f"{config}\0{target}")).hexdigest()[:16]
            self._options = [
                *("-F", config, "-S", os.path.join(_socket_directory(), name)),
                *("-o", "ControlMaster=auto", "-o", f"ControlPersist={_IDLE_CONNECTION_SECONDS}"),
                *("-o", "RemoteCommand=none"),  # With one set for the host, ssh would refuse ours.
            ]

    def argv(self, words: list[str], may_prompt: bool = False) -> list[str]:
        """What to run here so that `words` run there."""
        batch = [] if may_prompt else ["-o", "BatchMode=yes"]
        return ["ssh", *self._options, *batch, "-T", self.target, quote_words(words)]

    def release(self) -> None:
        """Let the shared connection close once those who are using it have finished."""
        if self._managed:
            subprocess.run(
                ["ssh", *self._options, "-O", "stop", self.target],
                stdin=subprocess.DEVNULL,
                capture_output=True,
            )


def _managed_config() -> str:
    included = [os.path.expanduser("~/.ssh/config"), _SYSTEM_CONFIG]
    lines = [f'Include "{path}"\n' for path in included if os.path.exists(path)]
    content = os.fsencode("".join(lines) + _DEFAULTS)
    path = os.path.join(state_dir(), "ssh_config")
    try:
        with open(path, "rb") as file:
            current = file.read()
    except FileNotFoundError:
        current = b""
    if current != content:
        write_atomically(path, content)
    return path


def _socket_directory() -> str:
    """Private, and short enough for a socket's path with ssh's own 17-character suffix."""
    roots = [os.environ.get("XDG_RUNTIME_DIR", ""), tempfile.gettempdir(), "/tmp"]
    root = next(root for root in roots if len(root) <= 48 and os.path.isdir(root))
    path = os.path.join(root, f"herdr-ssh-{os.geteuid()}")
    make_private_directory(path)
    found = os.lstat(path)
    if found.st_uid != os.geteuid() or found.st_mode != stat.S_IFDIR | 0o700:
        raise PermissionError(f"{path} must be a directory that only you can use")
    return path
