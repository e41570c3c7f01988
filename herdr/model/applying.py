"""`apply`: the only way in which a session's state changes. It never refuses."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from herdr.events import Event
from herdr.model.state import Session

type Applier[E: Event] = Callable[[Session, E], Session]

APPLIERS: dict[type[Event], Applier[Any]] = {}


def applies[E: Event](event_type: type[E]) -> Callable[[Applier[E]], Applier[E]]:
    def register(applier: Applier[E]) -> Applier[E]:
        APPLIERS[event_type] = applier
        return applier

    return register


def apply(state: Session, event: Event) -> Session:
    return APPLIERS[type(event)](state, event)


def without[V](items: Mapping[str, V], key: str) -> dict[str, V]:
    rest = dict(items)
    del rest[key]
    return rest


def moved(order: Sequence[str], item: str, gap: int) -> tuple[str, ...]:
    """`order` with `item` in another gap. Gaps are counted before it is taken out."""
    return (
        *(other for other in order[:gap] if other != item),
        item,
        *(other for other in order[gap:] if other != item),
    )
