"""Whatever the commands, the session stays well formed and its events tell the whole story."""

from functools import reduce

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from herdr.events.panes import PaneFocused, PaneMoved, PaneOpened
from herdr.model import Change, Refused, Session, apply, decide, geometry, tree
from herdr.protocol import pushed, stream, wire
from herdr.views.announce import announce
from tests.property.commands import commands


class SessionMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.state = Session()
        self.now = 0
        self.snapshots = []
        self.records = []
        self.pane_ids = set()

    @rule(data=st.data())
    def command(self, data):
        self.run(data.draw(commands(self.state)))

    def run(self, command):
        before = self.state
        frozen, self.now = stream.pack_state(before), self.now + 10
        try:
            events = tuple(decide(before, command, self.now))
        except Refused:
            return
        self.state = reduce(apply, events, before)
        assert stream.pack_state(before) == frozen
        self.snapshots.append(frozen)
        self.records.append(stream.pack_events(events))
        change = Change(1, self.now, "", events, before, self.state)
        for event in events:
            assert wire.encode_line(pushed.line(announce(event, change))).count(b"\n") == 1
        if self.state.focused_pane not in (None, before.focused_pane):
            assert change.first(PaneFocused).pane == self.state.focused_pane
        arrivals = [event.pane for event in change.all(PaneOpened)]
        arrivals += [e.pane for e in change.all(PaneMoved) if e.pane != e.previous_pane]
        assert not self.pane_ids & set(arrivals), "an id was used again"
        self.pane_ids.update(arrivals)

    @invariant()
    def everything_is_in_exactly_one_place(self):
        state = self.state
        assert sorted(tab.id for tab in state.tabs_in()) == sorted(state.tabs)
        assert sorted(pane.id for pane in state.panes_in()) == sorted(state.panes)
        assert state.pane_of_terminal == {pane.terminal: pane.id for pane in state.panes.values()}
        for workspace in state.workspaces.values():
            for tab in state.tabs_in(workspace):
                assert tab.workspace == workspace.id
                assert {(p.tab, p.workspace) for p in state.panes_in(tab)} == {
                    (tab.id, workspace.id)
                }

    @invariant()
    def the_focus_is_on_something(self):
        state = self.state
        assert state.focused_workspace in (state.workspaces or [None])
        for workspace in state.workspaces.values():
            assert workspace.active_tab in workspace.tabs
        for tab in state.tabs.values():
            assert {tab.focused, tab.root_pane} <= set(tab.panes)
            assert tab.previously_focused in {None, *tab.panes} - {tab.focused}
            assert len(tab.panes) > 1 or not tab.zoomed

    @invariant()
    def panes_tile_their_tab(self):
        for tab in self.state.tabs.values():
            area, rects = tab.stage.area, list(geometry.pane_rects(tab).values())
            assert sum(rect.width * rect.height for rect in rects) == area.width * area.height
            for index, rect in enumerate(rects):
                assert shared_cells(rect, area) == rect.width * rect.height
                assert not any(shared_cells(rect, other) for other in rects[:index])
            for frame in geometry.frames(tab).values():
                inside = frame.inside
                assert shared_cells(inside, frame.rect) == inside.width * inside.height
            for divider in geometry.dividers(tab):
                assert tree.MIN_RATIO <= divider.split.ratio <= tree.MAX_RATIO

    def teardown(self):
        for start, snapshot in enumerate(self.snapshots):
            events = [e for record in self.records[start:] for e in stream.unpack_events(record)]
            replayed = reduce(apply, events, stream.unpack_state(snapshot))
            assert replayed == self.state
            assert list(replayed.workspaces) == list(self.state.workspaces)


def shared_cells(a, b):
    width = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
    height = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
    return max(width, 0) * max(height, 0)


TestSession = SessionMachine.TestCase
TestSession.settings = settings(stateful_step_count=40, max_examples=settings().max_examples // 3)
