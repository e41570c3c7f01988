"""What the interface needs done on this machine: the user's commands, editor and config."""

import contextlib
import os
import signal
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import trio
from wcwidth import strip_sequences

from herdr.actors.spawning import session_environment
from herdr.config.bindings import KeyCommand
from herdr.config.loading import ConfigError
from herdr.config.status import StatusEntry
from herdr.host.files import make_private_directory, write_atomically
from herdr.host.paths import config_file
from herdr.model import Pane, Refused
from herdr.model.lookup import active_pane, find_pane, find_tab, find_workspace
from herdr.protocol.methods import interface as api
from herdr.protocol.methods.plugins import PluginActionInvoke
from herdr.protocol.methods.scrollback import Point, Span
from herdr.protocol.methods.server import ServerReloadConfig
from herdr.protocol.methods.temporary import TerminalOpen
from herdr.protocol.plugin_shapes import PluginContext
from herdr.protocol.registry import Ok, Params
from herdr.server.call import HANDLERS, Call, handles
from herdr.server.new_panes import directory_of
from herdr.terminal import finding, selection

SHELL = "/bin/sh"
STATUS_TAIL_BYTES = 4096
MAX_STATUS_LENGTH = 200
# $EDITOR may hold arguments. The file goes however the editor ends.
EDIT_SCRIPT = """trap 'rm -f "$1"' EXIT; trap exit HUP TERM; eval "${EDITOR:-vi}" '"$1"'"""

Entry = TypeVar("Entry", KeyCommand, StatusEntry)


@dataclass
class _LastRun:
    running: trio.Lock = field(default_factory=trio.Lock)
    fresh_until: float = 0
    text: str = ""


_STATUS_RUNS: dict[str, _LastRun] = defaultdict(_LastRun)


async def _delegate(call: Call, params: Params[Any]) -> Any:
    return await HANDLERS[type(params)](call, params)


def _find_command(entries: Iterable[Entry], wanted: str) -> Entry:
    for entry in entries:
        if api.command_id(entry) == wanted:
            return entry
    raise Refused("command_not_found", "config.toml has no such command; was it reloaded?")


def _active(pane: Pane, cwd: str) -> dict[str, str]:
    return {
        "HERDR_ACTIVE_WORKSPACE_ID": pane.workspace,
        "HERDR_ACTIVE_TAB_ID": pane.tab,
        "HERDR_ACTIVE_PANE_ID": pane.id,
        "HERDR_ACTIVE_PANE_CWD": cwd,
    }


async def _start(call: Call, command: str, pane: Pane, stdout: int) -> trio.Process:
    cwd = directory_of(call.runtime, pane)
    try:
        return await trio.lowlevel.open_process(
            [SHELL, "-lc", command],
            cwd=cwd,
            env=session_environment(call.runtime, _active(pane, cwd)),
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise Refused("command_failed", f"cannot start {command[:80]}: {error}") from None


def _target(call: Call, params: api.CommandInvoke) -> Pane:
    if params.pane_id is None and params.tab_id is not None:
        return find_pane(call.state, find_tab(call.state, params.tab_id).focused)
    if params.pane_id is None and params.workspace_id is not None:
        return active_pane(call.state, find_workspace(call.state, params.workspace_id))
    return find_pane(call.state, params.pane_id)


@handles(api.CommandInvoke)
async def invoke(call: Call, params: api.CommandInvoke) -> Ok:
    entry = _find_command(call.runtime.config.keys.command, params.command_id)
    pane = _target(call, params)
    if entry.type == "shell":
        process = await _start(call, entry.command, pane, subprocess.DEVNULL)
        call.runtime.nursery.start_soon(process.wait)
        # A name that the shell cannot find fails at once, and the user should hear of that.
        with trio.move_on_after(0.1):
            if await process.wait() in (126, 127):
                raise Refused("command_failed", f"the shell cannot run {entry.command[:80]}")
    elif entry.type == "plugin_action":
        selected = (await _delegate(call, params.selection)).text if params.selection else None
        context = PluginContext(
            focused_pane_id=pane.id, selected_text=selected, invocation_source="keybinding"
        )
        await _delegate(call, PluginActionInvoke(entry.command, context=context))
    else:
        popup, cwd = entry.type == "popup", directory_of(call.runtime, pane)
        opening = TerminalOpen(
            command=[SHELL, "-c", entry.command],
            placement="popup" if popup else "overlay",
            title=entry.description or None,
            cwd=cwd,
            env=_active(pane, cwd),
            width=entry.width if popup else None,
            height=entry.height if popup else None,
            pane_id=pane.id,
        )
        await _delegate(call, opening)
    return Ok()


@handles(api.CommandStatus)
async def status(call: Call, params: api.CommandStatus) -> api.StatusOutput:
    entry = _find_command(call.runtime.config.ui.tab_bar_right, params.command_id)
    last, pane = _STATUS_RUNS[params.command_id], find_pane(call.state, None)
    async with last.running:
        if trio.current_time() >= last.fresh_until:
            last.fresh_until = trio.current_time() + entry.interval_seconds
            last.text = await _last_line(call, entry, pane)
    return api.StatusOutput(last.text)


async def _last_line(call: Call, entry: StatusEntry, pane: Pane) -> str:
    """Empty if the command fails or takes too long."""
    process = await _start(call, entry.command, pane, subprocess.PIPE)
    assert process.stdout is not None
    tail = b""
    async with process.stdout:
        with trio.move_on_after(entry.timeout_seconds) as patience:
            async for data in process.stdout:
                tail = (tail + data)[-STATUS_TAIL_BYTES:]
            await process.wait()
    if patience.cancelled_caught:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    if await process.wait() or patience.cancelled_caught:
        return ""
    lines = strip_sequences(tail.decode(errors="replace")).strip().splitlines()
    return lines[-1].strip()[:MAX_STATUS_LENGTH] if lines else ""


@handles(api.ConfigSet)
async def set_config(call: Call, params: api.ConfigSet) -> Any:
    from herdr.config.editing import with_settings  # tomlkit is slow to import

    path = config_file()
    try:
        make_private_directory(os.path.dirname(path))
        write_atomically(path, with_settings(path, params.changes))
    except (ConfigError, OSError) as error:
        raise Refused("config_not_saved", str(error)) from None
    return await _delegate(call, ServerReloadConfig())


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
            command = [SHELL, "-c", EDIT_SCRIPT, "sh", path]
            await _delegate(call, TerminalOpen(command, title="scrollback", pane_id=pane.id))
        except (OSError, Refused) as error:
            raise Refused("scrollback_editor_failed", str(error)) from None
        undo.pop_all()
    return Ok()


@handles(api.PaneTokenResolve)
async def resolve_token(call: Call, params: api.PaneTokenResolve) -> api.TokenResult:
    _, actor = call.running_pane(params.pane_id)
    point = selection.Point(params.point.row, params.point.col)
    found = finding.token_at(actor.screen.terminal, point)
    return api.TokenResult(Span(*(Point(*end) for end in found[1])) if found else None)
