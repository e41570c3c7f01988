"""Random commands about what is in the panes: agents, their hooks, worktrees and overlays."""

from hypothesis import strategies as st

from herdr.events.agents import Conversation, Process
from herdr.events.temporary import Purpose
from herdr.events.workspaces import Worktree
from herdr.events.worktrees import Checkout
from herdr.model import agents, hooks, launches, opening, temporary, worktrees
from herdr.model.deciding import NewPane
from tests.property.commands import flags, labels, sequences, stages

kinds = st.sampled_from(["claude", "pi"])
names = st.sampled_from(["ann", "bob"])
states = st.sampled_from(["idle", "working", "blocked", "unknown"])
reporters = st.sampled_from(
    [
        hooks.Reporter("mine", "custom"),
        hooks.Reporter("herdr:claude", "claude", True, "session", ("clear",)),
        hooks.Reporter("herdr:pi", "pi", True, "lifecycle", ("new",)),
    ]
)


@st.composite
def reports(draw, pane):
    reporter, state = draw(reporters), draw(states)
    conversation = Conversation(reporter.source, reporter.label, "id", draw(names))
    shared = (
        draw(pane),
        draw(sequences),
        reporter,
        draw(st.sampled_from([conversation, None])),
        True,
    )
    start = draw(st.sampled_from(["startup", "clear", "new"]))
    both = hooks.ReportState(*shared, state=state), hooks.ReportSession(*shared, start_source=start)
    return draw(st.sampled_from(both))


def occupant_commands(state):
    # Few panes, so that one agent gets several steps into its life.
    some = list(state.panes.values())[-2:]
    pane = st.sampled_from([each.id for each in some])
    terminal = st.sampled_from([each.terminal for each in some])
    workspace = st.sampled_from(list(state.workspaces))
    new = st.just(NewPane(f"occupant_{state.next_serial}", "/r"))
    checkout = st.just(Checkout("/r-b", "repo", True, "b"))
    screen = st.builds(agents.RecordState, terminal, states, st.just("screen"), flags, flags)
    return st.one_of(
        screen,
        reports(pane),
        st.builds(launches.RecordProcess, terminal, st.builds(Process, kinds, st.just(7)), flags),
        st.one_of(
            st.builds(launches.LaunchAgent, pane, kinds, names, st.just(20)),
            st.builds(agents.RenameAgent, pane, st.none() | names),
            st.builds(agents.RecordIntent, terminal),
            st.builds(agents.RecordSubmission, terminal, st.integers(1, 2)),
            st.builds(launches.RecordDeparture, terminal),
            st.builds(launches.ExpireLaunch, terminal),
            st.builds(launches.ParkAgent, terminal),
            st.builds(launches.ResumeAgent, terminal),
            st.builds(hooks.ReleaseAgent, pane, sequences, reporters),
            st.builds(hooks.ClearAuthority, pane, sequences, st.none()),
        ),
        st.builds(
            worktrees.OpenWorktree,
            st.just(Worktree("key", "repo", "/r", "/r", False)),
            checkout,
            st.none() | workspace,
            workspace | st.builds(opening.OpenWorkspace, new, st.just("b"), stages),
            labels,
            flags,
        ),
        st.builds(worktrees.RecordRemoval, checkout, flags, st.none() | workspace),
        st.builds(
            temporary.OpenForPurpose,
            st.builds(opening.SplitPane, pane, new, st.just("right"), st.just(0.5), flags),
            st.builds(Purpose, overlay=flags),
            flags,
        ),
    )
