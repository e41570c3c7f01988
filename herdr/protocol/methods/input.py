"""Typing into a pane."""

from typing import Annotated

from herdr.protocol.command_line import command
from herdr.protocol.fields import PaneId, TimeoutMs, about
from herdr.protocol.registry import Ok, Params, Result, method

Keys = Annotated[list[str], about("Keys, such as enter, ctrl+c or shift+tab")]


@command("pane send-text", "pane_id text...", output="silent")
@method("pane.send_text", "act")
class PaneSendText(Params[Ok], frozen=True):
    """Type text as it is, with no Enter."""

    pane_id: PaneId
    text: Annotated[str, about("The text")]


@command("pane send-keys", "pane_id keys...", literal="keys", output="silent")
@method("pane.send_keys", "act")
class PaneSendKeys(Params[Ok], frozen=True):
    """Press keys."""

    pane_id: PaneId
    keys: Keys


@method("pane.send_input", "act")
class PaneSendInput(Params[Ok], frozen=True):
    """Paste text, then press keys."""

    pane_id: PaneId
    text: Annotated[str, about("The text to paste")] = ""
    keys: Keys = []


class PaneExecResult(Result, frozen=True, tag="pane_exec"):
    """`truncated` says that the start of the output was cleared, or did not fit in history."""

    pane_id: str
    exit_code: int
    output: str
    truncated: bool


@method("pane.exec", "act")
class PaneExec(Params[PaneExecResult], frozen=True):
    """Run a command in a pane's shell, and get its output and exit status."""

    pane_id: PaneId
    command: Annotated[str, about("A command line, in the language of the pane's shell")]
    timeout_ms: TimeoutMs = None
