"""Every method and command that can be repeated, in an order that leaves the session as it was."""

from collections.abc import Awaitable
from typing import Any, Protocol

PANE, TAB, WORKSPACE, AGENT, PLUGIN = "w1:p1", "w1:t1", "w1", "worker", "bench.tour"
ORIGIN = {"row": 0, "col": 0}
PLUGIN_MANIFEST = f"""
id = "{PLUGIN}"
name = "Tour"
version = "1.0.0"
min_herdr_version = "0.9.0"
actions = [{{id = "act", title = "Act", command = ["true"]}}]
panes = [{{id = "view", title = "View", command = ["cat"], placement = "tab"}}]
"""


class Caller(Protocol):
    def command(self, line: str, method: str | None = None, /, **params: Any) -> Awaitable[Any]:
        """A command, or its method. Its words give the parameters, unless these do."""

    def method(self, method: str, /, **params: Any) -> Awaitable[Any]:
        """A method that has no command."""


async def reads(go: Caller) -> None:
    for line in (
        *("workspace list", "tab list", "pane list", "api snapshot", "timeline", "search error"),
        *(f"workspace get {WORKSPACE}", f"tab get {TAB}", f"pane get {PANE}", f"pane read {PANE}"),
        *(f"pane {word} --pane {PANE}" for word in ("layout", "edges", "process-info")),
        *(f"pane neighbor --direction right --pane {PANE}", "server agent-manifests"),
        *("status", "status server", "status client", "session list", "machine list"),
        *("config check", "integration status", "api schema", "completion bash", "channel show"),
        *("--version", "--skill", "--default-config"),
    ):
        await go.command(line)
    await go.command(f"pane current --pane {PANE}", caller_pane_id=PANE)
    await go.command("reopen --list", "session.closed")
    await go.command("integration list", "integration.list")
    match = {"type": "substring", "value": "e"}
    await go.command(
        f"pane wait-output {PANE} --match e", pane_id=PANE, source="recent", match=match
    )
    await go.method("ping")
    newest = (await go.method("session.snapshot"))["snapshot"]["seq"]
    for line in (f"events --after {newest - 100}", f"journal log --after {newest - 100}"):
        await go.command(line)
    await go.method("layout.export", tab_id=TAB)


async def panes(go: Caller) -> None:
    split = await go.command(f"pane split {PANE} --direction right")
    new = split["pane"]["pane_id"]
    await go.command(f"pane exec {new} -- true", pane_id=new, command="true")
    await go.command(f"pane run {new} true", pane_id=new, text="true", keys=["enter"])
    await go.command(f"pane send-text {new} text")
    await go.command(f"pane send-keys {new} ctrl+u")
    await go.command(f"pane rename {new} name", pane_id=new, label="name")
    await go.command(f"pane input {new} --right-click pane")
    await go.command(f"pane resize --direction left --pane {new}")
    await go.command(f"pane focus --direction left --pane {new}")
    await go.command(f"pane swap --direction left --pane {new}", direction="left", pane_id=new)
    await go.command(f"pane zoom {new}")
    await go.command(f"pane zoom {new}")
    await go.method("layout.set_split_ratio", tab_id=TAB, path=[], ratio=0.5)
    await go.method("pane.focus", pane_id=PANE)
    await go.method("pane.clear", pane_id=new)
    report = f"{new} --source tour --agent guest"
    await go.command(f"pane report-agent {report} --state working")
    await go.command(f"pane report-agent-session {report} --agent-session-id one")
    await go.command(f"pane release-agent {report}")
    await go.method("pane.clear_agent_authority", pane_id=new)
    await go.command(f"pane report-metadata {new} --source tour --title title")
    await go.command(f"pane move {new} --new-tab", pane_id=new, destination={"type": "new_tab"})
    await go.command(f"pane close {new}")
    reopened = await go.command(f"reopen {new} --json", id=new, focus=False)
    await go.method("pane.close", pane_id=reopened["panes"][0]["pane_id"])


async def scrollback(go: Caller) -> None:
    cell = {"pane_id": PANE, "viewport_row": 0, "col": 0}
    await go.method("pane.scroll", pane_id=PANE, offset_from_bottom=50)
    await go.method("pane.scroll", pane_id=PANE, offset_from_bottom=0)
    await go.method("pane.selection.read", pane_id=PANE, anchor=ORIGIN, cursor={"row": 9, "col": 9})
    await go.method("pane.copy_motion", pane_id=PANE, cursor=ORIGIN, motion="line_end")
    await go.method(
        "pane.copy_search", pane_id=PANE, query="error", direction="forward", cursor=ORIGIN
    )
    await go.method("pane.token.resolve", pane_id=PANE, point=ORIGIN)
    await go.method("pane.link.resolve", **cell)
    await go.method("pane.link.activate", **cell)
    screen = await go.method("pane.screen", pane_id=PANE)
    await go.method("pane.answer", pane_id=PANE, seen=screen["seen"], keys=["ctrl+u"])


async def tabs_and_workspaces(go: Caller) -> None:
    new = (await go.command("workspace create"))["workspace"]["workspace_id"]
    tab = (await go.command(f"tab create --workspace {new}"))["tab"]["tab_id"]
    for line in (
        *(f"tab rename {tab} name", f"tab move {tab} 0", f"tab focus {tab}", f"tab close {tab}"),
        *(f"workspace rename {new} name", f"workspace move {new} 0"),
        f"workspace report-metadata {new} --source tour --token key=value",
        f"workspace focus {WORKSPACE}",
    ):
        await go.command(line)
    await go.method("workspace.move_block", workspace_ids=[new])
    await go.method("layout.apply", workspace_id=new, root={"type": "pane"}, focus=False)
    await go.command(f"workspace close {new}")


async def agents(go: Caller) -> None:
    await go.command("agent list", "agent.list")
    await go.command(f"agent explain {AGENT}", "agent.explain", target=AGENT)
    await go.command(f"agent prompt {AGENT} instant", target=AGENT, text="instant")
    for word in ("wait", "wait-any", "wait-all", "get", "read", "focus"):
        await go.command(f"agent {word} {AGENT}")
    await go.command(f"agent send-keys {AGENT} ctrl+g")
    await go.command(f"agent rename {AGENT} {AGENT}", target=AGENT, name=AGENT)
    await go.method("agent.view.set", source="tour")
    await go.method("agent.view.clear")
    pane = (await go.method("workspace.create"))["root_pane"]["pane_id"]
    await go.command(f"agent start guest --kind claude --pane {pane}")
    await go.method("pane.close", pane_id=pane)


async def worktrees(go: Caller) -> None:
    where = f"--workspace {WORKSPACE}"
    await go.command(f"worktree list {where}")
    new = (await go.command(f"worktree create tour {where}"))["workspace"]["workspace_id"]
    await go.command(f"worktree open --branch tour {where}")
    await go.command(f"worktree remove --workspace {new}", workspace_id=new)


async def plugins(go: Caller, directory: str) -> None:
    await go.command(f"plugin link {directory}", path=directory)
    for word in ("disable", "enable"):
        await go.command(f"plugin {word} {PLUGIN}")
    for line in ("plugin list", "plugin action list", "plugin log list"):
        await go.command(line)
    await go.command(f"plugin action invoke {PLUGIN}.act")
    opened = await go.command(f"plugin pane open --plugin {PLUGIN} --entrypoint view")
    for word in ("focus", "close"):
        await go.command(f"plugin pane {word} {opened['plugin_pane']['pane']['pane_id']}")
    await go.command(f"plugin unlink {PLUGIN}")


async def the_rest(go: Caller) -> None:
    for line in (
        *("server reload-config", "server reload-agent-manifests", "notification show hello"),
        *("terminal title set title", "terminal title clear"),
    ):
        await go.command(line)
    for word in ("install", "uninstall"):
        await go.command(f"integration {word} claude", f"integration.{word}", target="claude")
    await go.method("config.set", changes={"theme.name": "nord"})
    await go.method("sidebar.set", sidebar={"width": 30})
    await go.method("terminal.open", command=["cat"], placement="popup")
    await go.method("popup.close")


async def follow(go: Caller, plugin_directory: str) -> None:
    for leg in (reads, panes, scrollback, tabs_and_workspaces, agents, worktrees, the_rest):
        await leg(go)
    await plugins(go, plugin_directory)
