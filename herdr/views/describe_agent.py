"""The fields that a pane's agent adds to the API's shapes."""

from typing import Any

from herdr.model.agent_state import Agent
from herdr.protocol.shapes import AgentSessionInfo


def own_fields(agent: Agent) -> dict[str, Any]:
    return {
        "name": agent.name,
        "state_change_seq": agent.state_change_seq,
        "status_since": agent.since,
    }


def session(agent: Agent) -> AgentSessionInfo | None:
    return None
