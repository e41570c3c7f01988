"""The agent in a pane."""

from msgspec.structs import replace

from herdr.events.agents import AgentDetected, AgentReleased, AgentSeen, AgentStateChanged
from herdr.model.agent_state import Agent
from herdr.model.applying import applies
from herdr.model.deciding import Draft
from herdr.model.state import Pane, Session


def release(draft: Draft, pane: Pane) -> None:
    if pane.agent.present:
        draft.emit(AgentReleased(pane.id))


@applies(AgentDetected)
def _detected(state: Session, event: AgentDetected) -> Session:
    agent = replace(state.panes[event.pane].agent, label=event.label)
    return state.with_pane(event.pane, agent=agent)


@applies(AgentStateChanged)
def _state_changed(state: Session, event: AgentStateChanged) -> Session:
    seq = state.state_change_seq + 1
    agent = replace(
        state.panes[event.pane].agent,
        state=event.state,
        seen=event.seen,
        since=event.at,
        state_change_seq=seq,
    )
    return replace(state.with_pane(event.pane, agent=agent), state_change_seq=seq)


@applies(AgentSeen)
def _seen(state: Session, event: AgentSeen) -> Session:
    agent = replace(state.panes[event.pane].agent, seen=True, since=event.at)
    return state.with_pane(event.pane, agent=agent)


@applies(AgentReleased)
def _released(state: Session, event: AgentReleased) -> Session:
    return state.with_pane(event.pane, agent=Agent())
