"""One command's effect."""

from collections.abc import Iterator
from typing import TypeVar

from msgspec import Struct

from herdr.events import Event
from herdr.model.state import Session

E = TypeVar("E", bound=Event)


class Change(Struct, frozen=True):
    """`seq` is the first event's; the others count up from it. `cause` is the method called."""

    seq: int
    ts: int
    cause: str
    events: tuple[Event, ...]
    before: Session
    after: Session

    @property
    def last_seq(self) -> int:
        return self.seq + len(self.events) - 1

    def all(self, event_type: type[E]) -> Iterator[E]:
        return (event for event in self.events if isinstance(event, event_type))

    def first(self, event_type: type[E]) -> E:
        return next(self.all(event_type))

    def has(self, event_type: type[Event]) -> bool:
        return any(isinstance(event, event_type) for event in self.events)
