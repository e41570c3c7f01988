"""`--remote`: the UI runs here, and its view stream runs through ssh."""

import trio

from herdr.cli import machines
from herdr.cli.errors import Usage
from herdr.cli.options import Options
from herdr.cli.remote_host import RemoteHost, ssh_to
from herdr.cli.remote_setup import prepare
from herdr.client import NotRunning
from herdr.host.paths import DEFAULT_SESSION
from herdr.views.link import Connect, Disconnected
lazy from herdr.views.tui.launch import Remote, run_ui


def attach_remote(target: str, options: Options) -> int:
    try:
        ssh = ssh_to(target)
    except ValueError as error:
        raise Usage(str(error)) from None
    session = options.session or DEFAULT_SESSION
    saved = next((machine for machine in machines.saved() if machine.target == target), None)
    try:
        host = RemoteHost(ssh, prepare(ssh, session, options.handoff), session)
        remote = Remote(saved.label if saved else target, options.keybindings != "server")
        return run_ui(view_stream(host), remote, host.check_server)
    finally:
        if saved is None:
            ssh.release()


def view_stream(host: RemoteHost) -> Connect:
    async def connect() -> trio.SocketStream:
        try:
            socket = await trio.to_thread.run_sync(host.connect, "view", abandon_on_cancel=True)
        except NotRunning as error:
            # The UI has the terminal, so ssh cannot ask for a password now.
            if error.code == "server_not_running" or "Permission denied" in error.message:
                raise Disconnected(error.message) from None
            raise OSError(error.message) from None
        return trio.SocketStream(trio.socket.from_stdlib_socket(socket))

    return connect
