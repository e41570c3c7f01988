"""OSC 7501, by which a program states its own status."""

from collections.abc import Iterable

from herdr.events.agents import AgentState

_STATES: dict[str, AgentState] = {
    "blocked": "blocked",
    "working": "working",
    "idle": "idle",
    "done": "idle",
    "error": "idle",
}


def reported_state(payloads: Iterable[str]) -> AgentState | None:
    """The most urgent state among a program's records, such as `state=working:app=codex`."""
    stated = {
        value.strip()
        for payload in payloads
        for key, _, value in (field.partition("=") for field in payload.split(":"))
        if key.strip() == "state"
    }
    return next((state for word, state in _STATES.items() if word in stated), None)
