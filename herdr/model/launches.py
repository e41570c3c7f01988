"""An agent's process: launched, found, gone, and resumed."""

from typing import ClassVar

from msgspec.structs import replace

from herdr.events import agents as events
from herdr.events.agents import Launch, Parked, Process
from herdr.model import agents, hooks
from herdr.model.agent_state import Agent
from herdr.model.agents import AgentFact, agent_of, changed
from herdr.model.applying import applies
from herdr.model.deciding import Command, Draft
from herdr.model.refusal import Refused
from herdr.model.state import Pane, Session

DEFAULT_TIMEOUT_MS = 30_000
TIMEOUTS_MS = range(3001, 300_001)


class LaunchAgent(Command, frozen=True):
    pane: str
    kind: str
    name: str
    timeout_ms: int

    def decide(self, draft: Draft) -> None:
        agents.check_name_is_free(draft.state, self.name)
        pane = draft.state.panes.get(self.pane)
        if pane is None:
            raise Refused("agent_pane_not_found", f"no pane has the id {self.pane:.80}")
        if pane.agent.present:
            raise Refused("agent_pane_busy", f"{pane.id} already has an agent")
        if self.timeout_ms not in TIMEOUTS_MS:
            raise Refused(
                "invalid_agent_timeout",
                f"the timeout must be from {TIMEOUTS_MS[0]} to {TIMEOUTS_MS[-1]} ms",
            )
        agents.release(draft, pane)
        launch = Launch(self.kind, draft.now + self.timeout_ms)
        draft.emit(events.AgentLaunched(pane.id, launch, self.name))


class ResumeAgent(AgentFact, frozen=True):
    """Launch the parked agent, under its old name if that is still free."""

    essential: ClassVar[bool] = False

    def decide_for(self, draft: Draft, pane: Pane) -> None:
        parked, conversation = pane.agent.parked, pane.agent.conversation
        if parked is None:
            raise Refused("agent_not_found", f"{pane.id} has no agent to resume")
        for other in draft.state.panes.values():
            running = other.agent.process or other.agent.launch
            if conversation and running and other.agent.conversation == conversation:
                raise Refused("agent_pane_busy", f"that conversation is open in {other.id}")
        name = None if agents.named(draft.state, parked.name) else parked.name
        launch = Launch(parked.label, draft.now + DEFAULT_TIMEOUT_MS, resuming=True)
        draft.emit(events.AgentLaunched(pane.id, launch, name))


class ParkAgent(AgentFact, frozen=True):
    """Keep what a restart needs of an agent whose process has been ended for it."""

    def decide_for(self, draft: Draft, pane: Pane) -> None:
        agents.release(draft, pane)
        _park(draft, pane.id, pane.agent, due=False)


class RecordProcess(AgentFact, frozen=True):
    """`suspended` is what the same process was, before it last left the foreground."""

    process: Process
    host_focused: bool
    suspended: Agent | None = None

    def decide_for(self, draft: Draft, pane: Pane) -> None:
        agent, kind = pane.agent, self.process.kind
        expected = (
            agent.launch.kind if agent.launch else agent.conversation and agent.conversation.agent
        )
        if agent.process or agent.parked or expected not in (None, kind):
            agents.release(draft, pane)
        draft.emit(events.AgentProcessFound(pane.id, self.process))
        if draft.state.panes[pane.id].agent.authority is None:
            agents.set_label(draft, pane.id, kind)
        if (was := self.suspended) and was.conversation:
            draft.emit(events.AgentConversationChanged(pane.id, was.conversation, was.anchored))
        if was and was.name and not agents.named(draft.state, was.name):
            draft.emit(events.AgentRenamed(pane.id, was.name))
        hooks.take_held_report(draft, pane.id, self.host_focused)


class RecordDeparture(AgentFact, frozen=True):
    """The agent's process has ended, or the command that was to launch it has."""

    def decide_for(self, draft: Draft, pane: Pane) -> None:
        _depart(draft, pane)


class ExpireLaunch(AgentFact, frozen=True):
    def decide_for(self, draft: Draft, pane: Pane) -> None:
        agent, launch = pane.agent, pane.agent.launch
        if launch is None or launch.deadline is None or launch.deadline > draft.now:
            return
        if agent.label is None:
            _depart(draft, pane)
            return
        draft.emit(events.AgentLaunchEnded(pane.id, ready=False))
        if not launch.resuming:
            draft.emit(events.AgentRenamed(pane.id, None))


def adopt(draft: Draft, pane: str, former: Agent) -> None:
    """Have a pane with a fresh shell resume the conversation that `former` had, if it had one."""
    agents.release(draft, draft.state.panes[pane])
    if former.resumable:
        _park(draft, pane, former, due=True)


def _depart(draft: Draft, pane: Pane) -> None:
    agent = pane.agent
    agents.release(draft, pane)
    if agent.launch and agent.launch.resuming and agent.resumable:
        _park(draft, pane.id, agent, due=False)


def _park(draft: Draft, pane: str, former: Agent, *, due: bool) -> None:
    if former.parked:
        parked = replace(former.parked, due=due)
    elif former.conversation:
        parked = Parked(former.conversation.agent, former.name, due)
    elif label := former.launch.kind if former.launch else former.label:
        parked = Parked(label, former.name, due)
    else:
        return
    draft.emit(events.AgentParked(pane, parked, former.conversation, former.resume_source))


@applies(events.AgentProcessFound)
def _process_found(state: Session, event: events.AgentProcessFound) -> Session:
    return changed(state, event, process=event.process, last_departure=None)


@applies(events.AgentLaunched)
def _launched(state: Session, event: events.AgentLaunched) -> Session:
    return changed(
        state,
        event,
        launch=event.launch,
        name=event.name,
        launched=True,
        parked=None,
        last_departure=None,
    )


@applies(events.AgentLaunchBlocked)
def _launch_blocked(state: Session, event: events.AgentLaunchBlocked) -> Session:
    launch = agent_of(state, event).launch
    return changed(state, event, launch=launch and replace(launch, deadline=None))


@applies(events.AgentLaunchEnded)
def _launch_ended(state: Session, event: events.AgentLaunchEnded) -> Session:
    return changed(state, event, launch=None, interactive_ready=event.ready)


@applies(events.AgentParked)
def _parked(state: Session, event: events.AgentParked) -> Session:
    return changed(
        state,
        event,
        parked=event.parked,
        conversation=event.conversation,
        resume_source=event.resume_source,
    )
