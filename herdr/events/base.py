"""How an event is named and stored."""

from collections.abc import Callable
from typing import Any, ClassVar

import msgspec


class Event(msgspec.Struct, frozen=True):
    stored_name: ClassVar[str]
    stored_version: ClassVar[int]


class UnknownEvent(Exception):
    """A stored event that only a newer release can read."""


STORED: dict[tuple[str, int], type[Event]] = {}


def stored[E: Event](name: str, version: int = 1) -> Callable[[type[E]], type[E]]:
    """Give an event the name that it has on disk. That name, and its fields, are forever."""

    def register(event_type: type[E]) -> type[E]:
        if (name, version) in STORED:
            raise ValueError(f"two events are stored as {name}")
        event_type.stored_name = name
        event_type.stored_version = version
        STORED[name, version] = event_type
        return event_type

    return register


def encode(event: Event) -> list[Any]:
    return [event.stored_name, event.stored_version, msgspec.to_builtins(event)]


def decode(value: Any) -> Event:
    name, version, fields = value
    event_type = STORED.get((name, version))
    if event_type is None:
        raise UnknownEvent(f"{name} version {version}")
    return msgspec.convert(fields, event_type)
