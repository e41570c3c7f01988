"""How an agent appears in replies and events."""

from herdr.protocol.shapes import TerminalInfo


class AgentInfo(TerminalInfo, frozen=True, kw_only=True):
    state_change_seq: int
    status_since: int
    name: str | None = None
    last_output_at: int | None = None
