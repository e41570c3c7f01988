"""Tell herdr about an agent's hook event. Standard library only, for any Python 3.8 or later.

Arguments: SOURCE AGENT [ACTION]. The agent's JSON comes on descriptor 3.
"""

from __future__ import annotations

import json
import os
import socket
import sys
import time
from typing import Any

STATES = ("working", "blocked", "idle")
START_SOURCES = ("startup", "resume", "clear", "compact", "branch", "new", "fork")
ID_KEYS = ("session_id", "sessionId", "conversation_id", "conversationId")


def is_foreign(agent: str, event: dict[str, Any]) -> bool:
    """Whether the event is about a conversation other than the pane's."""
    if agent == "claude":
        # Sub-agents have an agent_id, and Cursor runs Claude Code's hooks as well as its own.
        return bool(event.get("agent_id") or event.get("cursor_version"))
    if agent == "codex":
        outer_thread = os.environ.get("CODEX_THREAD_ID")
        is_nested = bool(outer_thread) and outer_thread != event.get("session_id")
        return is_nested or not event.get("transcript_path")
    return False


def session_id(agent: str, event: dict[str, Any]) -> str | None:
    given = next((event[k] for k in ID_KEYS if event.get(k) and isinstance(event[k], str)), None)
    if agent == "grok":
        return os.environ.get("GROK_SESSION_ID") or given
    if agent == "letta":
        conversation = event.get("conversation_id")
        if conversation == "default":
            return "default:" + event["agent_id"] if event.get("agent_id") else None
        return conversation
    # At the start of a conversation, Devin's list still has the previous one on top.
    is_fresh = (
        event.get("source") == "startup" or event.get("hook_event_name") == "UserPromptSubmit"
    )
    if agent == "devin" and not given and not is_fresh:
        return listed_devin_session()
    return given


def listed_devin_session() -> str | None:
    import subprocess

    here = os.path.realpath(os.environ.get("DEVIN_PROJECT_DIR") or ".")
    listing = subprocess.check_output(["devin", "list", "--format", "json"], cwd=here, timeout=8)
    for session in json.loads(listing):
        if os.path.realpath(session.get("working_directory") or os.devnull) == here:
            return str(session["id"])
    return None


def start_source(agent: str, event: dict[str, Any]) -> str | None:
    if agent in ("kimi", "mastracode"):
        return "startup"
    if agent == "letta":
        return "new" if event.get("is_new_session") else "resume"
    return event["source"] if event.get("source") in START_SOURCES else None


def read_event() -> dict[str, Any]:
    with open(3, "rb") as stream:
        try:
            event = json.load(stream)
        except ValueError:
            return {}
    return event if isinstance(event, dict) else {}


def report(source: str, agent: str, action: str = "session") -> None:
    seq = time.time_ns()
    event = read_event()
    if is_foreign(agent, event):
        return
    session = session_id(agent, event)
    if action in STATES:
        method, details = "pane.report_agent", {"state": action}
    elif action == "session" and session:
        method = "pane.report_agent_session"
        details = {"session_start_source": start_source(agent, event) or ""}
    else:
        return
    pane = os.environ["HERDR_PANE_ID"]
    params = dict(details, pane_id=pane, source=source, agent=agent, agent_session_id=session or "")
    known = {name: value for name, value in params.items() if value}
    request = {"id": f"{source}:{seq}", "method": method, "params": {**known, "seq": seq}}
    # A socket's address holds about 100 bytes, which a deep directory would not fit in.
    directory, name = os.path.split(os.environ["HERDR_SOCKET_PATH"])
    os.chdir(directory or ".")
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(0.5)
        connection.connect(name)
        connection.sendall(json.dumps(request).encode() + b"\n")
        connection.recv(4096)


if __name__ == "__main__":
    try:
        report(*sys.argv[1:4])
    except Exception:
        sys.exit()  # Agents show a hook's errors to the user, or to the model.
