"""Turning a session that the original Herdr saved into events, under the ids that it had."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import astuple

from herdr.events import ids
from herdr.events.importing import WorkspaceImported
from herdr.events.panes import PaneOpened
from herdr.events.tabs import Node, Split, Stage, TabFocused, TabOpened
from herdr.events.workspaces import Sidebar, WorkspaceOpened, Worktree
from herdr.model import launches, tree
from herdr.model.agent_state import Agent
from herdr.model.agents import NAME
from herdr.model.applying import applies
from herdr.model.deciding import Command, Draft
from herdr.model.lookup import active_pane
from herdr.model.opening import MAX_DEPTH
from herdr.model.properties import SetSidebar
from herdr.model.refusal import Refused
from herdr.model.saved_session import SavedNode, SavedPane, SavedSession, SavedTab, SavedWorkspace
from herdr.model.state import Session

# Each one starts a shell.
MAX_PANES = 2000

_WORKSPACE_ID = re.compile(f"w[{ids.DIGITS}]{{1,6}}")


class ImportSession(Command, frozen=True):
    """The panes open with no process, and are then restored as after any cold start."""

    saved: SavedSession
    stage: Stage
    home: str
    terminals: Iterator[str]
    place_of: Callable[[str], str]

    def decide(self, draft: Draft) -> None:
        saved = self.saved
        layouts = [tab.layout for w in saved.workspaces for tab in w.all_tabs if tab.layout]
        if any(layout.is_deeper_than(MAX_DEPTH) for layout in layouts):
            raise Refused("import_failed", f"a tab is more than {MAX_DEPTH} splits deep")
        if sum(len(layout.pane_keys()) for layout in layouts) > MAX_PANES:
            raise Refused("import_failed", f"it has more than {MAX_PANES} panes")

        written = [workspace.id or "" for workspace in saved.workspaces]
        numbers = [ids.counter_of(text) if _WORKSPACE_ID.fullmatch(text) else 0 for text in written]
        for index, number in enumerate(_distinct(numbers, 1)):
            if any(tab.layout for tab in saved.workspaces[index].all_tabs):
                workspace = ids.workspace_id(number)
                self._workspace(draft, workspace, saved.workspaces[index])
                if index == saved.active:
                    draft.focus(active_pane(draft.state, draft.state.workspaces[workspace]).id)
        sidebar = saved.sidebar_width, saved.sidebar_section_split, saved.collapsed_space_keys
        SetSidebar(Sidebar(*sidebar)).decide(draft)

    def _workspace(self, draft: Draft, workspace: str, saved: SavedWorkspace) -> None:
        tabs, space = saved.all_tabs, saved.worktree_space
        first = next((pane.cwd for tab in tabs for pane in tab.panes.values()), None)
        directory = saved.identity_cwd or first or self.home
        worktree = None if space is None else Worktree(*astuple(space))
        draft.emit(
            WorkspaceOpened(workspace, saved.custom_name, self.place_of(directory), worktree)
        )

        keys = [key for tab in tabs if tab.layout for key in tab.layout.pane_keys()]
        numbers = [saved.public_pane_numbers.get(str(key), 0) for key in keys]
        panes = (
            ids.pane_id(workspace, n) for n in _distinct(numbers, saved.next_public_pane_number)
        )
        numbers = [*saved.public_tab_numbers, *[0] * len(tabs)][: len(tabs)]
        for index, number in enumerate(_distinct(numbers, saved.next_public_tab_number)):
            tab = ids.tab_id(workspace, number)
            if (layout := tabs[index].layout) is not None:
                self._tab(draft, tab, tabs[index], layout, panes, directory)
                if (
                    index == saved.active_tab
                    and draft.state.workspaces[workspace].active_tab != tab
                ):
                    draft.emit(TabFocused(tab))
        counters = saved.next_public_tab_number, saved.next_public_pane_number
        draft.emit(WorkspaceImported(workspace, *counters))

    def _tab(
        self,
        draft: Draft,
        tab: str,
        saved: SavedTab,
        layout: SavedNode,
        pane_ids: Iterator[str],
        directory: str,
    ) -> None:
        panes = list(zip(layout.pane_keys(), pane_ids, strict=False))
        by_key, first = dict(panes), panes[0][1]
        root = by_key.get(saved.root_pane, first)
        draft.emit(TabOpened(tab, saved.custom_name, root, self.stage))
        for key, pane in panes:
            was = saved.panes.get(str(key), SavedPane())
            cwd = was.cwd or directory
            draft.emit(PaneOpened(pane, next(self.terminals), tab, cwd, was.label, "herdr"))
            launches.adopt(draft, pane, _agent(was))
        draft.lay_out(
            tab,
            layout=_layout(layout, (pane for _, pane in panes)),
            focused=by_key.get(saved.focused, first),
            zoomed=saved.zoomed and len(panes) > 1,
        )


def _agent(saved: SavedPane) -> Agent:
    name, conversation = saved.agent_name, saved.agent_session
    # The conversation's id will be typed into a shell.
    if conversation is None or not conversation.value.isprintable():
        return Agent()
    return Agent(name=name if NAME.fullmatch(name or "") else None, conversation=conversation)


def _distinct(numbers: Sequence[int], unused: int) -> Iterator[int]:
    """`numbers`, with a new one for each that is missing (0) or repeated."""
    fresh, taken = itertools.count(max(unused, max(numbers, default=0) + 1)), {0}
    for number in numbers:
        yield next(fresh) if number in taken else number
        taken.add(number)


def _layout(node: SavedNode, panes: Iterator[str]) -> Node:
    if (split := node.split) is None:
        return next(panes)
    first, second = _layout(split.first, panes), _layout(split.second, panes)
    return Split(split.side, tree.clamp_ratio(split.ratio), first, second)


@applies(WorkspaceImported)
def _workspace_imported(state: Session, event: WorkspaceImported) -> Session:
    workspace = state.workspaces[event.workspace]
    return state.with_workspace(
        workspace.id,
        next_tab=max(workspace.next_tab, event.next_tab),
        next_pane=max(workspace.next_pane, event.next_pane),
    )
