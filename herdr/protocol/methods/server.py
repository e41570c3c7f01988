"""The server, and the session as a whole."""

from typing import Annotated, Literal

from herdr.protocol.agent_shapes import AgentInfo
from herdr.protocol.command_line import command
from herdr.protocol.fields import about
from herdr.protocol.registry import Ok, Params, Result, Shape, method
from herdr.protocol.shapes import LayoutInfo, PaneInfo, TabInfo, WorkspaceInfo


class Capabilities(Shape, frozen=True):
    live_handoff: bool
    detached_server_daemon: bool


class Pong(Result, frozen=True, tag="pong"):
    version: str
    protocol: int
    capabilities: Capabilities
    implementation: str
    pid: int


@method("ping", "read")
class Ping(Params[Pong], frozen=True):
    """Check that the server answers, and learn its version."""


@method("server.stop", "act")
class ServerStop(Params[Ok], frozen=True):
    """Stop the session and end its panes. The next start brings its layout back."""


class ConfigReload(Result, frozen=True, tag="config_reload"):
    status: Literal["applied", "partial", "failed"]
    diagnostics: list[str]


@command("server reload-config")
@method("server.reload_config", "act")
class ServerReloadConfig(Params[ConfigReload], frozen=True):
    """Read config.toml again."""


class Snapshot(Shape, frozen=True):
    """The session after the event numbered `seq`."""

    version: str
    protocol: int
    seq: int
    journal_id: str
    workspaces: list[WorkspaceInfo]
    tabs: list[TabInfo]
    panes: list[PaneInfo]
    layouts: list[LayoutInfo]
    agents: list[AgentInfo]
    focused_workspace_id: str | None = None
    focused_tab_id: str | None = None
    focused_pane_id: str | None = None


class SnapshotResult(Result, frozen=True, tag="session_snapshot"):
    snapshot: Snapshot


@method("session.snapshot", "read")
class SessionSnapshot(Params[SnapshotResult], frozen=True):
    """Get every workspace, tab, pane, layout and agent, with the cursor to follow events from."""

    at: Annotated[int | str | None, about("An earlier moment: an event's seq, or a time")] = None
