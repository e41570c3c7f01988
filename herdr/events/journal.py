"""What the journal says about itself."""

from herdr.events.base import Event, stored


@stored("journal.set_aside")
class EventSetAside(Event, frozen=True):
    """Stands, on replay, for each event of a record that cannot be applied."""

    error: str
