"""What hooks report about a pane's agent, and whether each report counts."""

from typing import Literal

from msgspec import Struct

from herdr.events import agents as events
from herdr.events.agents import AgentState, Authority, Conversation, HeldReport
from herdr.model import agents
from herdr.model.agent_state import Agent
from herdr.model.agents import agent_of, changed
from herdr.model.applying import applies
from herdr.model.deciding import Command, Draft
from herdr.model.lookup import find_pane
from herdr.model.refusal import Refused
from herdr.model.state import Pane, Session

START_SOURCES = ("startup", "resume", "clear", "compact", "branch", "new", "fork", "select")
# How long a hook of an agent that has exited may still be on its way.
LATE_REPORT_MS = 5000
MAX_SOURCES = 32


class Reporter(Struct, frozen=True):
    """A source and the agent that it speaks of. Only the agent's own integration has a `role`."""

    source: str
    label: str
    known_kind: bool = False
    role: Literal["lifecycle", "session"] | None = None
    session_replaced_on: tuple[str, ...] = ()
    session_from_state: bool = False


class HookCommand(Command, frozen=True):
    pane: str
    sequence: int | None

    def decide(self, draft: Draft) -> None:
        self.weigh(draft, find_pane(draft.state, self.pane))

    def weigh(self, draft: Draft, pane: Pane) -> str | None:
        """Emit what the report changes. Returns why it is ignored, if it is."""
        raise NotImplementedError

    def _stale(self, agent: Agent, source: str) -> str | None:
        last = agent.sequences.get(source)
        if last is None:
            full = self.sequence is not None and len(agent.sequences) >= MAX_SOURCES
            return f"the pane already has {MAX_SOURCES} sources that use seq" if full else None
        if self.sequence is None:
            return f"{source} has used seq before, so each of its reports needs one"
        return f"seq {self.sequence} is not above {last}" if self.sequence <= last else None

    def _take_sequence(self, draft: Draft, pane: Pane, source: str) -> None:
        if self.sequence is not None:
            draft.emit(events.AgentReportSequenced(pane.id, source, self.sequence))


class Report(HookCommand, frozen=True):
    reporter: Reporter
    conversation: Conversation | None
    host_focused: bool
    has_resume_command: bool = False

    def _conflict(self, draft: Draft, agent: Agent) -> str | None:
        reporter, departure = self.reporter, agent.last_departure
        if reporter.known_kind and agent.process and agent.process.kind != reporter.label:
            return f"the pane runs {agent.process.kind}, not {reporter.label}"
        if (
            departure
            and departure.kind == reporter.label
            and draft.now - departure.at < LATE_REPORT_MS
        ):
            return f"{reporter.label} has just exited"
        owner = agent.conversation.source if agent.conversation and not agent.parked else None
        if owner not in (None, reporter.source) and not (reporter.role and agent.process):
            return f"{owner} owns the pane's agent session"
        return None

    def _accept(self, draft: Draft, pane: Pane) -> None:
        if pane.agent.parked:
            agents.release(draft, pane)
        self._take_sequence(draft, pane, self.reporter.source)
        if self.has_resume_command and pane.agent.resume_source != self.reporter.source:
            draft.emit(events.AgentResumeCommandChanged(pane.id, self.reporter.source))

    def _other_session(self, agent: Agent, start_source: str | None) -> str | None:
        """A run nested in the agent's own reports a session too, and must not take the pane."""
        current = agent.conversation
        if current is None or self.conversation in (None, current) or agent.parked:
            return None
        if current.source != self.reporter.source:
            return None
        if (start_source or "none") in self.reporter.session_replaced_on:
            return None
        # A resumed agent may go on under a new id, which its first report then gives.
        if start_source and not agent.anchored and agent.launch and agent.launch.resuming:
            return None
        return "the report is about another session than the pane's"

    def _keep_conversation(self, draft: Draft, pane_id: str, anchors: bool) -> None:
        agent = draft.state.panes[pane_id].agent
        same = self.conversation == agent.conversation
        if self.conversation is None or (same and (agent.anchored or not anchors)):
            return
        draft.emit(events.AgentConversationChanged(pane_id, self.conversation, anchors))
        if agent.conversation and not same and agent.name and not agent.launched:
            draft.emit(events.AgentRenamed(pane_id, None))


class ReportState(Report, frozen=True, kw_only=True):
    state: AgentState

    def weigh(self, draft: Draft, pane: Pane) -> str | None:
        agent, reporter = pane.agent, self.reporter
        if reason := self._conflict(draft, agent) or self._stale(agent, reporter.source):
            return reason
        if reporter.role == "session":
            if reporter.session_from_state and not self._other_session(agent, None):
                self._accept(draft, pane)
                self._keep_conversation(draft, pane.id, anchors=False)
            if self.has_resume_command:
                return None
            return f"{reporter.source} reports only sessions; the screen decides the state"
        if reporter.role == "lifecycle" and (reason := self._too_early(agent)):
            return reason + self._hold(draft, pane)
        if agent.resume_source not in (None, reporter.source) and not agent.parked:
            draft.emit(events.AgentResumeCommandChanged(pane.id, None))
        self._accept(draft, pane)
        authority = Authority(reporter.source, reporter.label, self.state, bool(reporter.role))
        _take_authority(draft, pane.id, authority, self.host_focused)
        return None

    def _too_early(self, agent: Agent) -> str | None:
        if agent.process is None:
            return f"{self.reporter.label} is not running in the pane"
        if not agent.anchored or self.conversation not in (None, agent.conversation):
            return "no report with a start source has made this session the pane's"
        return None

    def _hold(self, draft: Draft, pane: Pane) -> str:
        held = pane.agent.held_report
        if self.conversation is None or self.sequence is None:
            return ""
        if held is None or held.sequence < self.sequence:
            report = HeldReport(self.conversation, self.state, self.sequence)
            draft.emit(events.AgentReportHeld(pane.id, report))
        return "; the newest state is held until then"


class ReportSession(Report, frozen=True, kw_only=True):
    start_source: str | None

    def weigh(self, draft: Draft, pane: Pane) -> str | None:
        agent, reporter = pane.agent, self.reporter
        if reporter.role is None:
            return self._weigh_custom(draft, pane)
        start = self.start_source if self.start_source in START_SOURCES else None
        # What the user picks in the agent's own UI comes from another process, with no clock.
        picked = (
            start == "select" and self.sequence is None and start in reporter.session_replaced_on
        )
        if reason := (
            self._conflict(draft, agent)
            or (None if picked else self._stale(agent, reporter.source))
            or self._other_session(agent, start)
        ):
            return reason
        if self.conversation is None:
            return "the report names no valid session"
        self._accept(draft, pane)
        ordered = picked or self.sequence is not None or reporter.role == "session"
        self._keep_conversation(draft, pane.id, anchors=start is not None and ordered)
        if agent.ignores_screen and self.conversation != agent.conversation:
            draft.emit(events.AgentAuthorityChanged(pane.id, None))
        take_held_report(draft, pane.id, self.host_focused)
        return None

    def _weigh_custom(self, draft: Draft, pane: Pane) -> str | None:
        source = self.reporter.source
        if not self.has_resume_command:
            return "only an agent's own integration can name its session; send resume_argv"
        if not _holds(pane.agent, self.reporter):
            raise Refused("resume_not_accepted", f"{source} must first report the agent's state")
        if reason := self._stale(pane.agent, source):
            return reason
        self._accept(draft, pane)
        return None


class ReleaseAgent(HookCommand, frozen=True):
    reporter: Reporter

    def weigh(self, draft: Draft, pane: Pane) -> str | None:
        source = self.reporter.source
        if self.reporter.role:
            return f"the agent of {source} is released when its process exits"
        if not _holds(pane.agent, self.reporter):
            return f"{source} does not hold the pane for {self.reporter.label}"
        if reason := self._stale(pane.agent, source):
            return reason
        drop_authority(draft, pane)
        self._take_sequence(draft, pane, source)
        return None


class ClearAuthority(HookCommand, frozen=True):
    """With a `source`, only that source's."""

    source: str | None

    def weigh(self, draft: Draft, pane: Pane) -> str | None:
        agent = pane.agent
        holder = agent.authority_source or (agent.conversation and agent.conversation.source)
        if not holder or self.source not in (None, holder):
            return f"{self.source or 'a hook'} does not hold the pane"
        if self.source and (reason := self._stale(agent, holder)):
            return reason
        if agent.conversation:
            draft.emit(events.AgentConversationChanged(pane.id, None))
        drop_authority(draft, draft.state.panes[pane.id])
        if self.source:
            self._take_sequence(draft, pane, holder)
        return None


def drop_authority(draft: Draft, pane: Pane) -> None:
    agent = pane.agent
    if agent.process is None:
        agents.release(draft, pane)
        for source, sequence in agent.sequences.items():  # Late reports must stay late.
            draft.emit(events.AgentReportSequenced(pane.id, source, sequence))
        return
    if agent.authority:
        draft.emit(events.AgentAuthorityChanged(pane.id, None))
    if agent.resume_source:
        draft.emit(events.AgentResumeCommandChanged(pane.id, None))
    agents.set_label(draft, pane.id, agent.process.kind)


def take_held_report(draft: Draft, pane_id: str, host_focused: bool) -> None:
    agent = draft.state.panes[pane_id].agent
    held = agent.held_report
    if held and agent.process and agent.anchored and held.conversation == agent.conversation:
        source, label = held.conversation.source, held.conversation.agent
        draft.emit(events.AgentReportHeld(pane_id, None))
        if held.sequence > agent.sequences.get(source, -1):
            draft.emit(events.AgentReportSequenced(pane_id, source, held.sequence))
        _take_authority(draft, pane_id, Authority(source, label, held.state, True), host_focused)


def _holds(agent: Agent, reporter: Reporter) -> bool:
    return (agent.authority_source, agent.label) == (reporter.source, reporter.label)


def _take_authority(draft: Draft, pane_id: str, authority: Authority, host_focused: bool) -> None:
    if authority != draft.state.panes[pane_id].agent.authority:
        draft.emit(events.AgentAuthorityChanged(pane_id, authority))
    agents.set_label(draft, pane_id, authority.label)
    agents.set_state(draft, pane_id, authority.state, "hook", host_focused)


@applies(events.AgentAuthorityChanged)
def _authority_changed(state: Session, event: events.AgentAuthorityChanged) -> Session:
    return changed(state, event, authority=event.authority)


@applies(events.AgentConversationChanged)
def _conversation_changed(state: Session, event: events.AgentConversationChanged) -> Session:
    return changed(state, event, conversation=event.conversation, anchored=event.anchored)


@applies(events.AgentReportHeld)
def _report_held(state: Session, event: events.AgentReportHeld) -> Session:
    return changed(state, event, held_report=event.report)


@applies(events.AgentReportSequenced)
def _sequenced(state: Session, event: events.AgentReportSequenced) -> Session:
    sequences = agent_of(state, event).sequences | {event.source: event.sequence}
    return changed(state, event, sequences=sequences)


@applies(events.AgentResumeCommandChanged)
def _resume_command_changed(state: Session, event: events.AgentResumeCommandChanged) -> Session:
    return changed(state, event, resume_source=event.source)
