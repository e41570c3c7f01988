"""An agent's name, state and turns."""

import re
from typing import Any, ClassVar

from msgspec.structs import replace

from herdr.events import agents as events
from herdr.events.agents import AgentState, Evidence
from herdr.events.panes import PaneEvent
from herdr.model.agent_state import Agent, Departure
from herdr.model.applying import applies
from herdr.model.deciding import Command, Draft
from herdr.model.refusal import Refused
from herdr.model.state import Pane, Session

NAME = re.compile(r"[a-z][a-z0-9_-]{0,31}")


def find_agent(state: Session, target: str) -> Pane:
    """By the exact id of its pane, else by its name."""
    pane = state.panes.get(target) or named(state, target)
    if pane is None:
        raise Refused("agent_not_found", f"no agent is named {target:.80}; see `agent list`")
    if not pane.agent.present:
        raise Refused("agent_not_found", f"no agent runs in {pane.id}")
    return pane


def named(state: Session, name: str | None) -> Pane | None:
    return next((pane for pane in state.panes.values() if name and pane.agent.name == name), None)


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise Refused(
            "invalid_agent_name",
            "a name starts with a lower-case letter and has up to 32 of a-z 0-9 _ -",
        )


def check_name_is_free(state: Session, name: str) -> None:
    if owner := named(state, name):
        raise Refused("agent_name_taken", f"the agent in {owner.id} is already named {name}")


class AgentFact(Command, frozen=True):
    """Something that the actor of a terminal has seen or done. Its pane may be gone by now."""

    essential: ClassVar[bool] = True

    terminal: str

    def decide(self, draft: Draft) -> None:
        if pane := draft.state.terminal_pane(self.terminal):
            self.decide_for(draft, pane)

    def decide_for(self, draft: Draft, pane: Pane) -> None:
        raise NotImplementedError


class RecordState(AgentFact, frozen=True):
    """What the screen says. A `new_blocker` is a dialog that came after the last hook report."""

    state: AgentState
    evidence: Evidence
    host_focused: bool
    new_blocker: bool = False

    def decide_for(self, draft: Draft, pane: Pane) -> None:
        process, authority = pane.agent.process, pane.agent.authority
        if process is None:
            return
        if authority is None or (
            self.new_blocker and not authority.sole and authority.label == process.kind
        ):
            set_state(draft, pane.id, self.state, self.evidence, self.host_focused)
        else:
            set_state(draft, pane.id, authority.state, "hook", self.host_focused)


class RecordIntent(AgentFact, frozen=True):
    essential: ClassVar[bool] = False

    def decide_for(self, draft: Draft, pane: Pane) -> None:
        draft.emit(events.PromptIntended(pane.id))


class RecordSubmission(AgentFact, frozen=True):
    turn: int

    def decide_for(self, draft: Draft, pane: Pane) -> None:
        draft.emit(events.PromptSubmitted(pane.id, self.turn))


class RenameAgent(Command, frozen=True):
    target: str
    name: str | None

    def decide(self, draft: Draft) -> None:
        pane = find_agent(draft.state, self.target)
        if pane.agent.launch:
            raise Refused(
                "agent_launch_pending", "the agent is starting; rename it once it is ready"
            )
        if self.name == pane.agent.name:
            return
        if self.name is not None:
            check_name(self.name)
            check_name_is_free(draft.state, self.name)
        draft.emit(events.AgentRenamed(pane.id, self.name))


def set_state(
    draft: Draft, pane_id: str, state: AgentState, evidence: Evidence, host_focused: bool
) -> None:
    pane = draft.state.panes[pane_id]
    agent, launch = pane.agent, pane.agent.launch
    if state != agent.state:
        completes = state == "idle" and (
            agent.in_turn or (agent.state == "unknown" and not agent.starting)
        )
        watched = host_focused and pane.tab == draft.state.focused_tab
        starts_turn = _starts_turn(agent, state, evidence)
        seen = watched or not completes
        draft.emit(
            events.AgentStateChanged(
                pane_id, state, seen, draft.now, evidence, starts_turn, completes
            )
        )
    elif evidence != agent.evidence:
        draft.emit(events.AgentEvidenceChanged(pane_id, evidence))
    if launch and launch.kind == agent.label:
        if state == "idle":
            draft.emit(events.AgentLaunchEnded(pane_id, ready=True))
        elif state == "blocked" and launch.deadline is not None:
            draft.emit(events.AgentLaunchBlocked(pane_id))


def _starts_turn(agent: Agent, state: AgentState, evidence: Evidence) -> bool:
    """Loading an old conversation is no turn, and nor is a dialog at the start."""
    if agent.in_turn or (agent.launch and agent.launch.resuming):
        return False
    return state == "working" or (state == "blocked" and (evidence == "hook" or not agent.starting))


def set_label(draft: Draft, pane_id: str, label: str) -> None:
    if draft.state.panes[pane_id].agent.label != label:
        draft.emit(events.AgentDetected(pane_id, label))


def release(draft: Draft, pane: Pane) -> None:
    """Forget the pane's agent."""
    agent = pane.agent
    if agent.present or agent.parked or agent.resumable or agent.sequences:
        draft.emit(events.AgentReleased(pane.id, draft.now))
    if agent.state != "unknown":
        draft.emit(events.AgentStateChanged(pane.id, "unknown", True, draft.now))


def agent_of(state: Session, event: PaneEvent) -> Agent:
    return state.panes[event.pane].agent


def changed(state: Session, event: PaneEvent, /, **changes: Any) -> Session:
    return state.with_pane(event.pane, agent=replace(agent_of(state, event), **changes))


@applies(events.AgentDetected)
def _detected(state: Session, event: events.AgentDetected) -> Session:
    return changed(state, event, label=event.label)


@applies(events.AgentStateChanged)
def _state_changed(state: Session, event: events.AgentStateChanged) -> Session:
    agent, seq, idle = agent_of(state, event), state.state_change_seq + 1, event.state == "idle"
    return changed(
        replace(state, state_change_seq=seq),
        event,
        state=event.state,
        evidence=event.evidence,
        seen=event.seen,
        since=event.at,
        state_change_seq=seq,
        completion_seq=seq if event.completes else None,
        turn=agent.turn + event.starts_turn,
        in_turn=event.starts_turn or (agent.in_turn and not idle),
        starting=agent.starting and not (idle or event.starts_turn),
    )


@applies(events.AgentEvidenceChanged)
def _evidence_changed(state: Session, event: events.AgentEvidenceChanged) -> Session:
    return changed(state, event, evidence=event.evidence)


@applies(events.AgentSeen)
def _seen(state: Session, event: events.AgentSeen) -> Session:
    return changed(state, event, seen=True, since=event.at)


@applies(events.AgentRenamed)
def _renamed(state: Session, event: events.AgentRenamed) -> Session:
    return changed(state, event, name=event.name)


@applies(events.AgentReleased)
def _released(state: Session, event: events.AgentReleased) -> Session:
    agent = agent_of(state, event)
    departure = Departure(agent.process.kind, event.at) if agent.process else None
    fresh = Agent(generation=agent.generation + 1, last_departure=departure)
    return state.with_pane(event.pane, agent=fresh)


def _unchanged(state: Session, _: PaneEvent) -> Session:
    return state


applies(events.PromptIntended)(_unchanged)
applies(events.PromptSubmitted)(_unchanged)
