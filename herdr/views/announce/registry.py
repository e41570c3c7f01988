"""Which function announces which event."""

from collections.abc import Callable
from typing import Any

from herdr.events import Event
from herdr.events.panes import PaneEvent
from herdr.model import Change
from herdr.protocol import pushed
from herdr.views.describe import Describer

# Records describe the state after the whole command. None means that Herdr has no name for it.
type Announcer[E: Event] = Callable[[E, Change], pushed.Data | None]

_ANNOUNCERS: dict[type[Event], Announcer[Any]] = {}


def announces[E: Event](*event_types: type[E]) -> Callable[[Announcer[E]], Announcer[E]]:
    def register(announcer: Announcer[E]) -> Announcer[E]:
        _ANNOUNCERS.update(dict.fromkeys(event_types, announcer))
        return announcer

    return register


def announce(event: Event, change: Change) -> pushed.Data:
    announcer = _ANNOUNCERS.get(type(event))
    if announcer is not None and (data := announcer(event, change)) is not None:
        return data
    records = pane_records(change, event.pane) if isinstance(event, PaneEvent) else {}
    return pushed.JournalEvent(event.stored_name, **records)


def pane_records(change: Change, pane_id: str) -> dict[str, Any]:
    """The `pane` and `agent_info` fields, unless the same command closed the pane."""
    pane = change.after.panes.get(pane_id)
    if pane is None:
        return {}
    describe = Describer(change.after)
    return {"pane": describe.pane(pane), "agent_info": describe.agent_if_any(pane)}
