"""Which stored events a subscriber wants, and the lines that it gets for them."""

from collections.abc import Callable, Iterator, Sequence

import msgspec

from herdr.events.agents import AgentStatus
from herdr.model import Change, Refused, Session
from herdr.model.lookup import find_pane
from herdr.protocol import pushed
from herdr.protocol.methods.events import Subscription
from herdr.views.announce import announce
from herdr.views.describe import Describer

EVERYTHING = "*"
STATUS = pushed.AgentStatusChanged.event
LIVE_ONLY = (pushed.OutputMatched.event, pushed.ScrollChanged.event)
# Herdr's clients replace their record of a pane with the one in these, title and all.
WHOLE_RECORDS = (pushed.PaneUpdated, pushed.PaneMoved)


class Interests:
    def __init__(self, state: Session, subscriptions: Sequence[Subscription], replay: bool) -> None:
        """A `replay` may name a pane that has closed since."""
        by_name = {
            pushed.subscription_type(kind): kind
            for kind in pushed.Data.__subclasses__()
            if kind is not pushed.JournalEvent
        }
        self.kinds: set[type[pushed.Data]] = set()
        self.named: set[type[pushed.Data]] = set()
        # A terminal id, the id of a closed pane or None for any pane; and a status or None for any.
        self.statuses: set[tuple[str | None, AgentStatus | None]] = set()
        for entry in subscriptions:
            if entry.type == STATUS:
                self.statuses.add((_subject(state, entry.pane_id, replay), entry.agent_status))
            elif entry.type == EVERYTHING:
                self.kinds.update(pushed.Data.__subclasses__())
            elif entry.type in by_name:
                self.kinds.add(by_name[entry.type])
                self.named.add(by_name[entry.type])
            elif entry.type not in LIVE_ONLY:
                known = ", ".join(sorted({EVERYTHING, *by_name, *LIVE_ONLY}))
                raise Refused("invalid_request", f"no event {entry.type[:80]}; there are {known}")

    def lines(
        self, change: Change, after: int, live: Callable[[Session], Describer] | None
    ) -> Iterator[pushed.Line]:
        """At most one for each event above `after`. A replay has no `live` fields to offer."""
        for seq, event in enumerate(change.events, change.seq):
            if seq > after:
                data = announce(event, change)
                if live and isinstance(data, WHOLE_RECORDS) and type(data) in self.named:
                    pane = live(change.after).pane(change.after.panes[data.pane.pane_id])
                    data = msgspec.structs.replace(data, pane=pane)
                if isinstance(data, pushed.PaneAgentStatusChanged) and self._wants_status(data):
                    yield pushed.line(data.dotted(), seq, change.ts)
                elif type(data) in self.kinds:
                    yield pushed.line(data, seq, change.ts)

    def _wants_status(self, data: pushed.PaneAgentStatusChanged) -> bool:
        terminal = data.pane.terminal_id if data.pane else None
        return any(
            (subject, status) in self.statuses
            for subject in (None, terminal, data.pane_id)
            for status in (None, data.agent_status)
        )


def _subject(state: Session, written: str | None, replay: bool) -> str | None:
    try:
        return None if written is None else find_pane(state, written).terminal
    except Refused:
        if replay:
            return written
        raise
