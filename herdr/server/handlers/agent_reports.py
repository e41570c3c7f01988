"""Taking hooks' reports. One that is ignored is still answered with `ok`, and with why."""

import os
import re
from collections.abc import Callable
from functools import partial

from herdr.events.agents import Conversation
from herdr.host.clock import now_ms
from herdr.model import Change, Refused
from herdr.model.deciding import Draft
from herdr.model.hooks import (
    ClearAuthority,
    HookCommand,
    ReleaseAgent,
    Reporter,
    ReportSession,
    ReportState,
)
from herdr.model.lookup import find_pane
from herdr.model.metadata import CONTROLS, MAX_TEXT
from herdr.protocol.methods import agent_reports as api
from herdr.protocol.registry import Ok
from herdr.server.call import Call, handles

MAX_SESSION_ID = 512
MAX_SESSION_PATH = 4096
MAX_SOURCE = 120
MAX_RESUME_WORDS = 64
MAX_RESUME_BYTES = 8192
_BARE_COMMAND = re.compile(r"[\w.][\w.+-]*")

AnyReport = api.PaneReportAgent | api.PaneReportAgentSession


def canonical_label(call: Call, written: str) -> str:
    label = CONTROLS.sub("", written).strip()[:MAX_TEXT]
    if not label:
        raise Refused("invalid_agent", "the agent's label is blank")
    kind = call.runtime.kinds.find(label)
    return kind.id if kind else label


def _reporter(call: Call, source: str, written: str) -> Reporter:
    label = canonical_label(call, written)
    if len(source) > MAX_SOURCE:
        raise Refused("invalid_params", f"a source has at most {MAX_SOURCE} characters")
    kind = call.runtime.kinds.find(label)
    if kind and (hooks := kind.hooks) and source == kind.hook_source:
        return Reporter(
            source, label, True, hooks.reports, hooks.session_replaced_on, hooks.session_from_state
        )
    return Reporter(source, label, kind is not None)


def _conversation(call: Call, reporter: Reporter, params: AnyReport) -> Conversation | None:
    kind = call.runtime.kinds.find(reporter.label)
    if not (reporter.role and kind and kind.hooks):
        return None
    path, session = params.agent_session_path or "", params.agent_session_id or ""
    if kind.hooks.session_is_path and os.path.isabs(path) and _is_clean(path, MAX_SESSION_PATH):
        return Conversation(reporter.source, kind.id, "path", path)
    if session and _is_clean(session, MAX_SESSION_ID):
        return Conversation(reporter.source, kind.id, "id", session)
    return None


def _is_clean(value: str, most_bytes: int) -> bool:
    return len(value.encode()) <= most_bytes and not CONTROLS.search(value)


def _check_resume_argv(argv: list[str]) -> None:
    line = "".join(argv)
    if not (0 < len(argv) <= MAX_RESUME_WORDS and _BARE_COMMAND.fullmatch(argv[0])):
        rule = f"it has 1 to {MAX_RESUME_WORDS} words, and the first is a command's bare name"
    elif "'" in line or not _is_clean(line, MAX_RESUME_BYTES):
        rule = f"it has at most {MAX_RESUME_BYTES} bytes, and no ' or control character"
    else:
        return
    raise Refused("invalid_resume_argv", f"resume_argv is refused: {rule}")


@handles(api.PaneReportAgent)
async def report_state(call: Call, params: api.PaneReportAgent) -> Ok:
    return await _report(call, params, partial(ReportState, state=params.state))


@handles(api.PaneReportAgentSession)
async def report_session(call: Call, params: api.PaneReportAgentSession) -> Ok:
    start_source = params.session_start_source
    return await _report(call, params, partial(ReportSession, start_source=start_source))


async def _report(call: Call, params: AnyReport, make: Callable[..., HookCommand]) -> Ok:
    reporter, argv = _reporter(call, params.source, params.agent), params.resume_argv
    if argv is not None:
        _check_resume_argv(argv)
    conversation, focused = _conversation(call, reporter, params), call.runtime.host_focused
    command = make(params.pane_id, params.seq, reporter, conversation, focused, argv is not None)
    return await _take(call, command, argv)


@handles(api.PaneReleaseAgent)
async def release(call: Call, params: api.PaneReleaseAgent) -> Ok:
    reporter = _reporter(call, params.source, params.agent)
    return await _take(call, ReleaseAgent(params.pane_id, params.seq, reporter))


@handles(api.PaneClearAgentAuthority)
async def clear_authority(call: Call, params: api.PaneClearAgentAuthority) -> Ok:
    return await _take(call, ClearAuthority(params.pane_id, params.seq, params.source))


async def _take(call: Call, command: HookCommand, resume_argv: list[str] | None = None) -> Ok:
    store, ignored = call.runtime.store, None

    async def take(key: str | None) -> Change:
        nonlocal ignored
        actor = call.runtime.panes.get(find_pane(store.newest, command.pane).terminal)
        if actor:
            actor.agent.look(probe=True)  # A hook can be quicker than the agent's first output.
        pane = find_pane(store.newest, command.pane)
        ignored = command.weigh(Draft(store.newest, now_ms()), pane)
        commit = store.execute(command, call.cause, key)
        if actor and not ignored:
            actor.agent.note_report()
            if resume_argv:
                await call.runtime.pane_files.update(pane.terminal, resume_argv=resume_argv)
        return await commit.done()

    await call.once(take)
    return Ok(ignored)
