"""Text that tools report for display."""

from herdr.model import Refused
from herdr.model.metadata import STATUSES, ReportPaneMetadata, ReportWorkspaceMetadata
from herdr.protocol.methods import metadata as api
from herdr.protocol.registry import Ok
from herdr.server.call import Call, handles
from herdr.server.handlers.agent_reports import canonical_label


@handles(api.WorkspaceReportMetadata)
async def report_workspace(call: Call, params: api.WorkspaceReportMetadata) -> Ok:
    await call.change(
        ReportWorkspaceMetadata(
            params.workspace_id, params.source.strip(), params.tokens, params.seq, params.ttl_ms
        )
    )
    return Ok()


@handles(api.PaneReportMetadata)
async def report_pane(call: Call, params: api.PaneReportMetadata) -> Ok:
    labels = {status.strip().lower(): text for status, text in params.state_labels.items()}
    if unknown := labels.keys() - STATUSES:
        raise Refused(
            "invalid_state_label", f"{min(unknown)[:80]!r} is not one of {', '.join(STATUSES)}"
        )
    texts = {"title": params.title, "display_agent": params.display_agent, **labels}
    clears = {
        "title": params.clear_title,
        "display_agent": params.clear_display_agent,
        **dict.fromkeys(STATUSES, params.clear_state_labels),
    }
    await call.change(
        ReportPaneMetadata(
            params.pane_id,
            params.source.strip(),
            texts={field: text for field, text in texts.items() if text is not None},
            cleared=frozenset(field for field, wanted in clears.items() if wanted),
            tokens=params.tokens,
            only_for_agent=None if params.agent is None else canonical_label(call, params.agent),
            only_for_source=params.applies_to_source,
            sequence=params.seq,
            ttl_ms=params.ttl_ms,
        )
    )
    return Ok()
