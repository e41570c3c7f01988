"""Getting a host ready: find herdr there or install it, and have the session running."""

import os
import subprocess
from pathlib import Path

from herdr import PROTOCOL
from herdr.cli import own_wheel
from herdr.cli.commands.far_end import BEGIN
from herdr.cli.commands.launch import refuse_original
from herdr.cli.errors import Failure
from herdr.cli.prompting import confirm
from herdr.cli.remote_host import RemoteHost
from herdr.client import jsonlines
from herdr.client.jsonlines import Json
from herdr.host.ssh import SSH_FAILED, Ssh
from herdr.protocol import stream

# A command that ssh runs gets a shorter PATH than a login does.
_IDENTIFY = (
    'for herdr in "$(command -v herdr)" "$HOME/.local/bin/herdr" '
    '"$HOME/.local/share/herdr/venv/bin/herdr" "$HOME/.local/share/herdr/bin/herdr" '
    "/opt/homebrew/bin/herdr /usr/local/bin/herdr "
    '/home/linuxbrew/.linuxbrew/bin/herdr "$HOME/.local/share/mise/shims/herdr" '
    '"$HOME/.nix-profile/bin/herdr" /run/current-system/sw/bin/herdr; '
    'do test -x "$herdr" && "$herdr" --session "$1" __identify 2>/dev/null; done; true'
)
# Each reads its file from stdin, and leaves the program's path in $herdr.
_INSTALL_WHEEL = (
    'venv="$HOME/.local/share/herdr/venv"; '
    'new_enough() { "$1" -c "import sys; sys.exit(sys.version_info < (3, 15))" 2>/dev/null; }; '
    'for python in python3 python3.15 ""; do new_enough "$python" && break; done; '
    'test -n "$python" || { echo "herdr needs Python 3.15 or later" >&2; exit 1; }; '
    # venv would keep the links to an older Python.
    'new_enough "$venv/bin/python" || rm -f "$venv"/bin/python*; '
    '"$python" -m venv "$venv"; cat > "$venv/$1"; '
    '"$venv/bin/python" -m pip install --quiet --force-reinstall "$venv/$1"; rm "$venv/$1"; '
    'herdr="$venv/bin/herdr"'
)
_INSTALL_PROGRAM = (
    'herdr="$HOME/.local/share/herdr/bin/herdr"; mkdir -p "${herdr%/*}"; '
    'cat > "$herdr.new"; chmod 755 "$herdr.new"; mv -f "$herdr.new" "$herdr"'
)
_LINK = (
    'mkdir -p "$HOME/.local/bin"; '
    'test -e "$HOME/.local/bin/herdr" || ln -sf "$herdr" "$HOME/.local/bin/herdr"'
)


def prepare(ssh: Ssh, session: str, handoff: bool = False) -> str:
    """Returns the path of a herdr that fits. ssh may ask for a password, and we for consent."""
    found = _find(ssh, session) or _offer_install(ssh, session)
    if handoff and found.get("sent") not in (None, own_wheel.digest()):
        question = f"The herdr that was sent to {ssh.target} differs from this one. Send this one?"
        if confirm(question):
            found = _install(ssh, session, own_wheel.NAME, own_wheel.build())
    host = RemoteHost(ssh, found["binary"], session)
    if pong := found["server"]:
        refuse_original(pong, f"session {session} on {ssh.target}")
        if handoff:
            _run(host.argv("server", "live-handoff", may_prompt=True), "the handoff failed")
        elif pong["protocol"] != PROTOCOL:
            problem = (
                f"The server on {ssh.target} speaks protocol {pong['protocol']}, not {PROTOCOL}."
            )
            if not confirm(f"{problem} Stop it, and end its panes?"):
                raise Failure(f"{problem} `herdr --remote TARGET --handoff` keeps its panes.")
            _run(host.argv("server", "stop", may_prompt=True), "the server did not stop")
        else:
            return str(found["binary"])
    _run(host.argv("server", "start", may_prompt=True), "the session did not start")
    return str(found["binary"])


def _find(ssh: Ssh, session: str) -> Json | None:
    output = _run(ssh.argv(["sh", "-c", _IDENTIFY, "sh", session], may_prompt=True), "sh failed")
    answers = [jsonlines.decode(part.partition(b"\n")[0]) for part in output.split(BEGIN)[1:]]
    return next((each for each in answers if each["speaks"] == [PROTOCOL, stream.VERSION]), None)


def _offer_install(ssh: Ssh, session: str) -> Json:
    problem = f"{ssh.target} has no herdr that works with this one."
    chosen = os.environ.get("HERDR_REMOTE_BINARY")
    given = _read_chosen(chosen) if chosen else None
    if not confirm(f"{problem} Install {chosen or 'this version'} there, under ~/.local?"):
        raise Failure(f"{problem} Install it there, or run this from a terminal to be offered it.")
    return _install(ssh, session, *(given or (own_wheel.NAME, own_wheel.build())))


def _install(ssh: Ssh, session: str, name: str, content: bytes) -> Json:
    print(f"Installing {name} on {ssh.target}.", flush=True)
    install = _INSTALL_WHEEL if name.endswith(".whl") else _INSTALL_PROGRAM
    argv = ssh.argv(["sh", "-c", f"set -e; {install}; {_LINK}", "sh", name], may_prompt=True)
    _run(argv, "the installation failed", content)
    if found := _find(ssh, session):
        return found
    raise Failure(f"{name} was installed on {ssh.target}, but is no herdr that works there")


def _read_chosen(written: str) -> tuple[str, bytes]:
    path = Path(os.path.expanduser(written))
    try:
        return path.name, path.read_bytes()
    except OSError as error:
        raise Failure(f"herdr: HERDR_REMOTE_BINARY: cannot read {path}: {error.strerror}") from None


def _run(argv: list[str], failure: str, stdin: bytes = b"") -> bytes:
    """The command's output. What it and ssh have to say about a failure is on our stderr."""
    done = subprocess.run(argv, input=stdin, stdout=subprocess.PIPE)
    if done.returncode:
        reason = "ssh could not connect" if done.returncode == SSH_FAILED else failure
        raise Failure(f"herdr: {reason}")
    return done.stdout
