"""Session state, and the pure functions that change it.

Each topic's module holds its commands and says how its events apply. Importing it registers them.
"""

from herdr.model import (
    agent_view,
    agents,
    arranging,
    closing,
    focus,
    hooks,
    importing,
    journal,
    launches,
    metadata,
    moving,
    opening,
    properties,
    reopening,
    temporary,
    worktrees,
)
from herdr.model.applying import apply
from herdr.model.change import Change
from herdr.model.deciding import Command, decide
from herdr.model.refusal import Refused
from herdr.model.state import Pane, Session, Tab, Workspace, dump, load

__all__ = [
    "Change",
    "Command",
    "Pane",
    "Refused",
    "Session",
    "Tab",
    "Workspace",
    "agent_view",
    "agents",
    "apply",
    "arranging",
    "closing",
    "decide",
    "dump",
    "focus",
    "hooks",
    "importing",
    "journal",
    "launches",
    "load",
    "metadata",
    "moving",
    "opening",
    "properties",
    "reopening",
    "temporary",
    "worktrees",
]
