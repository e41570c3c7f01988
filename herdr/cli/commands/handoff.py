"""`herdr server live-handoff`."""

import sys

from herdr.cli.call import Call
from herdr.client import HerdrError
from herdr.client.conversation import Request
from herdr.keeper.launch import check_server
from herdr.protocol.command_line import command


@command("server live-handoff", method="server.live_handoff", paths="import_exe", output="text")
def live_handoff(call: Call) -> None:
    """Replace the server with newly installed code. Panes and clients carry on."""
    # No protocol check: replacing a server of another protocol is what this is for.
    call.ping()
    request = Request("server.live_handoff", call.params, "cli:server:live-handoff", keyed=False)
    call.client.exchange(request)
    call.ping()
    if why := check_server(call.paths).failed_handoff:
        raise HerdrError("handoff_failed", f"the new server failed, and the old one is back: {why}")
    print("live handoff complete", file=sys.stderr)
