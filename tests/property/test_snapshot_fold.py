"""A snapshot plus the events pushed after it equals a fresh snapshot."""

import copy
import json
from functools import reduce

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from herdr.client.snapshot import fold
from herdr.model import Change, Refused, Session, apply, decide
from herdr.protocol import pushed, wire
from herdr.views.announce import announce
from herdr.views.describe import Describer
from tests.property.commands import commands


def as_received(shape):
    return json.loads(wire.encode_line(shape))


class Follower(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.state = Session()
        self.lines = []
        self.snapshots = [self.fresh()]

    def fresh(self):
        return as_received(Describer(self.state).snapshot(len(self.lines), "journal"))

    @rule(data=st.data())
    def command(self, data):
        before, seq = self.state, len(self.lines) + 1
        now = 10 * len(self.snapshots)
        try:
            events = tuple(decide(before, data.draw(commands(before)), now))
        except Refused:
            return
        self.state = reduce(apply, events, before)
        change = Change(seq, now, "", events, before, self.state)
        news = [
            as_received(pushed.line(announce(event, change), number, now))
            for number, event in enumerate(events, seq)
        ]
        self.lines += news
        # One at a time, as a live reader folds them: also partway through the command.
        followed = reduce(lambda snapshot, line: fold(snapshot, [line]), news, self.snapshots[-1])
        self.snapshots.append(self.fresh())
        assert followed == self.snapshots[-1]

    def teardown(self):
        for snapshot in self.snapshots[::5]:
            untouched = copy.deepcopy(snapshot)
            assert fold(snapshot, self.lines) == self.snapshots[-1]
            assert snapshot == untouched


TestFollower = Follower.TestCase
TestFollower.settings = settings(stateful_step_count=40, max_examples=settings().max_examples // 5)
