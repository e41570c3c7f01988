"""A Hermes plugin that hands the conversation's id to the hook script beside it."""

import contextlib
import json
import os
import subprocess
from collections.abc import Callable
from typing import Any

HOOK = os.path.join(os.path.dirname(os.path.abspath(__file__)), "herdr-agent-state.sh")
# Gateway platforms (chat services, cron) have conversations that belong to no pane.
INTERACTIVE = ("cli", "tui", "desktop", "acp")


def reporter(start_source: str, platforms: tuple[str, ...]) -> Callable[..., None]:
    def report(session_id: object = None, platform: object = None, **_: object) -> None:
        if platform in platforms and os.environ.get("HERDR_ENV") == "1":
            event = json.dumps({"session_id": session_id, "source": start_source}, default=str)
            with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                subprocess.run(["sh", HOOK], input=event.encode(), capture_output=True, timeout=10)

    return report


def register(context: Any) -> None:
    context.register_hook("on_session_start", reporter("startup", INTERACTIVE))
    context.register_hook("on_session_reset", reporter("new", INTERACTIVE))
    # A resumed conversation has no start event: its first model call is the first sign of it.
    context.register_hook("pre_llm_call", reporter("resume", ("cli",)))
