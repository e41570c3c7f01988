"""Listing and reloading the rule files."""

import trio

from herdr.agents import remote
from herdr.agents.catalog import Catalog
from herdr.host.paths import agent_downloads_dir
from herdr.protocol.methods import agent_manifests as api
from herdr.server.call import Call, handles


@handles(api.ServerAgentManifests)
async def status(call: Call, _: api.ServerAgentManifests) -> api.ManifestStatus:
    last = remote.last_status(agent_downloads_dir())
    return api.ManifestStatus(_listing(call.runtime.kinds, last), last.at, last.result)


@handles(api.ServerReloadAgentManifests)
async def reload(call: Call, _: api.ServerReloadAgentManifests) -> api.ManifestReload:
    runtime = call.runtime
    runtime.reload_kinds()
    for pane in list(runtime.panes.values()):
        pane.agent.reconsider()
        await trio.lowlevel.checkpoint()
    return api.ManifestReload(_listing(runtime.kinds, remote.last_status(agent_downloads_dir())))


def _listing(catalog: Catalog, last: remote.Status) -> list[api.ManifestInfo]:
    infos = []
    for kind in catalog:
        check = last.agents.get(kind.id)
        infos.append(
            api.ManifestInfo(
                agent=kind.id,
                source=kind.source,
                source_kind=kind.origin,
                local_override_shadowing_remote=kind.shadows_remote,
                active_version=kind.version,
                cached_remote_version=kind.remote_version,
                remote_last_checked_unix=last.at if check else None,
                remote_update_result=check.result if check else None,
                remote_update_error=check.error if check else None,
                warning=kind.warning,
            )
        )
    return infos + [
        api.ManifestInfo(name, "none", "local override", False, warning=warning)
        for name, warning in catalog.warnings.items()
        if catalog.find(name) is None
    ]
