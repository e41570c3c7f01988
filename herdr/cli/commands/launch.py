"""Putting a session on this terminal."""

import contextlib
import gc
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Annotated

from herdr.cli.call import Call
from herdr.cli.errors import Failure
from herdr.client import NotRunning
from herdr.client.conversation import is_this_implementation
from herdr.client.jsonlines import Json
from herdr.host.paths import config_file
from herdr.keeper.launch import StartFailed, ensure_running, why_failing
from herdr.protocol.command_line import command
lazy from herdr.cli.remote_ui import attach_remote
lazy from herdr.config import load_config
lazy from herdr.views.link import local
lazy from herdr.views.tui import attach
lazy from herdr.views.tui.launch import run_ui

Takeover = Annotated[bool, "Take the terminal from a client that has it"]


@command("__launch", hidden=True)
def launch(call: Call) -> int:
    """Start the session if need be, and attach."""
    _refuse_nesting()
    if call.options.remote is not None:
        return attach_remote(call.options.remote, call.options)
    _refuse_original_here(call)
    # The session starts while the UI loads: each takes a few tenths of a second.
    with ThreadPoolExecutor() as beside:
        started = beside.submit(_ensure_running, call)
        run_ui = _load_ui(call)
        started.result()
    return run_ui()


@command("session attach", "session_name", with_machine="refused")
def attach_named(call: Call, session_name: Annotated[str, "The session's name"]) -> int:
    """Start a named session if need be, and attach."""
    call.options.session = session_name
    return launch(Call(call.command, {}, call.options))


@command("client", hidden=True, with_machine="refused")
def attach_only(call: Call) -> int:
    """Attach to a session that is running."""
    _refuse_nesting()
    check_running(call)
    return _load_ui(call)()


@command("terminal attach", "terminal_id", with_machine="refused")
def attach_terminal(
    call: Call,
    terminal_id: Annotated[str, "A terminal id, as in `pane get`"],
    takeover: Takeover = False,
) -> int:
    """Show one terminal, with no UI around it. `ctrl+b q` detaches."""
    check_running(call)
    on_silence = partial(why_failing, call.paths)
    return attach.attach_terminal(local(call.paths), terminal_id, takeover, on_silence)


@command("server start")
def start(call: Call) -> None:
    """Start the session in the background, unless it is running, and wait until it answers."""
    _refuse_original_here(call)
    _ensure_running(call)


def _refuse_original_here(call: Call) -> None:
    with contextlib.suppress(NotRunning):
        refuse_original(call.ping(), call.paths.socket)


def _ensure_running(call: Call) -> None:
    try:
        ensure_running(call.paths, _working_directory())
    except StartFailed as error:
        raise Failure(f"herdr: {error}") from None


def refuse_original(pong: Json, place: str) -> None:
    if not is_this_implementation(pong):
        raise Failure(
            f"herdr: {place} belongs to the original Herdr {pong.get('version')}, whose UI "
            "protocol is private. Run a session beside it with `herdr --session NAME`."
        )


def check_running(call: Call) -> None:
    try:
        refuse_original(call.ping(), call.paths.socket)
    except NotRunning as error:
        raise Failure(f"herdr: {error.message}") from None


def _working_directory() -> str | None:
    try:
        return os.getcwd()
    except FileNotFoundError:
        return None


def _refuse_nesting() -> None:
    if os.environ.get("HERDR_ENV") != "1":
        return
    if not load_config(config_file()).config.experimental.allow_nested:
        raise Failure(
            "herdr: nested herdr is disabled, and this shell is in a herdr pane. Commands such as "
            "`herdr pane list` work here. To nest anyway, set experimental.allow_nested."
        )


def _load_ui(call: Call) -> Callable[[], int]:
    # Imports leave no garbage, and looking for some is a tenth of the time to attach.
    gc.disable()
    # Naming `run_ui` loads it.
    run = partial(run_ui, local(call.paths), on_silence=partial(why_failing, call.paths))
    gc.enable()
    return run
