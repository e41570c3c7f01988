"""Updating this installation. Nothing else in herdr looks for a new version."""

import os
import subprocess
import sys
from typing import Annotated, Literal

from herdr.cli.call import Call
from herdr.cli.commands.status import channel
from herdr.cli.errors import Failure
from herdr.config.editing import with_settings
from herdr.config.loading import ConfigError
from herdr.host import installation
from herdr.host.files import write_atomically
from herdr.host.paths import config_file, session_names, session_paths
from herdr.keeper.launch import is_listening
from herdr.protocol.command_line import command

Handoff = Annotated[bool, "Then move running sessions to the new version, keeping their panes"]


@command("update")
def update(call: Call, handoff: Handoff = False) -> None:
    """Reinstall herdr from where this copy came from, with the tool that installed it.

    From a git URL it takes the channel's newest commit, and never goes back to an older one.
    """
    _update(call, channel(), handoff, may_go_back=False)


@command("channel set", "name")
def set_channel(
    call: Call,
    name: Annotated[Literal["stable", "preview"], "The newest tag, or the default branch"],
    handoff: Handoff = False,
) -> None:
    """Save the update channel in config.toml, then install what is newest on it."""
    path = config_file()
    try:
        write_atomically(path, with_settings(path, {"update.channel": name}))
    except ConfigError as error:
        raise Failure(f"herdr: {error}") from None
    print(f"Update channel set to {name} in {path}.", flush=True)
    _update(call, name, handoff, may_go_back=True)


def _update(call: Call, chosen: str, handoff: bool, may_go_back: bool) -> None:
    try:
        changed = _install(chosen, may_go_back)
    except installation.CannotUpdate as error:
        raise Failure(f"herdr: update failed: {error}") from None
    sessions = [call.paths]
    if call.options.session is None:
        sessions += map(session_paths, session_names())
    running = {paths.socket for paths in sessions if is_listening(paths.keeper_socket)}
    if handoff:
        if failed := [socket for socket in sorted(running) if not _hand_off(socket)]:
            raise Failure(f"herdr: the old server still runs at {', '.join(failed)}")
    elif changed and running:
        print("Running sessions keep the old version until `herdr update --handoff`.")


def _install(chosen: str, may_go_back: bool) -> bool:
    source = installation.origin(installation.this_copy())
    if source.commit is None:
        print(f"Reinstalling from {source.url}; channels apply only to a git URL.", flush=True)
        installation.reinstall(source, None)
        return True
    release = installation.newest_release(source, chosen)
    name = f"{release.name} ({release.commit[:12]})"
    if release.commit == source.commit or (release.is_behind and not may_go_back):
        print(f"Already up to date: the newest on {chosen} is {name}.", flush=True)
        return False
    print(f"Updating from {source.commit[:12]} to {name}.", flush=True)
    installation.reinstall(source, release.commit)
    return True


def _hand_off(socket: str) -> bool:
    # In a new process: this one has the old code loaded, and the new code on disk.
    argv = [sys.executable, "-P", "-m", "herdr", "server", "live-handoff"]
    return subprocess.run(argv, env=os.environ | {"HERDR_SOCKET_PATH": socket}).returncode == 0
