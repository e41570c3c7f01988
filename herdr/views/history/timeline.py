"""What each agent was doing, and when."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from herdr.events.agents import AgentStatus
from herdr.events.panes import PaneEvent, PaneRestored
from herdr.journal.errors import Expired
from herdr.journal.replay import Replay, Step
from herdr.model import Pane, Session
from herdr.model.agent_state import ATTENTION
from herdr.protocol.methods.history import AgentTimeline, Span, Timeline
from herdr.views.history.moments import parse_time


@dataclass(slots=True)
class _Stay:
    """One agent in one terminal. `pane` and `workspace` are as last seen."""

    pane: Pane
    workspace: str
    since: int
    turns: int
    running: bool = True
    spans: list[Span] = field(default_factory=list)

    def end_span(self, at: int) -> None:
        if at > self.since:
            self.spans.append(Span(self.pane.agent.status, self.since, at))
            self.since = at

    def describe(self) -> AgentTimeline:
        spent = Counter[AgentStatus]()
        for span in self.spans:
            spent[span.status] += span.end - span.start
        return AgentTimeline(
            pane_id=self.pane.id,
            workspace=self.workspace,
            running=self.running,
            turns=self.turns,
            working_ms=spent["working"],
            blocked_ms=spent["blocked"],
            unseen_ms=spent["done"],
            idle_ms=spent["idle"],
            spans=self.spans,
            agent=self.pane.agent.label,
            name=self.pane.agent.name,
        )


class _Recorder:
    def __init__(self, state: Session, start: int) -> None:
        self.stays: list[_Stay] = []
        self.last_heard = start
        self._state = state
        self._current: dict[str, _Stay] = {}
        self._restoring_since: int | None = None
        for pane in state.panes_in():
            self._observe(pane.terminal, start)

    def add(self, step: Step[Session]) -> None:
        touched = [event for event in step.events if isinstance(event, PaneEvent)]
        if any(isinstance(event, PaneRestored) for event in touched):
            # The session was down since its last event, and no agent worked meanwhile.
            if self._restoring_since is None:
                self._restoring_since = self.last_heard
        elif touched:
            self._restoring_since = None
        self._state = step.after
        self.last_heard = max(self.last_heard, step.record.ts)
        for event in touched:
            pane = step.after.panes.get(event.pane) or step.before.panes.get(event.pane)
            if pane is not None:
                self._observe(pane.terminal, self.last_heard)

    def finish(self, end: int, running: bool) -> None:
        for terminal, stay in self._current.items():
            self._observe(terminal, end)
            stay.end_span(end)
            stay.running = running

    def _observe(self, terminal: str, at: int) -> None:
        pane, stay = self._state.terminal_pane(terminal), self._current.get(terminal)
        if stay is not None and not (pane is not None and _same_agent(stay.pane, pane)):
            stay.end_span(self._restoring_since or at)
            stay.running = False
            del self._current[terminal]
            stay = None
        if pane is None or not pane.agent.present:
            return
        workspace = self._state.workspaces[pane.workspace].title
        if stay is None:
            self._current[terminal] = _Stay(pane, workspace, at, turns=int(_is_busy(pane)))
            self.stays.append(self._current[terminal])
            return
        if self._restoring_since is not None:
            stay.end_span(self._restoring_since)
            stay.since = at
        elif pane.agent.status != stay.pane.agent.status:
            stay.end_span(at)
        stay.turns += _is_busy(pane) and not _is_busy(stay.pane)
        stay.pane, stay.workspace = pane, workspace


def _is_busy(pane: Pane) -> bool:
    return pane.agent.state in ("working", "blocked")


def _same_agent(before: Pane, after: Pane) -> bool:
    labels = {before.agent.label, after.agent.label} - {None}
    return after.agent.present and len(labels) <= 1


def timeline(past: Replay[Session], newest: int, since: str, now: int, running: bool) -> Timeline:
    """Until `now`; for a stopped session, until its last event."""
    start = min(parse_time(since, now), now)
    try:
        seq = min(past.reader.seq_at(start), newest)
    except Expired:
        seq = past.reader.bases()[0]
        start = next((record.ts for record in past.reader.records(seq)), start)
    recorder = _Recorder(past.state_at(seq)[1], start)
    for step in past.steps(seq, newest):
        recorder.add(step)
    end = max(recorder.last_heard, now if running else 0)
    recorder.finish(end, running)
    return Timeline(start, end, [stay.describe() for stay in recorder.stays])


def bar(spans: Sequence[Span], start: int, end: int, width: int) -> list[AgentStatus | None]:
    """A status per cell. Idle gives way to any other, so that a short turn still shows."""
    spent = [Counter[AgentStatus]() for _ in range(width)]
    cell = max(1, end - start) / width
    for span in spans:
        first, last = (span.start - start) / cell, (span.end - start) / cell
        for index in range(max(0, int(first)), min(width, int(last) + 1)):
            if (share := min(last, index + 1) - max(first, index)) > 1e-9:
                spent[index][span.status] += max(1, round(share * cell))
    return [_most_telling(times) for times in spent]


def _most_telling(spent: Counter[AgentStatus]) -> AgentStatus | None:
    def weight(status: AgentStatus) -> tuple[bool, int]:
        return ATTENTION[status] > ATTENTION["idle"], spent[status]

    return max(spent, key=weight, default=None)
