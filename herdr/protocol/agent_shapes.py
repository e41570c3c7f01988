"""How an agent appears in replies and events."""

from herdr.events.agents import Evidence
from herdr.protocol.shapes import TerminalInfo


class AgentInfo(TerminalInfo, frozen=True, kw_only=True):
    """`completion_seq` equals `state_change_seq` while the agent is idle after finished work."""

    state_change_seq: int
    status_since: int
    turn: int
    name: str | None = None
    status_evidence: Evidence | None = None
    completion_seq: int | None = None
    last_output_at: int | None = None
    launch_pending: bool = False
    interactive_ready: bool = False
    screen_detection_skipped: bool = False
