"""Why an agent is taken to be in its state."""

from typing import Any

from herdr.agents.catalog import Kind
from herdr.agents.detection import Reading, Screen, Verdict
from herdr.agents.input_box import draft_in
from herdr.agents.manifest import Rule
from herdr.agents.remote import Check
from herdr.events.agents import AgentState

PREVIEW_LENGTH = 240


def explain(
    label: str,
    kind: Kind | None,
    screen: Screen,
    *,
    hook_state: AgentState | None = None,
    check: Check | None = None,
) -> dict[str, Any]:
    """`hook_state` is given when the agent's own hooks replace the screen."""
    reading = Reading(kind, screen) if kind and not hook_state else None
    verdict = reading.verdict() if reading else Verdict(hook_state or "unknown", "hook")
    rule = verdict.rule
    evaluated = [_evaluated(reading, each) for each in kind.rules] if kind and reading else []
    fallback = "default_known_agent_idle_fallback" if verdict.evidence == "fallback" else None
    explanation = {
        "agent": kind.id if kind else label,
        "state": verdict.state or "unknown",
        "status_evidence": verdict.evidence if kind else None,
        "status_reports": list(screen.status_reports),
        "progress": screen.progress or None,
        "input_draft": kind and verdict.box and draft_in(kind.input, verdict.box),
        "manifest_source": kind and kind.source,
        "manifest_version": kind and kind.version,
        "cached_remote_version": kind and kind.remote_version,
        "local_override_shadowing_remote": bool(kind and kind.shadows_remote),
        "remote_update_status": check and check.result,
        "remote_update_error": check and check.error,
        "matched_rule": rule and _summary(rule),
        "visible_idle": verdict.visibly_idle,
        "visible_blocker": verdict.visibly_blocked,
        "visible_working": verdict.visibly_working,
        "screen_detection_skipped": hook_state is not None,
        "skip_state_update": verdict.state is None,
        "skipped_update_reason": f"matched_rule:{rule.id}" if rule and not verdict.state else None,
        "fallback_reason": fallback if kind else "unknown_agent",
        "warning": (reading and reading.too_slow) or (kind and kind.warning),
        "evaluated_rules": evaluated,
    }
    if hook_state:
        explanation["screen_detection_skip_reason"] = "full_lifecycle_hook_authority"
    return explanation


def _summary(rule: Rule) -> dict[str, Any]:
    return {"id": rule.id, "priority": rule.priority, "region": rule.region, "state": rule.state}


def _evaluated(reading: Reading, rule: Rule) -> dict[str, Any]:
    text = reading.region(rule.region).text
    return _summary(rule) | {
        "matched": reading.matches(rule),
        "evidence": {
            "contains": list(rule.contains),
            "regex": [pattern.source for pattern in rule.regex],
            "line_regex": [pattern.source for pattern in rule.line_regex],
            "all_count": len(rule.all_of),
            "any_count": len(rule.any_of),
            "not_count": len(rule.none_of),
            "region_bytes": len(text.encode(errors="replace")),
            "region_preview": text[-PREVIEW_LENGTH:],
        },
    }
