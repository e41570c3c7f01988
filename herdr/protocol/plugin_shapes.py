"""How plugins appear in replies. `plugins.json` holds the same records.

A default that comes from a factory is never left out of a reply, as a plain one would be.
"""

from typing import Literal

from msgspec import field

from herdr.events.agents import AgentStatus
from herdr.events.temporary import PopupSize
from herdr.events.workspaces import Worktree
from herdr.protocol.registry import Shape
from herdr.protocol.shapes import PaneInfo

Platform = Literal["linux", "macos", "windows"]
ActionContext = Literal["global", "workspace", "tab", "pane", "selection"]
Placement = Literal["overlay", "popup", "split", "tab", "zoomed"]


class PluginCommand(Shape, frozen=True, kw_only=True):
    command: list[str]
    platforms: list[Platform] | None = None


class PluginAction(PluginCommand, frozen=True, kw_only=True):
    id: str
    title: str
    description: str | None = None
    contexts: list[ActionContext] = []


class PluginHook(PluginCommand, frozen=True, kw_only=True):
    on: str


class PluginPane(PluginCommand, frozen=True, kw_only=True):
    id: str
    title: str
    description: str | None = None
    placement: Placement = field(default_factory=lambda: "overlay")
    width: PopupSize | None = None
    height: PopupSize | None = None


class PluginLinkHandler(Shape, frozen=True, kw_only=True):
    id: str
    title: str
    pattern: str
    action: str
    platforms: list[Platform] | None = None


class PluginSource(Shape, frozen=True):
    """A `local` source with a `managed_path` was installed from the git repository at `url`."""

    kind: Literal["local", "github"] = field(default_factory=lambda: "local")
    owner: str | None = None
    repo: str | None = None
    url: str | None = None
    subdir: str | None = None
    requested_ref: str | None = None
    resolved_commit: str | None = None
    managed_path: str | None = None
    installed_unix_ms: int | None = None


class PluginInfo(Shape, frozen=True, kw_only=True):
    plugin_id: str
    name: str
    version: str
    min_herdr_version: str = ""
    description: str | None = None
    manifest_path: str
    plugin_root: str
    enabled: bool
    platforms: list[Platform] | None = None
    build: list[PluginCommand] = []
    startup: list[PluginCommand] = []
    actions: list[PluginAction] = []
    events: list[PluginHook] = []
    panes: list[PluginPane] = []
    link_handlers: list[PluginLinkHandler] = []
    source: PluginSource = field(default_factory=lambda: PluginSource())
    warnings: list[str] = []


class PluginActionInfo(PluginCommand, frozen=True, kw_only=True):
    plugin_id: str
    action_id: str
    title: str
    description: str | None = None
    contexts: list[ActionContext] = []


class PluginContext(Shape, frozen=True):
    """What a command is about. For a hook, the `focused_pane` fields are the event's pane."""

    workspace_id: str | None = None
    workspace_label: str | None = None
    workspace_cwd: str | None = None
    worktree: Worktree | None = None
    tab_id: str | None = None
    tab_label: str | None = None
    focused_pane_id: str | None = None
    focused_pane_cwd: str | None = None
    focused_pane_agent: str | None = None
    focused_pane_status: AgentStatus | None = None
    selected_text: str | None = None
    invocation_source: str | None = None
    correlation_id: str | None = None
    clicked_url: str | None = None
    link_handler_id: str | None = None


class PluginLog(Shape, frozen=True):
    log_id: str
    plugin_id: str
    command: list[str]
    status: Literal["running", "succeeded", "failed"]
    started_unix_ms: int
    finished_unix_ms: int | None = None
    action_id: str | None = None
    event: str | None = None
    exit_code: int | None = None
    stdout: str | None = None
    stderr: str | None = None
    error: str | None = None


class PluginPaneInfo(Shape, frozen=True):
    plugin_id: str
    entrypoint: str
    pane: PaneInfo
