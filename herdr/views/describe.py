"""From the session's state to the shapes of the API."""

from collections.abc import Callable
from typing import Any, NamedTuple

from herdr import PROTOCOL, reported_version
from herdr.events import ids
from herdr.events.metadata import Token
from herdr.events.tabs import Node
from herdr.model import Pane, Session, Tab, Workspace, geometry
from herdr.model.agent_state import roll_up
from herdr.model.metadata import presentation
from herdr.protocol.agent_shapes import AgentInfo
from herdr.protocol.methods.layouts import LayoutTree, PaneNode, SplitNode
from herdr.protocol.methods.server import Snapshot
from herdr.protocol.shapes import (
    LayoutInfo,
    LayoutPane,
    LayoutSplit,
    PaneInfo,
    ScrollInfo,
    TabInfo,
    WorkspaceInfo,
)
from herdr.views import describe_agent


class Live(NamedTuple):
    """What a running terminal adds to a pane's record. The journal holds none of it."""

    revision: int = 0
    scroll: ScrollInfo | None = None
    title: str | None = None
    stripped_title: str | None = None
    foreground_cwd: str | None = None
    last_output_at: int | None = None
    command: tuple[str, ...] | None = None


NOT_LIVE = Live()


class Describer:
    """`live` takes a terminal id. Without it, records are the same live and on replay."""

    def __init__(self, state: Session, live: Callable[[str], Live] = lambda _: NOT_LIVE) -> None:
        self.state = state
        self._live = live

    def workspace(self, workspace: Workspace, number: int | None = None) -> WorkspaceInfo:
        panes = list(self.state.panes_in(workspace))
        return WorkspaceInfo(
            workspace_id=workspace.id,
            number=number or list(self.state.workspaces).index(workspace.id) + 1,
            label=workspace.title,
            focused=workspace.id == self.state.focused_workspace,
            pane_count=len(panes),
            tab_count=len(workspace.tabs),
            active_tab_id=workspace.active_tab,
            agent_status=roll_up(pane.agent for pane in panes),
            tokens=_values(workspace.tokens),
            worktree=workspace.worktree,
        )

    def workspaces(self) -> list[WorkspaceInfo]:
        numbered = enumerate(self.state.workspaces.values(), 1)
        return [self.workspace(workspace, number) for number, workspace in numbered]

    def tab(self, tab: Tab) -> TabInfo:
        panes = list(self.state.panes_in(tab))
        return TabInfo(
            tab_id=tab.id,
            workspace_id=tab.workspace,
            number=ids.counter_of(tab.id),
            label=self.state.tab_title(tab),
            focused=tab.id == self.state.focused_tab,
            pane_count=len(panes),
            agent_status=roll_up(pane.agent for pane in panes),
            named=tab.label is not None,
        )

    def tabs(self, workspace: Workspace | None = None) -> list[TabInfo]:
        return [self.tab(tab) for tab in self.state.tabs_in(workspace)]

    def pane(self, pane: Pane) -> PaneInfo:
        live = self._live(pane.terminal)
        return PaneInfo(
            **self._terminal_fields(pane, live),
            label=pane.label,
            scroll=live.scroll,
            restore_error=pane.restore_error,
        )

    def panes(self, workspace: Workspace | None = None) -> list[PaneInfo]:
        return [self.pane(pane) for pane in self.state.panes_in(workspace)]

    def agent(self, pane: Pane) -> AgentInfo:
        live = self._live(pane.terminal)
        return AgentInfo(
            **self._terminal_fields(pane, live),
            **describe_agent.own_fields(pane.agent),
            last_output_at=live.last_output_at,
        )

    def agent_if_any(self, pane: Pane) -> AgentInfo | None:
        return self.agent(pane) if pane.agent.present else None

    def agents(self) -> list[AgentInfo]:
        return [self.agent(pane) for pane in self.state.panes_in() if pane.agent.present]

    def _terminal_fields(self, pane: Pane, live: Live) -> dict[str, Any]:
        shown = presentation(pane)
        return {
            "pane_id": pane.id,
            "terminal_id": pane.terminal,
            "workspace_id": pane.workspace,
            "tab_id": pane.tab,
            "focused": pane.id == self.state.focused_pane,
            "agent_status": pane.agent.status,
            "revision": live.revision,
            "cwd": pane.cwd,
            "foreground_cwd": live.foreground_cwd,
            "agent": pane.agent.label,
            "agent_session": describe_agent.session(pane.agent),
            "title": shown.title,
            "display_agent": shown.display_agent,
            "state_labels": shown.state_labels,
            "tokens": _values(pane.tokens),
            "terminal_title": live.title,
            "terminal_title_stripped": live.stripped_title,
        }

    def layout(self, tab: Tab) -> LayoutInfo:
        return LayoutInfo(
            workspace_id=tab.workspace,
            tab_id=tab.id,
            zoomed=tab.zoomed,
            area=tab.stage.area,
            focused_pane_id=tab.focused,
            panes=[
                LayoutPane(pane, pane == tab.focused, rect)
                for pane, rect in geometry.pane_rects(tab).items()
            ],
            splits=[
                LayoutSplit(
                    f"split_{index}_{''.join('01'[side] for side in path) or 'root'}",
                    split.direction,
                    split.ratio,
                    rect,
                )
                for index, (path, split, rect) in enumerate(geometry.dividers(tab))
            ],
        )

    def layout_tree(self, tab: Tab) -> LayoutTree:
        def export(node: Node) -> PaneNode | SplitNode:
            if isinstance(node, str):
                pane = self.state.panes[node]
                command = self._live(pane.terminal).command
                return PaneNode(pane.id, pane.label, pane.cwd, list(command) if command else None)
            return SplitNode(node.direction, node.ratio, export(node.first), export(node.second))

        return LayoutTree(tab.workspace, tab.id, tab.zoomed, tab.focused, export(tab.layout))

    def snapshot(self, seq: int, journal_id: str) -> Snapshot:
        return Snapshot(
            version=reported_version(),
            protocol=PROTOCOL,
            seq=seq,
            journal_id=journal_id,
            workspaces=self.workspaces(),
            tabs=self.tabs(),
            panes=self.panes(),
            layouts=[self.layout(tab) for tab in self.state.tabs_in()],
            agents=self.agents(),
            focused_workspace_id=self.state.focused_workspace,
            focused_tab_id=self.state.focused_tab,
            focused_pane_id=self.state.focused_pane,
        )


def _values(tokens: dict[str, Token]) -> dict[str, str]:
    return {name: token.value for name, token in tokens.items()}
