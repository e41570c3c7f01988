"""The fields that a pane's agent adds to the API's shapes."""

from typing import Any

from msgspec.structs import astuple

from herdr.model.agent_state import Agent
from herdr.protocol.shapes import AgentSessionInfo


def own_fields(agent: Agent) -> dict[str, Any]:
    return {
        "name": agent.name,
        "state_change_seq": agent.state_change_seq,
        "completion_seq": agent.completion_seq,
        "status_since": agent.since,
        "status_evidence": agent.evidence,
        "turn": agent.turn,
        "launch_pending": agent.launch is not None,
        "interactive_ready": agent.interactive_ready,
        "screen_detection_skipped": agent.ignores_screen,
    }


def session(agent: Agent) -> AgentSessionInfo | None:
    return AgentSessionInfo(*astuple(agent.conversation)) if agent.conversation else None
