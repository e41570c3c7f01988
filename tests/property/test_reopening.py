"""Reopening keeps the session well formed, and puts panes back where they were."""

from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from herdr.events.tabs import Rect, Stage
from herdr.model import Session, tree
from herdr.model.arranging import ZoomPane
from herdr.model.closing import ClosePane
from herdr.model.deciding import NewPane, draft_of
from herdr.model.opening import OpenTab, OpenWorkspace, SplitPane
from herdr.model.reopening import Reopen, missing_from
from herdr.protocol import stream
from tests.property import test_model
from tests.property.commands import flags, splits

STAGE = Stage(Rect(0, 0, 200, 60))


def reopening(then, state, panes, focus=False):
    new = {p.id: NewPane(f"again_{state.next_serial}_{p.id}", p.cwd, p.label) for p in panes}
    return Reopen(then, new, focus)


class ReopeningMachine(test_model.SessionMachine):
    @precondition(lambda self: self.snapshots)
    @rule(data=st.data(), focus=flags)
    def reopen_an_earlier_state(self, data, focus):
        then = stream.unpack_state(data.draw(st.sampled_from(self.snapshots)))
        if missing := missing_from(self.state, then.panes_in()):
            self.run(reopening(then, self.state, missing, focus))
            assert missing_from(self.state, then.panes_in()) == []

    @precondition(lambda self: self.state.panes)
    @rule(data=st.data())
    def close(self, data):
        self.run(ClosePane(data.draw(st.sampled_from(list(self.state.panes)))))


TestReopening = ReopeningMachine.TestCase
TestReopening.settings = settings(stateful_step_count=40, max_examples=settings().max_examples // 5)


def after(state, command):
    return draft_of(state, command, 0).state


def shape(state):
    """Every workspace, tab and layout, without the ids."""
    names = {pane.id: pane.first_terminal for pane in state.panes.values()}
    return [
        [(tab.label, tree.substitute(tab.layout, names)) for tab in state.tabs_in(workspace)]
        for workspace in state.workspaces.values()
    ]


@st.composite
def sessions(draw):
    state = Session()
    for number in range(draw(st.integers(1, 12))):
        new, kind = NewPane(f"t{number}", "/"), draw(st.integers(0, 5)) if number else 0
        pane = draw(st.sampled_from(list(state.panes.values()))) if number else None
        if kind == 0:
            command = OpenWorkspace(new, "place", STAGE)
        elif kind == 1:
            command = OpenTab(pane.workspace, new, STAGE, f"tab {number}")
        else:
            command = SplitPane(pane.id, new, draw(splits), number / 13, draw(flags))
        state = after(state, command)
    return state


@given(sessions(), st.data())
def test_whatever_closed_reopening_the_earlier_state_gives_its_shape(then, data):
    state = then
    for pane in data.draw(st.lists(st.sampled_from(list(then.panes)), min_size=1, unique=True)):
        state = after(state, ClosePane(pane))
    state = after(state, reopening(then, state, missing_from(state, then.panes_in())))
    assert shape(state) == shape(then)


@given(sessions(), st.data())
def test_reopening_undoes_closes_one_at_a_time(start, data):
    states, order = [start], data.draw(st.permutations(list(start.panes)))
    for pane in order:
        states.append(after(states[-1], ClosePane(pane)))
    state = states.pop()
    for pane, then in zip(reversed(order), reversed(states), strict=True):
        state = after(state, reopening(then, state, [then.panes[pane]]))
        assert shape(state) == shape(then)


def test_a_tab_comes_back_with_its_focus_and_zoom():
    then = after(Session(), OpenWorkspace(NewPane("a", "/"), "place", STAGE))
    then = after(then, OpenTab("w1", NewPane("b", "/"), STAGE))
    then = after(then, SplitPane("w1:p2", NewPane("c", "/"), "down", focus=True))
    then = after(then, ZoomPane("w1:p3", "on"))
    empty = Session(next_workspace=2)
    state = after(empty, reopening(then, empty, then.panes_in()))
    assert (state.focused_pane, state.tabs["w2:t2"].zoomed) == ("w2:p3", True)
