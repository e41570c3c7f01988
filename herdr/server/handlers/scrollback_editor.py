"""Opening a pane's history in the user's editor."""

import contextlib
import os
import tempfile

import trio

from herdr.model import Refused
from herdr.protocol.methods import interface as api
from herdr.protocol.registry import Ok
from herdr.server.agent_waits import Watch
from herdr.server.call import Call, handles
from herdr.server.handlers.temporary import overlay
from herdr.server.new_panes import plan_pane

# $EDITOR may hold arguments. The shell removes the file too, as this server may not live to.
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
            argv = ("/bin/sh", "-c", EDIT_SCRIPT, "sh", path)
            editor = plan_pane(call.runtime, None, {}, pane, label="scrollback", argv=argv)
            await call.change(overlay(pane, editor))
        except (OSError, Refused) as error:
            raise Refused("scrollback_editor_failed", str(error)) from None
        undo.pop_all()
    call.runtime.nursery.start_soon(_remove_after, Watch(call.runtime.store), editor.terminal, path)
    return Ok()


async def _remove_after(watch: Watch, terminal: str, path: str) -> None:
    """A pane that is closed may be killed before its shell has cleaned up."""
    with contextlib.suppress(Refused, OSError):
        await watch.until(lambda state: terminal not in state.pane_of_terminal)
        os.unlink(path)
