"""The rule files that say how each kind of agent is recognised."""

from herdr.protocol.command_line import command
from herdr.protocol.registry import Params, Result, Shape, method


class ManifestInfo(Shape, frozen=True):
    """`source_kind` is `bundled`, `remote` or `local override`."""

    agent: str
    source: str
    source_kind: str
    local_override_shadowing_remote: bool
    active_version: str | None = None
    cached_remote_version: str | None = None
    remote_last_checked_unix: int | None = None
    remote_update_result: str | None = None
    remote_update_error: str | None = None
    warning: str | None = None


class ManifestStatus(Result, frozen=True, tag="agent_manifest_status"):
    manifests: list[ManifestInfo]
    last_check_unix: int | None = None
    last_result: str | None = None


@method("server.agent_manifests", "read")
class ServerAgentManifests(Params[ManifestStatus], frozen=True):
    """List the rule file in force for each kind of agent."""


class ManifestReload(Result, frozen=True, tag="agent_manifest_reload"):
    manifests: list[ManifestInfo]


@command("server reload-agent-manifests")
@method("server.reload_agent_manifests", "act")
class ServerReloadAgentManifests(Params[ManifestReload], frozen=True):
    """Read the rule files again, and look at every pane afresh."""
