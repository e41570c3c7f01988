"""What happens to the agent in a pane."""

from typing import Literal

from herdr.events.base import stored
from herdr.events.panes import PaneEvent

AgentState = Literal["idle", "working", "blocked", "unknown"]
AgentStatus = Literal["idle", "working", "blocked", "done", "unknown"]
Evidence = Literal["hook", "osc", "screen", "fallback"]


@stored("agent.detected")
class AgentDetected(PaneEvent, frozen=True):
    label: str


@stored("agent.state_changed")
class AgentStateChanged(PaneEvent, frozen=True):
    state: AgentState
    seen: bool
    at: int


@stored("agent.seen")
class AgentSeen(PaneEvent, frozen=True):
    at: int


@stored("agent.released")
class AgentReleased(PaneEvent, frozen=True):
    pass
