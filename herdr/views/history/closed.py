"""What was closed and has not been reopened."""

import itertools
from collections.abc import Iterator
from typing import Literal

from herdr.events.panes import PaneClosed, PaneExited
from herdr.events.worktrees import WorktreeRemoved
from herdr.journal.errors import Expired
from herdr.journal.replay import Replay, Step
from herdr.model import Pane, Refused, Session
from herdr.model.change import method_of
from herdr.model.reopening import missing_from
from herdr.protocol.methods.history import ClosedInfo, ClosedList
from herdr.views.history.moments import state_at

REOPEN_DAYS = 30

_Close = tuple[Step[Session], list[Pane]]


def horizon(past: Replay[Session], now: int) -> int:
    """What closed up to this seq stays closed: its environment variables are not kept for ever."""
    try:
        return past.reader.seq_at(now - REOPEN_DAYS * 86_400_000)
    except Expired:
        return past.reader.bases()[0]


def closed_list(
    past: Replay[Session], newest: int, state: Session, now: int, limit: int
) -> ClosedList:
    found = _closed(_closes(past, newest, now), state)
    return ClosedList(list(itertools.islice(found, limit)))


def open_at(
    past: Replay[Session], newest: int, state: Session, now: int, at: int | str
) -> tuple[Session, list[Pane]]:
    """The session at a seq or a time, and those of its panes that are closed now."""
    seq, then = state_at(past, newest, at, now)
    if seq < (oldest := horizon(past, now)):
        raise Refused(
            Expired.code, f"reopen goes back {REOPEN_DAYS} days, which is to seq {oldest}"
        )
    if panes := missing_from(state, then.panes_in()):
        return then, panes
    raise Refused("nothing_to_reopen", f"everything that was open at seq {seq} is open")


def find(
    past: Replay[Session], newest: int, state: Session, now: int, former_id: str | None
) -> tuple[Session, list[Pane]]:
    """The closed panes of the workspace, tab or pane with this id, and the session that had them.

    With no id, all that the last close took, which for a group of worktrees is several workspaces.
    """
    is_open = any(former_id in kind for kind in (state.workspaces, state.tabs, state.panes))
    for step, closed in () if is_open else _closes(past, newest, now):
        named = [p for p in closed if former_id in (None, p.workspace, p.tab, p.id)]
        if panes := missing_from(state, named):
            return step.before, panes
        if named and former_id is not None:
            is_open = True
            break
    if former_id is None:
        raise Refused("nothing_to_reopen", "nothing is closed")
    if is_open:
        raise Refused("nothing_to_reopen", f"{former_id} is open, or has been reopened")
    raise Refused("closed_not_found", f"{former_id} is not in `herdr reopen --list`")


def _closes(past: Replay[Session], newest: int, now: int) -> Iterator[_Close]:
    """Newest first. Without panes that went with their worktree, then or after a reopening."""
    oldest, deleted = horizon(past, now), set[str]()
    for base, end in reversed(past.reader.spans(oldest, newest)):
        if past.reader.mentions(base, PaneClosed.stored_name):
            for step in reversed(list(filter(_closed_panes, past.steps(max(base, oldest), end)))):
                panes = _closed_panes(step)
                if any(isinstance(event, WorktreeRemoved) for event in step.events):
                    deleted.update(pane.first_terminal for pane in panes)
                yield step, [pane for pane in panes if pane.first_terminal not in deleted]


def _closed_panes(step: Step[Session]) -> list[Pane]:
    return [step.before.panes[e.pane] for e in step.events if isinstance(e, PaneClosed)]


def _closed(closes: Iterator[_Close], state: Session) -> Iterator[ClosedInfo]:
    listed: set[str] = set()
    for step, closed in closes:
        wholes: dict[str, list[Pane]] = {}
        for pane in missing_from(state, closed):
            if pane.first_terminal not in listed:
                listed.add(pane.first_terminal)
                wholes.setdefault(_largest_closed(step.after, pane), []).append(pane)
        for former_id, panes in wholes.items():
            yield _describe(step, former_id, panes)


def _largest_closed(after: Session, pane: Pane) -> str:
    if pane.workspace not in after.workspaces:
        return pane.workspace
    return pane.id if pane.tab in after.tabs else pane.tab


def _describe(step: Step[Session], former_id: str, panes: list[Pane]) -> ClosedInfo:
    then, first = step.before, panes[0]
    kind: Literal["workspace", "tab", "pane"] = "workspace"
    names = [then.workspaces[first.workspace].title]
    if former_id != first.workspace:
        kind = "tab"
        names.append(then.tab_title(then.tabs[first.tab]))
    if former_id == first.id:
        kind = "pane"
        names += [first.label] if first.label else []
    exited = any(isinstance(event, PaneExited) for event in step.events)
    return ClosedInfo(
        id=former_id,
        kind=kind,
        label=" / ".join(names),
        cwd=first.cwd,
        pane_count=len(panes),
        agents=[name for pane in panes if (name := pane.agent.name or pane.agent.label)],
        cause="exit" if exited else method_of(step.record.cause),
        seq=step.record.seq,
        closed_at=step.record.ts,
    )
