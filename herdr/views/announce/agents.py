"""Announcing agents and their statuses."""

from herdr.events import agents, metadata, panes
from herdr.model import Change, Pane, Session
from herdr.model.metadata import presentation
from herdr.protocol import pushed
from herdr.views.announce.registry import announces, pane_records
from herdr.views.describe import Describer


def current_status(state: Session, pane: Pane) -> pushed.PaneAgentStatusChanged:
    describe = Describer(state)
    return pushed.PaneAgentStatusChanged(
        pane.id,
        pane.workspace,
        pane.agent.status,
        pane.agent.label,
        *presentation(pane),
        describe.pane(pane),
        describe.agent_if_any(pane),
    )


@announces(agents.AgentStateChanged, agents.AgentSeen, metadata.PaneCaptionsChanged)
def _status_changed(event: panes.PaneEvent, change: Change) -> pushed.Data | None:
    before, after = change.before.panes.get(event.pane), change.after.panes.get(event.pane)
    if after is None or (before is not None and _shown(before) == _shown(after)):
        return None
    return current_status(change.after, after)


def _shown(pane: Pane) -> object:
    return pane.agent.status, presentation(pane)


@announces(agents.AgentRenamed, agents.AgentLaunched, agents.AgentLaunchEnded)
def _updated(event: panes.PaneEvent, change: Change) -> pushed.Data:
    return pushed.PaneUpdated(**pane_records(change, event.pane))


@announces(agents.AgentDetected)
def _detected(event: agents.AgentDetected, change: Change) -> pushed.Data:
    pane = change.after.panes[event.pane]
    records = pane_records(change, pane.id)
    return pushed.PaneAgentDetected(pane.id, pane.workspace, event.label, **records)


@announces(agents.AgentReleased)
def _released(event: agents.AgentReleased, change: Change) -> pushed.Data | None:
    was = change.before.panes.get(event.pane)
    if was is None or was.agent.label is None:
        return None
    return pushed.PaneAgentDetected(
        was.id,
        was.workspace,
        was.agent.label,
        released=True,
        final_status=was.agent.status,
        **pane_records(change, was.id),
    )
