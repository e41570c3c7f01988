"""A screen can lie for a moment, between two writes. This says how long to doubt it."""

import math

from herdr.agents.detection import Verdict
from herdr.events.agents import AgentState

# Seconds for which a verdict must stand.
BLOCKED = 0.004
# Agents put off drawing a dialog until a second after the last key. Until then no key reaches it.
UNDRAWN_DIALOG = 1.5
REPORTED_IDLE = 0.02
VISIBLY_IDLE = 0.08
APPARENTLY_IDLE = 0.3
SAME_STATE = 0.3
# Agents flash their input box, or a spinner, while they load.
AT_START = 0.25
# At the start, no sign of work is not enough: the agent must also have been quiet for so long.
QUIET_AT_PROMPT = 0.75
QUIET_OTHERWISE = 2.0
# An agent that never stops drawing, such as one with a clock, is let off after this long.
LONGEST_UNREST = 10.0


class Settler:
    def __init__(self, box_comes_early: bool = False) -> None:
        self.due = math.inf
        """When to ask again, even if the screen stays as it is."""
        self._candidate: object = None
        self._since = 0.0
        self._box_comes_early = box_comes_early

    def start_over(self) -> None:
        self.due, self._candidate = math.inf, None

    def settled(self, verdict: Verdict, current: AgentState, now: float) -> bool:
        """Whether to believe the verdict now, for an agent that has finished starting."""
        if verdict.state == current:
            hold = SAME_STATE
        elif verdict.state == "idle" and verdict.evidence == "osc":
            hold = REPORTED_IDLE
        elif verdict.state == "idle":
            hold = VISIBLY_IDLE if verdict.visibly_idle else APPARENTLY_IDLE
        else:
            hold = _hold_for_activity(verdict)
        return self._reached(self._standing_since(verdict, now) + hold, verdict, now)

    def settled_at_start(
        self, verdict: Verdict, now: float, drawn_at: float, loading_at: float, prompting: bool
    ) -> bool:
        """The screen last changed at `drawn_at`, and the agent last computed at `loading_at`."""
        since = self._standing_since(verdict, now)
        if verdict.state == "blocked":
            due = since + _hold_for_activity(verdict)
        elif verdict.evidence == "osc":
            due = since + (0 if verdict.state != "idle" or verdict.box else AT_START)
        elif verdict.state != "idle" or verdict.visibly_idle:
            busy_at = min(loading_at, since + LONGEST_UNREST) if self._box_comes_early else since
            due = max(since, busy_at) + AT_START
        else:
            at_prompt = prompting or verdict.evidence == "screen"
            quiet = QUIET_AT_PROMPT if at_prompt else QUIET_OTHERWISE
            due = max(since, loading_at, min(drawn_at, since + LONGEST_UNREST)) + quiet
        return self._reached(due, verdict, now)

    def _standing_since(self, verdict: Verdict, now: float) -> float:
        candidate = (verdict.state, verdict.evidence, verdict.visibly_idle, verdict.ahead_of_screen)
        if candidate != self._candidate:
            self._candidate, self._since = candidate, now
        return self._since

    def _reached(self, due: float, verdict: Verdict, now: float) -> bool:
        self.due = due if due > now and verdict.state else math.inf
        return due <= now and verdict.state is not None


def _hold_for_activity(verdict: Verdict) -> float:
    if verdict.ahead_of_screen:
        return UNDRAWN_DIALOG
    return BLOCKED if verdict.state == "blocked" and verdict.evidence == "screen" else 0
