"""Whatever agents, hooks and users do, in whatever order, an agent's record makes sense."""

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, rule

from herdr.events.agent_views import AgentView, Equals, Not, Sort, TokenField
from herdr.events.agents import Conversation, Process
from herdr.events.tabs import Rect, Stage
from herdr.model import agent_view, agents, focus, hooks, launches, opening, properties
from herdr.model.deciding import NewPane
from tests.property import test_model

TERMINALS = ["one", "two"]
REPORTERS = [
    hooks.Reporter("herdr:claude", "claude", True, "session", ("clear",), True),
    hooks.Reporter("herdr:pi", "pi", True, "lifecycle", ("new",)),
    hooks.Reporter("tool", "claude", True),
    hooks.Reporter("tool", "bot"),
]

terminal, pane = st.sampled_from(TERMINALS), st.sampled_from(["w1:p1", "w2:p1"])
kind, name = st.sampled_from(["claude", "pi"]), st.sampled_from("ab")
state = st.sampled_from(["idle", "working", "blocked", "unknown"])
flag, sequence = st.booleans(), st.none() | st.integers(0, 9)
views = st.builds(
    AgentView,
    name,
    st.none(),
    st.none() | st.just(Not(Equals("seen", True))),
    st.just((Sort(TokenField("a")), Sort("attention", "desc"))),
)


@st.composite
def reports(draw):
    who, session = draw(st.sampled_from(REPORTERS)), draw(st.none() | name)
    talk = Conversation(who.source, who.label, "id", session) if who.role and session else None
    common = (draw(pane), draw(sequence), who, talk, draw(flag), draw(flag))
    if draw(flag):
        return hooks.ReportState(*common, state=draw(state))
    return hooks.ReportSession(*common, start_source=draw(st.sampled_from([None, "clear", "new"])))


COMMANDS = st.one_of(
    reports(),
    reports(),
    st.builds(agents.RecordState, terminal, state, st.just("screen"), flag, flag),
    st.builds(agents.RenameAgent, pane, st.none() | name),
    st.builds(launches.LaunchAgent, pane, kind, name, st.just(3001)),
    st.builds(launches.RecordProcess, terminal, st.builds(Process, kind, st.just(1)), flag),
    st.builds(launches.RecordDeparture, terminal),
    st.builds(launches.ExpireLaunch, terminal),
    st.builds(launches.ParkAgent, terminal),
    st.builds(launches.ResumeAgent, terminal),
    st.builds(hooks.ReleaseAgent, pane, sequence, st.sampled_from(REPORTERS)),
    st.builds(hooks.ClearAuthority, pane, sequence, st.sampled_from([None, "tool", "herdr:pi"])),
    st.builds(properties.RecordRestore, terminal, st.none()),
    st.builds(focus.FocusPane, pane),
    st.builds(agent_view.SetAgentView, views),
)


class AgentMachine(test_model.SessionMachine):
    @initialize()
    def open_panes(self):
        stage = Stage(Rect(0, 0, 80, 24))
        for each in TERMINALS:
            self.run(opening.OpenWorkspace(NewPane(each, "/"), "place", stage))

    @rule(command=COMMANDS, pause=st.sampled_from([0, 0, 6000]))
    def command(self, command, pause):
        self.now += pause
        self.run(command)

    @invariant()
    def each_record_is_consistent(self):
        everyone = [each.agent for each in self.state.panes.values()]
        names = [agent.name for agent in everyone if agent.name]
        assert len(names) == len(set(names))
        for agent in everyone:
            speaker = agent.authority.label if agent.authority else None
            assert agent.label == (speaker or (agent.process and agent.process.kind))
            assert agent.label or agent.state == "unknown"
            assert agent.seen or agent.completion_seq == agent.state_change_seq
            assert not (agent.parked and agent.present)
            assert not agent.ignores_screen or agent.process.kind == agent.label

    @invariant()
    def a_view_filters_and_sorts(self):
        view, panes = self.state.agent_view, list(self.state.panes_in())
        shown = agent_view.arrange(self.state, panes, None)
        wanted = [each for each in panes if not (view and view.filter and each.agent.seen)]
        assert {each.id for each in shown} == {each.id for each in wanted}
        statuses = [each.agent.status for each in shown]
        assert not (view and statuses[1:] == ["blocked"]) or statuses[0] == "blocked"


TestAgents = AgentMachine.TestCase
TestAgents.settings = settings(stateful_step_count=40, max_examples=settings().max_examples // 3)
