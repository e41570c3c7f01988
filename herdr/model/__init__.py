"""Session state, and the pure functions that change it.

Each topic's module holds its commands and says how its events apply.
"""

from herdr.model.applying import apply
from herdr.model.change import Change
from herdr.model.deciding import Command, decide
from herdr.model.refusal import Refused
from herdr.model.state import Pane, Session, Tab, Workspace, dump, load
from herdr.topics import import_all

__all__ = [
    "Change",
    "Command",
    "Pane",
    "Refused",
    "Session",
    "Tab",
    "Workspace",
    "apply",
    "decide",
    "dump",
    "load",
]

import_all(__name__)
