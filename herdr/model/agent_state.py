"""The state of the agent in a pane."""

from collections.abc import Iterable

from msgspec import Struct

from herdr.events.agents import (
    AgentState,
    AgentStatus,
    Authority,
    Conversation,
    Evidence,
    HeldReport,
    Launch,
    Parked,
    Process,
)

ATTENTION: dict[AgentStatus, int] = {"unknown": 0, "idle": 1, "working": 2, "done": 3, "blocked": 4}


class Departure(Struct, frozen=True):
    kind: str
    at: int


class Agent(Struct, frozen=True, omit_defaults=True):
    """Every pane has one. A plain shell's has no label."""

    label: str | None = None
    name: str | None = None
    # How many agents have left this pane. A wait is for one of them.
    generation: int = 0
    process: Process | None = None
    last_departure: Departure | None = None

    state: AgentState = "unknown"
    evidence: Evidence | None = None
    seen: bool = True
    since: int = 0
    state_change_seq: int = 0
    completion_seq: int | None = None
    turn: int = 0
    in_turn: bool = False
    # Until it is first idle or at work.
    starting: bool = True

    launch: Launch | None = None
    launched: bool = False
    interactive_ready: bool = False
    parked: Parked | None = None

    authority: Authority | None = None
    conversation: Conversation | None = None
    anchored: bool = False
    held_report: HeldReport | None = None
    sequences: dict[str, int] = {}
    resume_source: str | None = None

    @property
    def status(self) -> AgentStatus:
        return "done" if self.state == "idle" and not self.seen else self.state

    @property
    def present(self) -> bool:
        return bool(self.label or self.name or self.launch)

    @property
    def authority_source(self) -> str | None:
        """The hook whose reports decide the state."""
        return self.authority.source if self.authority else None

    @property
    def ignores_screen(self) -> bool:
        return self.authority is not None and self.authority.sole

    @property
    def resumable(self) -> bool:
        return self.conversation is not None or self.resume_source is not None


def roll_up(agents: Iterable[Agent]) -> AgentStatus:
    """The status that stands for a tab or a workspace: the one that most needs attention."""
    return max((agent.status for agent in agents), key=ATTENTION.__getitem__, default="unknown")
