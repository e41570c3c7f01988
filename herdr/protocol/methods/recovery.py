"""Replacing the server, and giving a pane its shell back."""

from typing import Annotated

from herdr.protocol.command_line import command
from herdr.protocol.fields import about
from herdr.protocol.registry import Ok, Params, method


@method("server.live_handoff", "act")
class ServerLiveHandoff(Params[Ok], frozen=True):
    """Replace the server with newly installed code. Panes and clients carry on."""

    import_exe: Annotated[
        str | None, about("The `herdr` executable to run from now on; by default, the same one")
    ] = None
    expected_protocol: Annotated[int | None, about("Refuse a server with another protocol")] = None
    expected_version: Annotated[str | None, about("Refuse a server with another version")] = None


@command("pane restore", "pane_id", output="silent")
@method("pane.restore", "act")
class PaneRestore(Params[Ok], frozen=True):
    """Start a shell in a pane that could not be restored."""

    pane_id: Annotated[str, about("A pane that has a `restore_error`")]
    cwd: Annotated[
        str | None, about("Where; by default, its directory or the nearest one above that exists")
    ] = None
