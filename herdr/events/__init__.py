"""The facts that the journal stores, a module for each topic."""

from herdr.events.base import Event, UnknownEvent, decode, encode, stored
from herdr.topics import import_all

__all__ = ["Event", "UnknownEvent", "decode", "encode", "stored"]

import_all(__name__)
