"""Turns, names, launches and hook authority, as pure decisions."""

import pytest

from herdr.events.agents import Conversation, Process
from herdr.model import Refused, launches
from herdr.model.agent_state import roll_up
from herdr.model.agents import RecordState, RenameAgent
from herdr.model.deciding import Draft
from herdr.model.focus import FocusPane
from herdr.model.hooks import ClearAuthority, ReleaseAgent, Reporter, ReportSession, ReportState
from herdr.model.properties import RecordRestore
from tests.unit.agents.model import Model

CLAUDE = Reporter("herdr:claude", "claude", True, "session", ("clear", "resume"), True)
PI = Reporter("herdr:pi", "pi", True, "lifecycle", ("new",))
OPENCODE = Reporter("herdr:opencode", "opencode", True, "lifecycle", ("select",))
BOT = Reporter("my-tool", "bot")


class Story(Model):
    def runs(self, kind, terminal="term1"):
        self.do(launches.RecordProcess(terminal, Process(kind, 7), True))
        return self

    def shows(self, *states, terminal="term1", focused=True, new_blocker=False):
        for state in states:
            self.do(RecordState(terminal, state, "screen", focused, new_blocker))
        return self.state.terminal_pane(terminal).agent

    def hears(self, command):
        """Why the report is ignored; None if it counts."""
        ignored = command.weigh(Draft(self.state, self.now), self.state.panes["w1:p1"])
        self.do(command)
        return ignored

    def reports(self, who, state, seq=None, session=None):
        return self.hears(ReportState("w1:p1", seq, who, talk(who, session), True, state=state))

    def opens(self, who, session, start, seq=None):
        return self.hears(
            ReportSession("w1:p1", seq, who, talk(who, session), True, start_source=start)
        )


def talk(who, session):
    return session and Conversation(who.source, who.label, "id", session)


def test_done_is_finished_work_that_nobody_has_seen():
    story = Story().runs("claude").runs("claude", "term2")
    assert story.shows("blocked", "idle", terminal="term2").status == "idle"
    hidden = story.shows("working", "blocked", "working", "idle", terminal="term2")
    assert (hidden.status, hidden.turn) == ("done", 1)
    assert story.shows("working", "idle").status == "idle"
    assert story.shows("working", "idle", focused=False).status == "done"
    assert roll_up([hidden, story.shows("working")]) == "done"
    assert roll_up([hidden, story.shows("blocked")]) == "blocked"
    story.do(FocusPane("w2:p1"))
    seen = story.state.panes["w2:p1"].agent
    assert (seen.status, seen.completion_seq) == ("idle", hidden.state_change_seq)


def test_a_name_is_unique_and_ends_with_its_agent_or_its_launch():
    story = Story().runs("codex", "term2")
    story.do(launches.LaunchAgent("w1:p1", "claude", "one", 5000))
    with pytest.raises(Refused, match="agent_name_taken"):
        story.do(RenameAgent("w2:p1", "one"))
    story.runs("claude").now += 5000
    story.do(launches.ExpireLaunch("term1"))
    assert (story.agent.name, story.agent.launch, story.agent.label) == (None, None, "claude")
    story.do(RenameAgent("w1:p1", "one"))
    story.shows("idle", "working")
    story.do(launches.RecordDeparture("term1"))
    story.runs("claude")
    assert (story.agent.name, story.agent.turn, story.agent.state) == (None, 0, "unknown")


def test_a_launch_that_starts_another_kind_loses_its_name():
    story = Story()
    story.do(launches.LaunchAgent("w1:p1", "claude", "one", 5000))
    story.runs("codex")
    assert (story.agent.name, story.agent.launch, story.agent.label) == (None, None, "codex")


def test_a_session_only_hook_keeps_the_session_and_leaves_the_state_to_the_screen():
    story = Story().runs("claude")
    story.do(RenameAgent("w1:p1", "mine"))
    assert "screen decides" in story.reports(CLAUDE, "working", 1, "a")
    assert (story.agent.state, story.agent.conversation.value) == ("unknown", "a")
    assert "another session" in story.opens(CLAUDE, "nested", "startup", 2)
    assert "not above 1" in story.opens(CLAUDE, "b", "clear", 1)
    assert "needs one" in story.opens(CLAUDE, "b", "clear")
    assert "runs claude" in story.opens(PI, "b", "new", 9)
    assert "owns" in story.reports(BOT, "working")
    assert "exits" in story.hears(ReleaseAgent("w1:p1", 5, CLAUDE))
    assert story.agent.name == "mine"
    assert story.opens(CLAUDE, "b", "clear", 2**63 + 1) is None
    assert (story.agent.conversation.value, story.agent.name) == ("b", None)


def test_a_lifecycle_hook_decides_once_its_process_and_session_are_known():
    story = Story()
    assert "held" in story.reports(PI, "working", 5, "a")
    assert story.opens(PI, "a", "startup", 4) is None
    assert story.agent.label is None
    story.runs("pi")
    assert (story.agent.state, story.agent.ignores_screen) == ("working", True)
    assert story.shows("blocked", new_blocker=True).state == "working"
    assert story.opens(PI, "b", "new", 6) is None
    assert story.reports(PI, "blocked", 7, "a")
    assert story.reports(PI, "idle", 8, "b") is None
    assert (story.agent.state, story.agent.evidence) == ("idle", "hook")

    assert story.hears(ClearAuthority("w1:p1", None, None)) is None
    assert story.reports(PI, "blocked", 9, "b")
    assert story.shows("working").evidence == "screen"
    story.do(launches.RecordDeparture("term1"))
    assert "just exited" in story.opens(PI, "b", "startup", 10)


def test_the_session_that_opencode_selects_needs_no_seq():
    story = Story().runs("opencode")
    story.opens(OPENCODE, "a", None, 1)
    assert "held" in story.reports(OPENCODE, "working", 2, "a")
    assert story.opens(OPENCODE, "a", "select") is None
    assert (story.agent.state, story.agent.evidence) == ("working", "hook")


def test_any_tool_can_make_a_plain_shell_an_agent_until_it_lets_go():
    story = Story()
    assert story.reports(BOT, "working", 1) is None
    assert (story.agent.label, story.agent.state, story.agent.turn) == ("bot", "working", 1)
    assert "does not hold" in story.hears(ReleaseAgent("w1:p1", None, Reporter("other", "bot")))
    assert story.hears(ReleaseAgent("w1:p1", 3, BOT)) is None
    assert "not above 3" in story.reports(BOT, "idle", 2)
    assert (story.agent.present, story.agent.state) == (False, "unknown")


def test_a_new_dialog_overrules_a_tool_that_reports_on_a_known_agent():
    story, tool = Story().runs("claude"), Reporter("my-tool", "claude", True)
    story.reports(tool, "working")
    assert story.shows("idle", "blocked").state == "working"
    assert story.shows("blocked", new_blocker=True).state == "blocked"
    assert story.shows("idle").state == "working"
    story.hears(ReleaseAgent("w1:p1", None, tool))
    assert (story.shows("idle").state, story.agent.label) == ("idle", "claude")


def test_a_conversation_survives_restores_and_failed_resumes_but_runs_only_once():
    story = Story().runs("claude")
    story.do(RenameAgent("w1:p1", "mine"))
    story.opens(CLAUDE, "a", "startup")
    former = story.agent
    for _ in range(2):
        story.do(RecordRestore("term1", None))
        assert (story.agent.present, story.agent.parked.due) == (False, True)
        story.do(launches.ResumeAgent("term1"))
        story.runs("claude").do(launches.RecordDeparture("term1"))
        assert (story.agent.parked.due, story.agent.conversation.value) == (False, "a")
    story.do(launches.ResumeAgent("term1"))
    agent = story.runs("claude").shows("working", "idle", focused=False)
    assert (agent.name, agent.status, agent.turn) == ("mine", "idle", 0)

    draft = Draft(story.state, story.now)
    launches.adopt(draft, "w2:p1", former)
    story.state = draft.state
    with pytest.raises(Refused, match="open in w1:p1"):
        story.do(launches.ResumeAgent("term2"))
