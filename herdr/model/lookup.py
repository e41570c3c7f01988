"""From an id as a caller wrote it to the thing that it names. None names the focused one."""

import re

from herdr.events import ids
from herdr.model.refusal import Refused
from herdr.model.state import Pane, Session, Tab, Workspace

NUMBER = "([0-9]{1,9})"
_EXAMPLES = {"workspace": "w1", "tab": "w1:t1", "pane": "w1:p1"}


def find_workspace(state: Session, written: str | None) -> Workspace:
    found = _workspace(state, state.focused_workspace if written is None else written)
    if found is None:
        raise _missing("workspace", written)
    return found


def find_tab(state: Session, written: str | None) -> Tab:
    wanted = state.focused_tab if written is None else written
    found = state.tabs.get(wanted) or _tab_by_position(state, wanted) if wanted else None
    if found is None:
        raise _missing("tab", written)
    return found


def find_pane(state: Session, written: str | None) -> Pane:
    found = pane_or_none(state, written)
    if found is None:
        raise _missing("pane", written)
    return found


def pane_or_none(state: Session, written: str | None) -> Pane | None:
    wanted = state.focused_pane if written is None else written
    return state.panes.get(wanted) or _pane_by_other_name(state, wanted) if wanted else None


def active_pane(state: Session, workspace: Workspace) -> Pane:
    return state.panes[state.tabs[workspace.active_tab].focused]


def _missing(kind: str, written: str | None) -> Refused:
    if written is None:
        return Refused(f"{kind}_not_found", f"no {kind} is focused")
    example = _EXAMPLES[kind]
    is_well_formed = re.fullmatch(example.replace("1", "[0-9A-Z]+"), written)
    hint = "" if is_well_formed else f"; a {kind}'s id looks like {example}"
    return Refused(f"{kind}_not_found", f"{kind} {written} not found{hint}")


def _workspace(state: Session, written: str | None) -> Workspace | None:
    if written is None:
        return None
    if written in state.workspaces:
        return state.workspaces[written]
    match = re.fullmatch(f"(?:w_)?{NUMBER}", written)
    if match and 1 <= int(match[1]) <= len(state.workspaces):
        return list(state.workspaces.values())[int(match[1]) - 1]
    return None


def _tab_by_position(state: Session, written: str) -> Tab | None:
    match = re.fullmatch(f"(.+):{NUMBER}", written) or re.fullmatch(f"t_(.+)_{NUMBER}", written)
    workspace = match and _workspace(state, match[1])
    if match and workspace and 1 <= int(match[2]) <= len(workspace.tabs):
        return state.tabs[workspace.tabs[int(match[2]) - 1]]
    return None


def _pane_by_other_name(state: Session, written: str) -> Pane | None:
    if match := re.fullmatch(f"p_(?:.+_)?{NUMBER}", written):
        return next((pane for pane in state.panes.values() if pane.serial == int(match[1])), None)
    if (match := re.fullmatch(f"(.+)-{NUMBER}", written)) and (home := _workspace(state, match[1])):
        return state.panes.get(ids.pane_id(home.id, int(match[2])))
    return next((pane for pane in state.panes.values() if written in pane.former_ids), None)
