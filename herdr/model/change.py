"""One command's effect."""

from collections.abc import Iterator

from msgspec import Struct

from herdr.events import Event
from herdr.model.state import Session


def cause_of(method: str, client: str | None) -> str:
    """As the journal stores it. A view is named, so that it can tell its own changes."""
    return method if client is None else f"{method}@{client}"


def method_of(cause: str) -> str:
    return cause.partition("@")[0]


class Change(Struct, frozen=True):
    """`seq` is the first event's; the others count up from it."""

    seq: int
    ts: int
    cause: str
    events: tuple[Event, ...]
    before: Session
    after: Session

    @property
    def last_seq(self) -> int:
        return self.seq + len(self.events) - 1

    @property
    def method(self) -> str:
        return method_of(self.cause)

    @property
    def client(self) -> str | None:
        return self.cause.partition("@")[2] or None

    def all[E: Event](self, event_type: type[E]) -> Iterator[E]:
        return (event for event in self.events if isinstance(event, event_type))

    def first[E: Event](self, event_type: type[E]) -> E:
        return next(self.all(event_type))

    def has(self, event_type: type[Event]) -> bool:
        return any(isinstance(event, event_type) for event in self.events)
