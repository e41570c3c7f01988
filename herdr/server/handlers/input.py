"""Typing into a pane."""

from collections.abc import Callable

from herdr.actors.pane import PaneActor
from herdr.model import Refused
from herdr.protocol.methods import input as api
from herdr.protocol.registry import Ok
from herdr.server.call import Call, handles
from herdr.server.shell_command import run_in_shell
from herdr.terminal.keys import encode_key, encode_paste, parse_key
from herdr.terminal.modes import Modes


def keystrokes(spellings: list[str]) -> Callable[[Modes], bytes]:
    """Every key is checked before any is sent."""
    try:
        keys = [parse_key(spelling) for spelling in spellings]
    except ValueError as error:
        raise Refused("invalid_key", f"{str(error)[:200]}; `pane send-text` types text") from None
    return lambda modes: b"".join(encode_key(key, modes) for key in keys)


async def _type(pane: PaneActor, encode: Callable[[Modes], bytes]) -> Ok:
    await pane.send(encode)
    # What the terminal has taken outlives this server. What is still queued does not.
    await pane.input.flush()
    return Ok()


@handles(api.PaneSendText)
async def send_text(call: Call, params: api.PaneSendText) -> Ok:
    _, pane = call.running_pane(params.pane_id, "pane_send_failed")
    return await _type(pane, lambda _: params.text.encode())


@handles(api.PaneSendKeys)
async def send_keys(call: Call, params: api.PaneSendKeys) -> Ok:
    _, pane = call.running_pane(params.pane_id, "pane_send_failed")
    return await _type(pane, keystrokes(params.keys))


@handles(api.PaneSendInput)
async def send_input(call: Call, params: api.PaneSendInput) -> Ok:
    _, pane = call.running_pane(params.pane_id, "pane_send_failed")
    keys, text = keystrokes(params.keys), params.text
    return await _type(
        pane, lambda modes: (encode_paste(text, modes) if text else b"") + keys(modes)
    )


@handles(api.PaneExec)
async def execute(call: Call, params: api.PaneExec) -> api.PaneExecResult:
    pane, actor = call.running_pane(params.pane_id, "pane_send_failed")
    with call.waiting(params.timeout_ms, "the command, which may still be running"):
        outcome = await run_in_shell(actor, params.command)
    return api.PaneExecResult(pane.id, *outcome)
