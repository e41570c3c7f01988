"""How the journal's own events apply."""

from herdr.events.journal import EventSetAside
from herdr.model.applying import applies
from herdr.model.state import Session


@applies(EventSetAside)
def _set_aside(state: Session, event: EventSetAside) -> Session:
    return state
