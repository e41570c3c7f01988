"""One terminal as a stream of JSON lines."""

import sys
from typing import Annotated

import trio

from herdr.cli.call import Call, print_json
from herdr.cli.commands.launch import Takeover, check_running
from herdr.cli.errors import Usage
from herdr.client import HerdrError
from herdr.client.jsonlines import Json
from herdr.protocol.command_line import command
from herdr.views.link import local
from herdr.views.terminal_session import LONGEST_SIDE, TerminalSession

Target = Annotated[str, "A terminal id, a pane id, an agent's name, or a kind that one agent has"]
Cols = Annotated[int, "Width in cells"]
Rows = Annotated[int, "Height in cells"]
_REFUSALS = ("terminal_owned", "incompatible")


@command("terminal session observe", "target")
def observe(call: Call, target: Target, cols: Cols = 120, rows: Rows = 40) -> int:
    """Print a terminal's screen as `terminal.frame` lines, then `terminal.closed`.

    A frame's `bytes` are base64 of escape sequences that bring a terminal of that size up to
    date. The pane keeps its own size, and what does not fit is cut off.
    """
    return int(trio.run(_session(call, target, cols, rows).observe) in _REFUSALS)


@command("terminal session control", "target", with_machine="reads_stdin")
def control(
    call: Call,
    target: Target,
    cols: Cols = 120,
    rows: Rows = 40,
    takeover: Takeover = False,
) -> int:
    """Like `observe`, but set the terminal's size and obey JSON lines on stdin.

    Their `type` is `terminal.input` (`text`, or base64 `bytes`), `terminal.resize` (`cols`,
    `rows`), `terminal.scroll` (`direction`, `lines`), `terminal.mouse` (`action`, `button`,
    `column`, `row`) or `terminal.release`.
    """
    return int(trio.run(_session(call, target, cols, rows).control, takeover) in _REFUSALS)


def _session(call: Call, target: str, cols: int, rows: int) -> TerminalSession:
    if not (0 < cols <= LONGEST_SIDE and 0 < rows <= LONGEST_SIDE):
        raise Usage(f"--cols and --rows must be from 1 to {LONGEST_SIDE}")
    terminal = _terminal_of(call, target)
    check_running(call)
    return TerminalSession(local(call.paths), terminal, cols, rows, _emit)


def _emit(line: Json) -> None:
    print_json(line)
    sys.stdout.flush()


def _terminal_of(call: Call, target: str) -> str:
    snapshot = call.request("session.snapshot", {})["snapshot"]
    for records, key in (("panes", "terminal_id"), ("agents", "name"), ("agents", "agent")):
        found = [record for record in snapshot[records] if record.get(key) == target]
        if len(found) > 1:
            panes = ", ".join(record["pane_id"] for record in found)
            raise HerdrError("agent_target_ambiguous", f"{target} runs in {panes}")
        if found:
            return str(found[0]["terminal_id"])
    return str(call.request("pane.get", {"pane_id": target})["pane"]["terminal_id"])
