"""The facts that the journal stores. Importing a topic's module registers its events."""

from herdr.events import (
    agent_views,
    agents,
    importing,
    journal,
    metadata,
    panes,
    reopening,
    tabs,
    temporary,
    workspaces,
    worktrees,
)
from herdr.events.base import Event, UnknownEvent, decode, encode, stored

__all__ = [
    "Event",
    "UnknownEvent",
    "agent_views",
    "agents",
    "decode",
    "encode",
    "importing",
    "journal",
    "metadata",
    "panes",
    "reopening",
    "stored",
    "tabs",
    "temporary",
    "workspaces",
    "worktrees",
]
