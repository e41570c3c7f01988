"""A session's journal read as states and changes. Blocking, and free of trio for the CLI."""

from os import PathLike
from pathlib import Path

from herdr import events, model
from herdr.events.journal import EventSetAside
from herdr.journal.disk import Disk
from herdr.journal.reader import Reader
from herdr.journal.replay import Model, Replay, Step
from herdr.model import Change, Session
from herdr.model.journal import check_whole

SESSION_MODEL = Model(Session(), events.decode, model.apply, model.dump, model.load, check_whole)


def open_past(directory: str | PathLike[str]) -> Replay[Session]:
    """Read the journal of a stopped or running session, without changing it."""
    return Replay(Reader(Disk(Path(directory))), SESSION_MODEL)


def change_of(step: Step[Session]) -> Change:
    record = step.record
    happened = step.events or (EventSetAside(repr(step.error)),) * len(record.events)
    return Change(record.seq, record.ts, record.cause, happened, step.before, step.after)
