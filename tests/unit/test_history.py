"""Moments, the timeline, what is closed, and the import of Herdr's session."""

import itertools
import json
import os
import time
from datetime import datetime
from random import Random

import msgspec
import pytest

from herdr.actors.past import SESSION_MODEL
from herdr.events import encode
from herdr.events.agents import AgentDetected, AgentReleased, AgentSeen, AgentStateChanged
from herdr.events.tabs import Rect, Split, Stage
from herdr.events.workspaces import Sidebar
from herdr.journal import format
from herdr.journal.format import Record
from herdr.journal.recovery import Limits, recover
from herdr.model import Refused, Session, saved_session
from herdr.model.closing import ClosePane, CloseTab, CloseWorkspace
from herdr.model.deciding import Command, NewPane, draft_of
from herdr.model.importing import ImportSession
from herdr.model.opening import OpenTab, OpenWorkspace, SplitPane
from herdr.model.properties import RecordRestore, RenamePane
from herdr.model.reopening import Reopen
from herdr.protocol.methods.history import Span
from herdr.server.handlers.private_files import sweep
from herdr.views.history import closed
from herdr.views.history.bars import bar, duration
from herdr.views.history.moments import parse_time
from herdr.views.history.timeline import timeline
from tests.faulty_disk import FaultyDisk

STAGE = Stage(Rect(0, 0, 80, 24))
MINUTE, DAY = 60_000, 86_400_000
FORK = b'{"Split":{"direction":"Vertical","ratio":0.5,"first":{},"second":'
NOON = int(datetime(2027, 1, 15, 12).timestamp() * 1000)


class Emit(Command, frozen=True):
    event: object

    def decide(self, draft):
        draft.emit(self.event)


class Story:
    """A journal of small segments, written at whatever times a test likes."""

    def __init__(self):
        self.opened = recover(FaultyDisk(Random(0)), SESSION_MODEL, Limits(segment_size=600))
        self.past, self.state, self.seq = self.opened.replay, Session(), 0

    def at(self, minute, *commands):
        for command in commands:
            ts = NOON + minute * MINUTE
            draft = draft_of(self.state, command, ts)
            record = Record(self.seq + 1, ts, "test@view", None, list(map(encode, draft.events)))
            self.opened.writer.append(self.seq, [format.pack(record)])
            self.state, self.seq = draft.state, record.last_seq

    def closed(self, now=NOON + DAY):
        found = closed.closed_list(self.past, self.seq, self.state, now, 50).closed
        assert all(each.cause == "test" for each in found)
        return [(each.id, each.kind, each.pane_count) for each in found]

    def reopen(self, former_id=None):
        then, panes = closed.find(self.past, self.seq, self.state, NOON, former_id)
        self.at(9, Reopen(then, {p.id: NewPane(f"{p.terminal}+", p.cwd) for p in panes}))


def workspace(terminal):
    return OpenWorkspace(NewPane(terminal, "/"), "api", STAGE)


def becomes(state, seen=True, starts_turn=False):
    return Emit(AgentStateChanged("w1:p1", state, seen, 0, starts_turn=starts_turn))


@pytest.mark.parametrize(
    ("written", "minutes_ago"),
    [
        *[("90m", 90), ("1h30m", 90), ("1.5H", 90), (" 1h 30m ago ", 90), ("-2d", 2880)],
        *[("9:30", 150), ("11:59:00", 1), ("12:01", 1439), ("2027-01-15", 720)],
        *[("2027-01-15t11:00", 60), ("2027-01-15 11:00", 60), (str(NOON - MINUTE), 1)],
    ],
)
def test_ways_to_write_a_time(written, minutes_ago):
    assert parse_time(written, NOON) == NOON - minutes_ago * MINUTE


@pytest.mark.parametrize("written", ["", "2", "2x", "25:00", "2027-13-01", "1s" * 40, "²"])
def test_what_is_no_time_is_refused(written):
    with pytest.raises(Refused, match="invalid_request"):
        parse_time(written, NOON)


def test_durations_show_their_two_largest_units():
    seconds = (0, 59.6, 185, 7800, 100_800)
    assert [duration(int(s * 1000)) for s in seconds] == ["0s", "1m00s", "3m05s", "2h10m", "1d04h"]


def test_the_timeline_adds_up_turns_and_time_but_not_while_the_session_was_down():
    story = Story()
    story.at(0, workspace("t1"), Emit(AgentDetected("w1:p1", "claude")), becomes("idle"))
    story.at(1, becomes("working", starts_turn=True))
    story.at(4, becomes("blocked"))
    story.at(6, becomes("working"))
    story.at(7, becomes("idle", seen=False))
    story.at(12, Emit(AgentSeen("w1:p1", 0)), becomes("working", starts_turn=True))
    story.at(14, workspace("t2"))
    story.at(600, RecordRestore("t2", None), RecordRestore("t1", None))
    story.at(601, Emit(AgentDetected("w1:p1", "claude")), becomes("working", starts_turn=True))
    story.at(602, Emit(AgentReleased("w1:p1")), Emit(AgentDetected("w1:p1", "codex")))

    def rows(since, running=True):
        agents = timeline(story.past, story.seq, since, NOON + 610 * MINUTE, running).agents
        return [
            (
                a.agent,
                a.running,
                a.turns,
                *(ms / MINUTE for ms in (a.working_ms, a.blocked_ms, a.unseen_ms)),
            )
            for a in agents
        ]

    assert rows("1d") == [("claude", False, 3, 7, 2, 5), ("codex", True, 0, 0, 0, 0)]
    assert rows("12:05")[0] == ("claude", False, 3, 4, 1, 5)
    assert rows("1m", running=False) == [("codex", False, 0, 0, 0, 0)]


def test_the_timeline_does_not_replay_segments_that_say_nothing_of_agents(monkeypatch):
    story = Story()
    story.at(0, workspace("t1"), Emit(AgentDetected("w1:p1", "claude")), becomes("working"))
    for minute in range(1, 201):
        story.at(minute, RenamePane("w1:p1", str(minute)))
    story.at(600, RecordRestore("t1", None))
    while story.opened.upkeep.step():
        pass
    replayed, step = [], story.past.step
    monkeypatch.setattr(story.past, "step", lambda *args: replayed.append(args) or step(*args))
    [agent] = timeline(story.past, story.seq, "1d", NOON + 610 * MINUTE, True).agents
    assert agent.working_ms == 200 * MINUTE
    assert len(replayed) < 50


def test_a_bar_never_hides_a_short_turn():
    spans = [Span("idle", 0, 250), Span("working", 250, 251), Span("idle", 251, 400)]
    assert bar(msgspec.to_builtins([*spans, Span("done", 500, 600)]), 0, 600, 6) == [
        *["idle", "idle", "working", "idle", None, "done"]
    ]


def test_what_is_listed_as_closed_is_each_thing_that_is_not_open_again():
    story = Story()
    story.at(0, workspace("t1"), workspace("t2"), OpenTab("w1", NewPane("t3", "/"), STAGE))
    story.at(1, *(SplitPane(p, NewPane(f"t{p}", "/"), "down") for p in ("w1:p1", "w1:p2")))
    story.at(2, ClosePane("w1:p3"), CloseTab("w1:t2"), CloseWorkspace("w2"))
    assert story.closed() == [("w2", "workspace", 1), ("w1:t2", "tab", 2), ("w1:p3", "pane", 1)]
    story.reopen()
    story.reopen("w1:p4")
    assert story.closed() == [("w1:t2", "tab", 1), ("w1:p3", "pane", 1)]
    story.at(10, CloseWorkspace("w3"))
    assert story.closed() == [("w3", "workspace", 1), ("w1:t2", "tab", 1), ("w1:p3", "pane", 1)]
    assert story.closed(NOON + 30 * DAY + 5 * MINUTE) == [("w3", "workspace", 1)]
    with pytest.raises(Refused, match="reopen goes back 30 days"):
        closed.open_at(story.past, story.seq, story.state, NOON + 31 * DAY, 8)


def test_a_private_file_lasts_as_long_as_its_pane_can_be_reopened(tmp_path):
    story, day = Story(), 1440
    for minute, terminal in [(0, "open"), (0, "early"), (0, "late"), (5 * day, "brief")]:
        if minute:
            story.at(day, CloseWorkspace("w2"))
        story.at(minute, workspace(terminal))
        (tmp_path / f"{terminal}.json").touch()
        os.utime(tmp_path / f"{terminal}.json", (time.time(), (NOON + minute * MINUTE) / 1000 - 1))
    story.at(6 * day, CloseWorkspace("w4"))
    story.at(9 * day, CloseWorkspace("w3"))
    for days, kept in [
        (30, "open early late brief"),
        (32, "open late brief"),
        (37, "open late"),
        (40, "open"),
    ]:
        sweep(tmp_path, story.past, story.state, NOON + days * DAY)
        assert {path.stem for path in tmp_path.iterdir()} == set(kept.split())
        assert len(story.closed(NOON + days * DAY)) == len(kept.split()) - 1


def imported(document):
    data = document if isinstance(document, bytes) else json.dumps(document).encode()
    terminals = (f"t{number}" for number in itertools.count())
    command = ImportSession(saved_session.parse(data), STAGE, "/home", terminals, os.path.basename)
    return draft_of(Session(), command, 0).state


def split(direction, first, second, ratio=0.25):
    return {"Split": {"direction": direction, "ratio": ratio, "first": first, "second": second}}


def test_import_keeps_ids_layout_focus_groups_and_the_sidebar():
    space = {
        "key": "/r/.git",
        "label": "r",
        "repo_root": "/r",
        "checkout_path": "/c",
        "is_linked_worktree": True,
    }
    layout = split("Horizontal", {"Pane": 4}, split("Vertical", {"Pane": 5}, {"Pane": 6}, 7))
    document = {
        "version": 3,
        "active": 1,
        "sidebar_width": 30,
        "collapsed_space_keys": ["/r/.git"],
        "workspaces": [
            {
                "id": "w9",
                "identity_cwd": "/src/web",
                "tabs": [{"layout": {"Pane": 1}, "panes": {}}],
            },
            {
                "id": "w2",
                "custom_name": "日本語",
                "worktree_space": space,
                "active_tab": 1,
                "public_tab_numbers": [5, 3],
                "next_public_tab_number": 8,
                "public_pane_numbers": {"3": 1, "4": 10, "5": 2, "6": 33},
                "next_public_pane_number": 40,
                "tabs": [
                    {"custom_name": "logs", "layout": {"Pane": 3}, "panes": {"3": {"cwd": "/c"}}},
                    {
                        "layout": layout,
                        "panes": {"5": {"cwd": "/d", "label": "db"}},
                        "zoomed": True,
                        "focused": 5,
                        "root_pane": 6,
                    },
                ],
            },
        ],
    }
    state = imported(document)
    assert [(w.id, w.title, w.tabs) for w in state.workspaces.values()] == [
        ("w9", "web", ("w9:t1",)),
        ("w2", "日本語", ("w2:t5", "w2:t3")),
    ]
    tab, second = state.tabs["w2:t3"], state.workspaces["w2"]
    assert tab.layout == Split("right", 0.25, "w2:pA", Split("down", 0.9, "w2:p2", "w2:p11"))
    assert (state.focused_pane, tab.zoomed, tab.root_pane) == ("w2:p2", True, "w2:p11")
    assert (state.panes["w2:p2"].cwd, state.panes["w2:p2"].label) == ("/d", "db")
    assert (state.next_workspace, second.next_tab, second.next_pane) == (10, 8, 40)
    assert second.worktree.checkout_path == "/c"
    assert state.sidebar == Sidebar(30, None, ("/r/.git",))
    as_an_editor_saves_it = json.dumps(document, indent=1).replace("\n", "\r\n").encode("utf-8-sig")
    assert imported(as_an_editor_saves_it) == state


def test_import_makes_up_the_ids_that_an_old_or_odd_file_lacks():
    old = {"custom_name": "old", "layout": split("Vertical", {"Pane": 1}, {"Pane": 1})}
    twins = [{"id": id, "tabs": [{"layout": {"Pane": 2}}]} for id in ("w3", "w3", "w64f1c2a3b9")]
    state = imported({"workspaces": [old, *twins, {"tabs": []}], "active": 99})
    assert [pane.id for pane in state.panes_in()] == ["w4:p1", "w4:p2", "w3:p1", "w5:p1", "w6:p1"]
    assert (state.workspaces["w4"].label, state.tabs["w4:t1"].label) == ("old", None)


@pytest.mark.parametrize(
    ("document", "why"),
    [
        (b"", "line 1 column 1"),
        (b"[" * 100_000, "nested too deeply"),
        ({"version": 4, "workspaces": "changed"}, "version 4"),
        (
            {"workspaces": [{"tabs": [{"layout": split("Diagonal", {}, {})}]}]},
            r"workspaces\[0\].*direction",
        ),
        ({"workspaces": [{"layout": {"Pane": 1}}] * 2001}, "more than 2000 panes"),
        (b'{"workspaces":[{"layout":%b}]}' % (FORK * 1500 + b"{}" + b"}}" * 1500), "splits deep"),
    ],
    ids=["empty", "deep", "newer", "invalid", "huge", "deep layout"],
)
def test_a_file_that_cannot_be_imported_says_why(document, why):
    with pytest.raises((ValueError, Refused), match=why):
        imported(document)
