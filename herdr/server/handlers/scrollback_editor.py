"""Opening a pane's history in the user's editor."""

import contextlib
import os
import tempfile

import trio

from herdr.model import Refused
from herdr.protocol.methods import interface as api
from herdr.protocol.methods.temporary import TerminalOpen
from herdr.protocol.registry import Ok
from herdr.server.call import Call, handles

# $EDITOR may hold arguments. The file goes however the editor ends.
EDIT_SCRIPT = """trap 'rm -f "$1"' EXIT; trap exit HUP TERM; eval "${EDITOR:-vi}" '"$1"'"""


@handles(api.PaneEditScrollback)
async def edit_scrollback(call: Call, params: api.PaneEditScrollback) -> Ok:
    pane, actor = call.running_pane(params.pane_id)
    if pane.id != call.runtime.store.newest.focused_pane:
        raise Refused("stale_pane_target", f"{pane.id} is not the focused pane")
    text = "\n".join(actor.screen.terminal.lines_since()).rstrip("\n") + "\n"
    with contextlib.ExitStack() as undo:
        try:
            handle, path = tempfile.mkstemp(prefix="herdr-scrollback-", suffix=".txt")
            undo.callback(os.unlink, path)
            async with await trio.open_file(handle, "wb") as file:
                await file.write(text.encode(errors="replace"))
            command = ["/bin/sh", "-c", EDIT_SCRIPT, "sh", path]
            await call.delegate(TerminalOpen(command, title="scrollback", pane_id=pane.id))
        except (OSError, Refused) as error:
            raise Refused("scrollback_editor_failed", str(error)) from None
        undo.pop_all()
    return Ok()
