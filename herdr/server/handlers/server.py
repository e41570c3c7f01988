"""The server, and the session as a whole."""

import os
from functools import partial

from herdr import PROTOCOL, reported_version
from herdr.host.clock import now_ms
from herdr.protocol.methods import server as api
from herdr.protocol.registry import Ok
from herdr.server.call import Call, handles
from herdr.server.handlers.history import look_back
from herdr.views.history.moments import snapshot_at


@handles(api.Ping)
async def ping(call: Call, params: api.Ping) -> api.Pong:
    return api.Pong(
        version=reported_version(),
        protocol=PROTOCOL,
        capabilities=api.Capabilities(
            live_handoff=True, detached_server_daemon=call.runtime.keeper.detached
        ),
        implementation="python",
        pid=os.getpid(),
    )


@handles(api.ServerStop)
async def stop(call: Call, params: api.ServerStop) -> Ok:
    call.runtime.nursery.start_soon(call.server.stop)
    return Ok()


@handles(api.ServerReloadConfig)
async def reload_config(call: Call, params: api.ServerReloadConfig) -> api.ConfigReload:
    loaded = call.server.reload_config()
    return api.ConfigReload(loaded.status, [str(each) for each in loaded.diagnostics])


@handles(api.SessionSnapshot)
async def snapshot(call: Call, params: api.SessionSnapshot) -> api.SnapshotResult:
    if params.at is not None:
        return await look_back(call, partial(snapshot_at, at=params.at, now=now_ms()))
    store = call.runtime.store
    return api.SnapshotResult(call.describe().snapshot(store.seq, store.journal_id))
