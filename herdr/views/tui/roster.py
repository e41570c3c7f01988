"""Workspaces and agents in the order, and under the names, that the interface lists them."""

import time
from typing import NamedTuple

from herdr.events.agents import AgentStatus
from herdr.model import Pane, Session, Tab, Workspace
from herdr.model.agent_state import ATTENTION, roll_up
from herdr.model.agent_view import arrange
from herdr.model.metadata import presentation
from herdr.views.tui.ink import Ink
from herdr.views.tui.ui import Ui

STATUS_INKS: dict[AgentStatus, Ink] = {
    "blocked": Ink("red"),
    "done": Ink("teal"),
    "working": Ink("yellow"),
    "idle": Ink("green"),
    "unknown": Ink("overlay0"),
}
ICONS = {
    "dots": dict(zip(STATUS_INKS, "●●●○·", strict=True)),
    "symbols": dict(zip(STATUS_INKS, "×✓◐○·", strict=True)),
}
_AGE_UNITS = ((86400, "d"), (3600, "h"), (60, "m"), (1, "s"))


class Space(NamedTuple):
    """A workspace's entry. A group is a main checkout's entry, then its worktrees'."""

    workspace: Workspace
    title: str
    status: AgentStatus
    block: tuple[str, ...]
    """The workspaces that move with it: none for a child of a group."""
    folded: bool = False
    last_child: bool = False


def icon(ui: Ui, status: AgentStatus) -> tuple[Ink, str]:
    return STATUS_INKS[status], ICONS[ui.preferences.config.ui.status_indicators][status]


def status_of(state: Session, *scopes: Workspace | Tab) -> AgentStatus:
    return roll_up(pane.agent for scope in scopes for pane in state.panes_in(scope))


def spaces(ui: Ui, unfold: bool = False) -> list[Space]:
    state, here = ui.state, ui.view.here
    groups: dict[str, list[Workspace]] = {}
    grouped: set[str] = set()
    for workspace in state.workspaces.values():
        children = [each for each in state.group_children(workspace) if each.id not in grouped]
        groups[workspace.id] = children
        grouped.update(child.id for child in children)
    entries = []
    for workspace in state.workspaces.values():
        if workspace.id in grouped:
            continue
        children = groups[workspace.id]
        block = tuple(each.id for each in (workspace, *children))
        repo = workspace.worktree.repo_key if workspace.worktree and children else None
        folded = not unfold and repo in state.sidebar.folded_repos
        status = status_of(state, workspace, *(children if folded else ()))
        entries.append(Space(workspace, workspace.title, status, block, folded))
        shown = [each for each in children if not folded or (here and each.id == here.workspace.id)]
        entries += [
            Space(
                each, _child_title(ui, each), status_of(state, each), (), False, each is shown[-1]
            )
            for each in shown
        ]
    return entries


def _child_title(ui: Ui, child: Workspace) -> str:
    git = ui.live.git.get(child.id)
    if child.label is None and git and git.branch:
        return git.branch.removeprefix("worktree/")
    return child.title


def agents(ui: Ui) -> list[Pane]:
    panes = [pane for pane in ui.state.panes_in() if pane.agent.present]
    if ui.preferences.config.ui.agent_panel_sort == "priority":
        panes.sort(key=lambda pane: (-ATTENTION[pane.agent.status], -pane.agent.state_change_seq))
    return arrange(ui.state, panes, ui.view.here.tab.id if ui.view.here else None)


def longest_waiting(state: Session, besides: Pane) -> Pane | None:
    """Of the agents that are blocked or finished unseen, the one that has been so for longest."""
    waiting = [pane for pane in state.panes_in() if pane.agent.status in ("blocked", "done")]
    waiting.sort(key=lambda pane: pane.agent.since)
    # From a waiting agent, go on down the queue, so that repeating the key visits them all.
    after = next((at + 1 for at, pane in enumerate(waiting) if pane.id == besides.id), 0)
    return waiting[after % len(waiting)] if waiting else None


def agent_name(pane: Pane) -> str:
    return presentation(pane).display_agent or pane.agent.name or pane.agent.label or ""


def status_text(pane: Pane) -> str:
    return presentation(pane).state_labels.get(pane.agent.status, pane.agent.status)


def pane_label(pane: Pane) -> str:
    return presentation(pane).title or pane.label or ""


def pane_name(ui: Ui, pane: Pane) -> str:
    title = ui.live.titles.get(pane.terminal)
    named = pane_label(pane) or agent_name(pane)
    return named or (title and title.stripped) or f"pane {pane.id}"


def whereabouts(state: Session, pane: Pane) -> str:
    """`workspace · position`, then the tab where that says something."""
    workspace = state.workspaces[pane.workspace]
    position = list(state.workspaces).index(workspace.id) + 1
    return " · ".join(filter(None, (workspace.title, str(position), tab_name(state, pane))))


def tab_name(state: Session, pane: Pane) -> str:
    tab = state.tabs[pane.tab]
    is_telling = tab.label is not None or len(state.workspaces[pane.workspace].tabs) > 1
    return state.tab_title(tab) if is_telling else ""


def age(ui: Ui, since_ms: int) -> str:
    """Such as `12s` or `3h`. The screen is drawn again when that changes."""
    if not since_ms:
        return ""
    now = time.time()
    seconds = max(int(now) - since_ms // 1000, 0)
    unit, letter = next((each for each in _AGE_UNITS if seconds >= each[0]), _AGE_UNITS[-1])
    # On the clock's own seconds, so that many agents share one wake-up.
    ui.refresh_in(unit - seconds % unit - now % 1)
    return f"{seconds // unit}{letter}"


def agent_order_name(ui: Ui) -> str:
    if view := ui.state.agent_view:
        return view.label or "filtered"
    return "priority" if ui.preferences.config.ui.agent_panel_sort == "priority" else "grouped"


def short_path(path: str) -> str:
    """Its last two parts."""
    parts = path.split("/")
    return path if len(parts) <= 3 else "/".join(["…", *parts[-2:]])
