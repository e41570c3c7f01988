"""Replacing the server, and giving a pane its shell back."""

from herdr.actors.keeper_link import HandoffFailed
from herdr.model import Refused
from herdr.protocol.methods import recovery as api
from herdr.protocol.registry import Ok
from herdr.server.call import Call, handles


@handles(api.ServerLiveHandoff)
async def live_handoff(call: Call, params: api.ServerLiveHandoff) -> Ok:
    try:
        await call.runtime.keeper.handoff(
            params.import_exe, params.expected_protocol, params.expected_version
        )
    except HandoffFailed as failure:
        raise Refused("handoff_failed", str(failure)) from None
    return Ok()


@handles(api.PaneRestore)
async def restore(call: Call, params: api.PaneRestore) -> Ok:
    await call.server.session.revive(params.pane_id, params.cwd)
    return Ok()
