"""The state of the agent in a pane."""

from collections.abc import Iterable

from msgspec import Struct

from herdr.events.agents import AgentState, AgentStatus

ATTENTION: dict[AgentStatus, int] = {"unknown": 0, "idle": 1, "working": 2, "done": 3, "blocked": 4}


class Agent(Struct, frozen=True):
    """Every pane has one. A plain shell's has no label."""

    label: str | None = None
    name: str | None = None
    state: AgentState = "unknown"
    seen: bool = True
    since: int = 0
    state_change_seq: int = 0

    @property
    def status(self) -> AgentStatus:
        return "done" if self.state == "idle" and not self.seen else self.state

    @property
    def present(self) -> bool:
        return self.label is not None or self.name is not None

    @property
    def authority_source(self) -> str | None:
        """The hook whose reports decide the state."""
        return None


def roll_up(agents: Iterable[Agent]) -> AgentStatus:
    """The status that stands for a tab or a workspace: the one that most needs attention."""
    return max((agent.status for agent in agents), key=ATTENTION.__getitem__, default="unknown")
