"""The sidebar's configurable rows, filled in for a workspace or an agent."""

from collections.abc import Callable, Mapping

from herdr.config.sidebar import Rows, Token
from herdr.events import metadata
from herdr.events.agents import AgentStatus
from herdr.model import Pane
from herdr.views.tui import ink, roster
from herdr.views.tui.ink import Ink
from herdr.views.tui.spans import Span
from herdr.views.tui.ui import Ui

_Values = Callable[[str], list[tuple[Ink, str]]]


def space_rows(ui: Ui, space: roster.Space, active: bool) -> list[list[Span]]:
    workspace = space.workspace
    git = ui.live.git.get(workspace.id) if space.block else None

    def values(name: str) -> list[tuple[Ink, str]]:
        match name:
            case "workspace":
                return [(ink.STRONG if active else ink.SOFT, space.title)]
            case "state_text":
                return [(roster.STATUS_INKS[space.status], space.status)]
            case "state_age":
                agents = (pane.agent for pane in ui.state.panes_in(workspace))
                since = [each.since for each in agents if each.status == space.status]
                return [(ink.FAINT, roster.age(ui, min(since, default=0)))]
            case "branch" if git:
                return [(Ink("mauve") if active else ink.FAINT, git.branch or "")]
            case "git_status" if git:
                ahead, behind = (
                    f"↑{git.ahead}" * (git.ahead > 0),
                    f"↓{git.behind}" * (git.behind > 0),
                )
                gap = " " if ahead and behind else ""
                return [(Ink("green"), ahead + gap), (Ink("red"), behind)]
        return _shared(ui, name, space.status, workspace.tokens)

    rows = _filled(ui.preferences.config.ui.sidebar.spaces.rows, values)
    return rows or [[*values("workspace")]]


def agent_rows(ui: Ui, pane: Pane, active: bool) -> list[list[Span]]:
    title = ui.live.titles.get(pane.terminal)

    def values(name: str) -> list[tuple[Ink, str]]:
        match name:
            case "workspace":
                workspace = ui.state.workspaces[pane.workspace]
                return [(ink.STRONG if active else ink.SOFT, workspace.title)]
            case "tab":
                return [(ink.FAINT, roster.tab_name(ui.state, pane))]
            case "pane":
                return [(ink.FAINT, roster.pane_label(pane))]
            case "agent":
                return [(ink.SOFT if active else ink.FAINT, roster.agent_name(pane))]
            case "state_text":
                return [(roster.STATUS_INKS[pane.agent.status], roster.status_text(pane))]
            case "state_age":
                return [(ink.FAINT, roster.age(ui, pane.agent.since))]
            case "terminal_title" | "terminal_title_stripped" if title:
                return [(ink.FAINT, title.title if name == "terminal_title" else title.stripped)]
        return _shared(ui, name, pane.agent.status, pane.tokens)

    rows = _filled(ui.preferences.config.ui.sidebar.agents.rows_for(pane.agent.label), values)
    return rows or [[*values("agent")]]


def _shared(
    ui: Ui, name: str, status: AgentStatus, reported: Mapping[str, metadata.Token]
) -> list[tuple[Ink, str]]:
    if name == "state_icon":
        return [roster.icon(ui, status)]
    if name == "machine" and ui.preferences.remote:
        return [(ink.FAINT, ui.preferences.remote.machine)]
    token = reported.get(name[1:]) if name.startswith("$") else None
    return [(ink.FAINT, token.value)] if token else []


def _filled(rows: Rows, values: _Values) -> list[list[Span]]:
    filled = []
    for row in rows:
        line: list[Span] = []
        previous = ""
        for token in row:
            parts = values(token.token)
            text = "".join([part for _, part in parts])
            if text and (styled := token.styled(text)):
                if line:
                    close = previous == "state_icon" or token.token == "git_status"
                    line.append((ink.FAINT, " " if close else " · "))
                line += [(_restyled(look, styled), part) for look, part in parts]
                previous = token.token
        if line:
            filled.append(line)
    return filled


def _restyled(look: Ink, token: Token) -> Ink:
    bold = look.bold if token.bold is None else token.bold
    return Ink(token.fg or look.fg, bold=bold, dim=bool(token.dim))
