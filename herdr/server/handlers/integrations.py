"""Integrations. The table and its parsers load on first use, to keep a server's start short."""

from typing import Literal

import msgspec
import trio

from herdr.model import Refused
from herdr.protocol.methods import integrations as api
from herdr.server.call import Call, handles
lazy from herdr.agents.integrations import (
    TARGETS,
    IntegrationFailed,
    find_target,
    install,
    status,
    uninstall,
)

# Two edits of one settings file at once would lose one of them.
_EDITOR = trio.CapacityLimiter(1)


def _records(every: bool) -> list[api.IntegrationInfo]:
    records = [status(target).record() for target in TARGETS if every or target.known_to_herdr]
    return msgspec.convert(records, list[api.IntegrationInfo])


def _change(verb: Literal["install", "uninstall"], name: str) -> api.Progress:
    target = find_target(name)
    assert target is not None
    try:
        return api.Progress((install if verb == "install" else uninstall)(target))
    except IntegrationFailed as failure:
        raise Refused(f"integration_{verb}_failed", str(failure)) from failure


@handles(api.IntegrationList)
async def list_all(call: Call, params: api.IntegrationList) -> api.IntegrationListResult:
    return api.IntegrationListResult(await trio.to_thread.run_sync(_records, params.all))


@handles(api.IntegrationInstall)
async def install_one(call: Call, params: api.IntegrationInstall) -> api.IntegrationInstallResult:
    done = await trio.to_thread.run_sync(_change, "install", params.target, limiter=_EDITOR)
    return api.IntegrationInstallResult(params.target, done)


@handles(api.IntegrationUninstall)
async def uninstall_one(
    call: Call, params: api.IntegrationUninstall
) -> api.IntegrationUninstallResult:
    done = await trio.to_thread.run_sync(_change, "uninstall", params.target, limiter=_EDITOR)
    return api.IntegrationUninstallResult(params.target, done)
