"""Looking back at a session, and reopening what was closed."""

import sys
lazy from typing import Annotated

from herdr.cli.errors import Usage
from herdr.client import NotRunning
from herdr.host.clock import now_ms
from herdr.protocol.command_line import command
lazy from herdr.cli.call import Call
lazy from herdr.cli.history_text import closed_text, timeline_text
lazy from herdr.cli.past import project
lazy from herdr.client.jsonlines import Json
lazy from herdr.views.history.closed import closed_list
lazy from herdr.views.history.moments import snapshot_at
lazy from herdr.views.history.timeline import timeline as timeline_of


@command("api snapshot", method="session.snapshot")
def snapshot(call: Call) -> None:
    """Get every workspace, tab, pane, layout and agent, with the cursor to follow events from.

    With --at, as they were at a seq or a time (`10m`, `14:05`, `2027-01-31T14:05`). That also
    works on a stopped session.
    """
    try:
        call.send()
    except NotRunning:
        if "at" not in call.params:
            raise
        at = call.params["at"]
        call.print_result(project(call, lambda past, seq: snapshot_at(past, seq, at, now_ms())))


@command("timeline", method="session.timeline", defaults={"since": "24h"}, output="text")
def timeline(call: Call, json: Annotated[bool, "Print the reply, with every span"] = False) -> None:
    """Draw a bar for each agent, with its turns and the time spent working, blocked and unseen."""
    try:
        result = call.ask()
    except NotRunning:
        since = call.params["since"]
        result = project(
            call, lambda past, seq: timeline_of(past, seq, since, now_ms(), running=False)
        )
    if json:
        call.print_result(result)
    else:
        print(timeline_text(result, sys.stdout))


@command("reopen", "[id]", method="session.reopen", at_most_one="ID --at --list")
def reopen(
    call: Call,
    list: Annotated[bool, "List what can be reopened, the last closed first"] = False,
    limit: Annotated[int | None, "With --list: at most this many; by default 50"] = None,
    json: Annotated[bool, "With --list: print the reply"] = False,
) -> None:
    """Bring back what was closed, with its layout, directories and agents' conversations.

    With no argument, the last thing closed. What comes back gets new ids.
    """
    if not list:
        if limit is not None:
            raise Usage("--limit goes with --list")
        call.send()
        return
    result = _closed(call, 50 if limit is None else limit)
    if json:
        call.print_result(result)
    else:
        print(closed_text(result, now_ms()))


def _closed(call: Call, limit: int) -> Json:
    try:
        return call.request("session.closed", {"limit": limit})
    except NotRunning:
        return project(
            call, lambda past, seq: closed_list(past, seq, past.state_at(seq)[1], now_ms(), limit)
        )
