"""The facts that the journal stores. Importing a topic's module registers its events."""

from herdr.events import agents, journal, metadata, panes, tabs, temporary, workspaces
from herdr.events.base import Event, UnknownEvent, decode, encode, stored

__all__ = [
    "Event",
    "UnknownEvent",
    "agents",
    "decode",
    "encode",
    "journal",
    "metadata",
    "panes",
    "stored",
    "tabs",
    "temporary",
    "workspaces",
]
