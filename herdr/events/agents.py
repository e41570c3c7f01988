"""What happens to the agent in a pane."""

from typing import Literal

from msgspec import Struct

from herdr.events.base import stored
from herdr.events.panes import PaneEvent

AgentState = Literal["idle", "working", "blocked", "unknown"]
AgentStatus = Literal["idle", "working", "blocked", "done", "unknown"]
Evidence = Literal["hook", "osc", "screen", "fallback"]


class Process(Struct, frozen=True):
    kind: str
    pid: int


class Conversation(Struct, frozen=True):
    """The agent's own name for its session, by which it can be resumed."""

    source: str
    agent: str
    kind: Literal["id", "path"]
    value: str


class Authority(Struct, frozen=True):
    """The hook whose reports decide the state. A `sole` one cannot be overruled by the screen."""

    source: str
    label: str
    state: AgentState
    sole: bool


class HeldReport(Struct, frozen=True):
    """A state that came before the process, or the session, that it is about."""

    conversation: Conversation
    state: AgentState
    sequence: int


class Launch(Struct, frozen=True):
    """A command has been typed, and the agent is not ready yet. A dialog lifts the deadline."""

    kind: str
    deadline: int | None
    resuming: bool = False


class Parked(Struct, frozen=True):
    """An agent that is not running but can be resumed. `due` says to try without being asked."""

    label: str
    name: str | None
    due: bool


@stored("agent.detected")
class AgentDetected(PaneEvent, frozen=True):
    label: str


@stored("agent.process_found")
class AgentProcessFound(PaneEvent, frozen=True):
    process: Process


@stored("agent.state_changed")
class AgentStateChanged(PaneEvent, frozen=True):
    state: AgentState
    seen: bool
    at: int
    evidence: Evidence | None = None
    starts_turn: bool = False
    completes: bool = False


@stored("agent.evidence_changed")
class AgentEvidenceChanged(PaneEvent, frozen=True):
    evidence: Evidence


@stored("agent.seen")
class AgentSeen(PaneEvent, frozen=True):
    at: int


@stored("agent.renamed")
class AgentRenamed(PaneEvent, frozen=True):
    name: str | None


@stored("agent.released")
class AgentReleased(PaneEvent, frozen=True):
    """The agent has gone. Whatever comes next in the pane is tracked afresh."""

    at: int = 0


@stored("agent.launched")
class AgentLaunched(PaneEvent, frozen=True):
    launch: Launch
    name: str | None


@stored("agent.launch_blocked")
class AgentLaunchBlocked(PaneEvent, frozen=True):
    pass


@stored("agent.launch_ended")
class AgentLaunchEnded(PaneEvent, frozen=True):
    ready: bool


@stored("agent.parked")
class AgentParked(PaneEvent, frozen=True):
    parked: Parked | None
    conversation: Conversation | None
    resume_source: str | None


@stored("agent.authority_changed")
class AgentAuthorityChanged(PaneEvent, frozen=True):
    authority: Authority | None


@stored("agent.conversation_changed")
class AgentConversationChanged(PaneEvent, frozen=True):
    """An `anchored` one was reported at its start, so that state reports about it count."""

    conversation: Conversation | None
    anchored: bool = False


@stored("agent.report_held")
class AgentReportHeld(PaneEvent, frozen=True):
    report: HeldReport | None


@stored("agent.report_sequenced")
class AgentReportSequenced(PaneEvent, frozen=True):
    source: str
    sequence: int


@stored("agent.resume_command_changed")
class AgentResumeCommandChanged(PaneEvent, frozen=True):
    """`source` has said how to resume its agent. The command is in the pane's private file."""

    source: str | None


@stored("agent.prompt_intended")
class PromptIntended(PaneEvent, frozen=True):
    pass


@stored("agent.prompt_submitted")
class PromptSubmitted(PaneEvent, frozen=True):
    turn: int
