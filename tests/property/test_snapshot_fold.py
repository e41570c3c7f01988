"""A snapshot plus the events pushed after it equals a fresh snapshot."""

import copy
import json
from functools import reduce

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from herdr.client.snapshot import fold
from herdr.model import Change
from herdr.protocol import pushed, stream, wire
from herdr.views.announce import announce
from herdr.views.describe import Describer
from tests.property import test_reopening
from tests.property.occupant_commands import occupant_commands


def as_received(shape):
    return json.loads(wire.encode_line(shape))


class Follower(test_reopening.ReopeningMachine):
    def __init__(self):
        super().__init__()
        self.lines = []
        self.described = [self.fresh()]

    def fresh(self):
        return as_received(Describer(self.state).snapshot(len(self.lines), "journal"))

    @precondition(lambda self: self.state.panes)
    @rule(data=st.data())
    def occupy(self, data):
        for _ in range(4):
            if self.state.panes:
                self.run(data.draw(occupant_commands(self.state)))

    def run(self, command):
        before, seq, recorded = self.state, len(self.lines) + 1, len(self.records)
        super().run(command)
        events = [e for record in self.records[recorded:] for e in stream.unpack_events(record)]
        change = Change(seq, self.now, "", tuple(events), before, self.state)
        news = [
            as_received(pushed.line(announce(event, change), number, self.now))
            for number, event in enumerate(events, seq)
        ]
        self.lines += news
        # One at a time, as a live reader folds them: also partway through the command.
        followed = reduce(lambda snapshot, line: fold(snapshot, [line]), news, self.described[-1])
        self.described.append(self.fresh())
        assert followed == self.described[-1]

    def teardown(self):
        for snapshot in self.described[::10]:
            untouched = copy.deepcopy(snapshot)
            assert fold(snapshot, self.lines) == self.described[-1]
            assert snapshot == untouched


TestFollower = Follower.TestCase
TestFollower.settings = settings(stateful_step_count=30, max_examples=settings().max_examples // 5)
