"""A journal whose state is simply the list of its events, written without a server."""

from herdr.events import UnknownEvent
from herdr.journal import format
from herdr.journal.format import Record
from herdr.journal.reader import Reader
from herdr.journal.recovery import Limits, recover
from herdr.journal.replay import Model, Replay

SMALL = Limits(segment_size=200, retention=10**9)


def decode(value):
    if value == "from the future":
        raise UnknownEvent(value)
    return value


def apply(state, event):
    if event == "poison":
        raise ZeroDivisionError
    return (*state, event)


LIST_MODEL = Model((), decode, apply, list, tuple, check=lambda state: None)


def replay_of(disk):
    return Replay(Reader(disk), LIST_MODEL)


class ListJournal:
    def __init__(self, disk, limits=SMALL):
        self.disk = disk
        self.opened = recover(disk, LIST_MODEL, limits)
        self.seq, self.state = self.opened.seq, self.opened.state

    def commit(self, *commands):
        payloads, seq = [], self.seq
        for events in commands:
            payloads.append(format.pack(Record(seq + 1, (seq + 1) * 1000, "test", None, events)))
            seq += len(events)
        self.opened.writer.append(self.seq, payloads)
        self.seq = seq
        self.state += tuple(event for events in commands for event in events)

    def keep_up(self):
        self.opened.writer.refill()
        while self.opened.upkeep.step():
            pass

    def close(self):
        self.opened.writer.close()
        self.disk.unlock()
