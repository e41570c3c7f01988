"""Recordings of the real programs, replayed in their own time through detection and the model."""

import re
from types import SimpleNamespace

import pytest

from herdr.actors.agent.sight import Sight
from herdr.agents.catalog import Catalog
from herdr.events.agents import Process
from herdr.model.launches import RecordProcess
from herdr.terminal.emulator import Terminal
from tests.recordings import NAMES, Recording
from tests.unit.agents.model import Model

CATALOG = Catalog()
STATUS_REPORT = re.compile(r"\x1b\]7501;[^\x07\x1b]*(?:\x07|\x1b\\)")
REPLAYS = [
    (name, with_reports)
    for name in NAMES
    if CATALOG.find(name.partition("-")[0])
    for with_reports in (False, True)
    if not with_reports or name.startswith(("codex", "claude-status"))
]


class Replay:
    def __init__(self, kind, size):
        self.model, self.terminal = Model(), Terminal(*size)
        self.model.do(RecordProcess("term1", Process(kind.id, 1), True))
        runtime = SimpleNamespace(observe=self.model.do, host_focused=True)
        pane = SimpleNamespace(terminal_id="term1", screen=SimpleNamespace(terminal=self.terminal))
        self.sight = Sight(runtime, pane, kind, leftover="")

    def pass_time(self, now):
        while self.sight.due <= now:
            self.sight.look(self.model.agent, [], self.sight.due)

    def print(self, text, now):
        self.terminal.feed(text.encode())
        for notice in self.terminal.take_notices():
            self.sight.notice(notice, self.model.agent)
        self.sight.look(self.model.agent, [], now)


@pytest.mark.parametrize(("name", "with_reports"), REPLAYS)
def test_each_marker_gets_its_state_and_no_turn_has_a_false_idle(name, with_reports):
    recording = Recording(name)
    replay = Replay(CATALOG.find(name.partition("-")[0]), recording.size)
    model, prompts, markers = replay.model, 0, 0
    for now, code, data in recording.events:
        replay.pass_time(now)
        if code == "o":
            replay.print(data if with_reports else STATUS_REPORT.sub("", data), now)
        elif code == "i" and data == "\r" and model.agent.state == "idle":
            prompts += 1
        elif code == "m":
            markers += 1
            assert model.agent.state == data.partition(":")[0], f"{data} at {now} s"
            assert (model.agent.evidence == "osc") == with_reports
            assert (replay.sight.verdict.box is None) == (model.agent.state == "blocked")
            assert model.agent.turn == prompts
        # After a false idle, the rest of the turn would count as one that no prompt began.
        assert model.agent.turn <= prompts, f"at {now} s"
    assert markers == len(recording.markers)
