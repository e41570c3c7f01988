"""Running the commands that config.toml gives to keys and to the tab bar."""

import contextlib
import os
import signal
import subprocess
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import trio
from wcwidth import strip_sequences

from herdr.actors.spawning import session_environment
from herdr.config.bindings import KeyCommand
from herdr.config.status import StatusEntry
from herdr.model import Pane, Refused
from herdr.model.lookup import active_pane, find_pane, find_tab, find_workspace
from herdr.protocol.methods import interface as api
from herdr.protocol.methods.plugins import PluginActionInvoke
from herdr.protocol.methods.temporary import TerminalOpen
from herdr.protocol.plugin_shapes import PluginContext
from herdr.protocol.registry import Ok
from herdr.server.call import Call, handles
from herdr.server.new_panes import directory_of

SHELL = "/bin/sh"
STATUS_TAIL_BYTES = 4096
MAX_STATUS_LENGTH = 200


@dataclass
class _LastRun:
    running: trio.Lock = field(default_factory=trio.Lock)
    fresh_until: float = 0
    text: str = ""


_STATUS_RUNS: dict[str, _LastRun] = defaultdict(_LastRun)


def _find_command[Entry: (KeyCommand, StatusEntry)](entries: Iterable[Entry], wanted: str) -> Entry:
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
        selected = (await call.delegate(params.selection)).text if params.selection else None
        context = PluginContext(
            focused_pane_id=pane.id, selected_text=selected, invocation_source="keybinding"
        )
        await call.delegate(PluginActionInvoke(entry.command, context=context))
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
        await call.delegate(opening)
    return Ok()


@handles(api.CommandStatus)
async def status(call: Call, params: api.CommandStatus) -> api.StatusOutput:
    entry = _find_command(call.runtime.config.ui.tab_bar_right, params.command_id)
    last, pane = _STATUS_RUNS[params.command_id], find_pane(call.state, None)
    async with last.running:
        if (now := trio.current_time()) >= last.fresh_until:
            last.text = await _last_line(call, entry, pane)
            last.fresh_until = now + entry.interval_seconds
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
