"""What each agent was doing, and when."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from herdr.events.agents import AgentStatus
from herdr.events.panes import PaneClosed, PaneEvent, PaneMoved, PaneRestored
from herdr.journal.errors import Expired
from herdr.journal.replay import Replay, Step
from herdr.model import Pane, Session
from herdr.model.agent_state import Agent
from herdr.protocol.methods.history import AgentTimeline, Span, Timeline
from herdr.views.history.moments import parse_time

# The panes of one cold start are restored within this time of each other.
_ONE_START_MS = 60_000
# The stored names, or their beginnings, of the events that can change a row.
_TELLING = ("agent.", PaneClosed.stored_name, PaneMoved.stored_name, PaneRestored.stored_name)


@dataclass(slots=True)
class _Row:
    """One kind of agent in one pane, however often resumed or reopened, as it was last seen."""

    pane: Pane
    workspace: str = ""
    since: int = 0
    turns: int = 0
    running: bool = False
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
        self.rows: dict[tuple[str, str], _Row] = {}
        self.last_heard = start
        self._state = state
        self._running: dict[str, _Row] = {}
        self._down_since = self._last_restore = 0
        for pane in state.panes_in():
            self._observe(pane.terminal, start)

    def add(self, step: Step[Session]) -> None:
        before, self._state = self.last_heard, step.after
        self.last_heard = now = max(before, step.record.ts)
        for event in step.events:
            if not isinstance(event, PaneEvent):
                continue
            pane = step.after.panes.get(event.pane) or step.before.panes.get(event.pane)
            if pane is not None and isinstance(event, PaneRestored):
                # The session has been down since its last event, and no agent worked meanwhile.
                if now - self._last_restore > _ONE_START_MS:
                    self._down_since = before
                self._last_restore = now
                self._leave(pane.terminal, self._down_since)
            elif pane is not None:
                self._observe(pane.terminal, now)

    def finish(self, end: int, running: bool) -> None:
        for terminal, row in list(self._running.items()):
            self._observe(terminal, end)
            row.end_span(end)
            row.running = running

    def _leave(self, terminal: str, at: int) -> None:
        if row := self._running.pop(terminal, None):
            row.end_span(at)

    def _observe(self, terminal: str, at: int) -> None:
        pane, row = self._state.terminal_pane(terminal), self._running.get(terminal)
        if row is not None and (pane is None or _stay(pane.agent) != _stay(row.pane.agent)):
            self._leave(terminal, at)
        if pane is None or pane.agent.label is None:
            return
        row = self.rows.setdefault((pane.first_terminal, pane.agent.label), _Row(pane))
        if terminal not in self._running:
            self._running[terminal], row.since = row, at
            row.turns += pane.agent.in_turn
        else:
            row.turns += pane.agent.turn - row.pane.agent.turn
            if pane.agent.status != row.pane.agent.status:
                row.end_span(at)
        row.pane, row.workspace = pane, self._state.workspaces[pane.workspace].title


def _stay(agent: Agent) -> tuple[int, str | None]:
    return agent.generation, agent.label


def timeline(past: Replay[Session], newest: int, since: str, now: int, running: bool) -> Timeline:
    """Until `now`; for a stopped session, until its last event."""
    start = min(parse_time(since, now), now)
    try:
        seq = min(past.reader.seq_at(start), newest)
    except Expired:
        seq = past.reader.bases()[0]
        start = next((record.ts for record in past.reader.records(seq)), start)
    recorder = _Recorder(past.state_at(seq)[1], start)
    for step in _telling_steps(past, seq, newest):
        recorder.add(step)
    end = max(recorder.last_heard, now if running else 0)
    recorder.finish(end, running)
    return Timeline(start, end, [row.describe() for row in recorder.rows.values()])


def _telling_steps(past: Replay[Session], after: int, until: int) -> Iterator[Step[Session]]:
    """A segment that says nothing of agents only matters for when the session was last alive."""
    spans = past.reader.spans(after, until)
    telling = [past.reader.mentions(base, *_TELLING) for base, _ in spans] + [True]
    for index, (base, end) in enumerate(spans):
        if telling[index] or telling[index + 1]:
            yield from past.steps(max(base, after), end)
