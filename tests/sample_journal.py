"""A session with every type of event, as stored in tests/data/sample-journal.

To cover a new type, add a record to the end of RECORDS and run `python -m tests.sample_journal`.
That appends to the stored files. What they already hold must never be written again.
"""

from pathlib import Path

from herdr.actors.past import SESSION_MODEL
from herdr.events import (
    agent_views,
    agents,
    encode,
    importing,
    journal,
    metadata,
    panes,
    reopening,
    tabs,
    temporary,
    workspaces,
    worktrees,
)
from herdr.journal import format
from herdr.journal.disk import Disk
from herdr.journal.recovery import Limits, recover

DIRECTORY = Path(__file__).with_name("data") / "sample-journal"
START = 1_798_900_000_000

_stage = tabs.Stage(tabs.Rect(26, 1, 120, 40), tabs.Chrome("auto", True, True, True))
_main = workspaces.Worktree("/src/app/.git", "app", "/src/app", "/src/app", False)
_linked = workspaces.Worktree("/src/app/.git", "app", "/src/app", "/src/login", True)
_checkout = worktrees.Checkout("/src/login", "app", True, "feature/login")
_conversation = agents.Conversation("herdr:claude", "claude", "id", "0b7c-41")
_tokens = {"ci": metadata.Token("green", None)}
_not_idle = agent_views.Not(agent_views.Equals("status", "idle"))


def _tab(tab, pane, terminal, cwd):
    return [
        tabs.TabOpened(tab, None, pane, _stage),
        panes.PaneOpened(pane, terminal, tab, cwd, None, "herdr"),
        tabs.LayoutChanged(tab, pane, False, pane, _stage),
    ]


RECORDS = [
    [
        workspaces.WorkspaceOpened("w1", None, "src"),
        *_tab("w1:t1", "w1:p1", "term_1", "/src"),
        importing.WorkspaceImported("w1", 2, 2),
    ],
    [panes.PaneRestored("w1:p1", None), panes.PaneDirectoryChanged("w1:p1", "/src/app")],
    [workspaces.WorkspaceRelocated("w1", "app"), workspaces.WorkspaceRenamed("w1", "日本語")],
    [
        workspaces.WorkspaceGrouped("w1", _main),
        workspaces.WorkspaceOpened("w2", None, "login", _linked),
        *_tab("w2:t1", "w2:p1", "term_2", "/src/login"),
        worktrees.WorktreeCreated("w2", _checkout),
    ],
    [
        worktrees.WorktreeOpened("w2", _checkout, True),
        workspaces.WorkspaceFocused("w2"),
        tabs.TabFocused("w2:t1"),
        panes.PaneFocused("w2:p1"),
    ],
    [workspaces.WorkspaceMoved("w2", 0), workspaces.WorkspacesReordered(("w1",), "w2")],
    [
        *_tab("w1:t2", "w1:p2", "term_3", "/src/caf\udce9"),
        tabs.TabRenamed("w1:t2", "logs"),
        tabs.TabMoved("w1:t2", 0),
    ],
    [
        panes.PaneRenamed("w1:p2", "tail"),
        panes.PaneInputChanged("w1:p2", "pane"),
        temporary.PanePurposeSet("w1:p2", temporary.Purpose("notes", "board")),
    ],
    [
        panes.PaneMoved("w1:p3", "w1:t1", "w2:p1"),
        tabs.LayoutChanged(
            "w1:t1", tabs.Split("right", 0.3, "w1:p1", "w1:p3"), True, "w1:p1", _stage
        ),
        tabs.TabClosed("w2:t1"),
        workspaces.WorkspaceClosed("w2"),
    ],
    [worktrees.WorktreeRemoved("", _checkout, False)],
    [
        agents.AgentLaunched("w1:p1", agents.Launch("claude", START + 30_000), "reviewer"),
        agents.AgentProcessFound("w1:p1", agents.Process("claude", 4242)),
        agents.AgentDetected("w1:p1", "claude"),
    ],
    [
        agents.AgentLaunchBlocked("w1:p1"),
        agents.AgentLaunchEnded("w1:p1", True),
        agents.AgentConversationChanged("w1:p1", _conversation, True),
    ],
    [
        agents.PromptIntended("w1:p1"),
        agents.PromptSubmitted("w1:p1", 1),
        agents.AgentStateChanged("w1:p1", "working", True, START, "screen", starts_turn=True),
    ],
    [
        agents.AgentEvidenceChanged("w1:p1", "osc"),
        agents.AgentStateChanged("w1:p1", "idle", False, START, "osc", completes=True),
    ],
    [agents.AgentSeen("w1:p1", START), agents.AgentRenamed("w1:p1", "critic")],
    [
        agents.AgentReportSequenced("w1:p3", "herdr:pi", 2**63),
        agents.AgentReportHeld("w1:p3", agents.HeldReport(_conversation, "idle", 7)),
        agents.AgentAuthorityChanged("w1:p3", agents.Authority("mine", "bot", "idle", False)),
        agents.AgentResumeCommandChanged("w1:p3", "mine"),
    ],
    [
        metadata.MetadataSequenced("w1:p1", "ci", 3),
        metadata.PaneTokensChanged("w1:p1", _tokens),
        metadata.WorkspaceTokensChanged("w1", _tokens),
        metadata.PaneCaptionsChanged(
            "w1:p1", (metadata.Caption("ci", "title", "Review", "claude", None, None),)
        ),
    ],
    [
        workspaces.SidebarChanged(workspaces.Sidebar(30, 0.4, ("/src/app/.git",))),
        agent_views.AgentViewChanged(
            agent_views.AgentView(
                "mine", "busy", _not_idle, (agent_views.Sort("attention", "desc"),)
            )
        ),
    ],
    [
        temporary.PopupOpened(temporary.Popup("term_4", "notes", 60, "50%")),
        temporary.PopupClosed("term_4"),
    ],
    [
        agents.AgentReleased("w1:p3", START),
        panes.PaneExited("w1:p3", None, 9),
        panes.PaneClosed("w1:p3"),
        tabs.LayoutChanged("w1:t1", "w1:p1", False, "w1:p1", _stage),
    ],
    [
        *_tab("w1:t3", "w1:p4", "term_5", "/src/app"),
        reopening.PaneReopened("w1:p4", reopening.Origin("w1:p3", "w1:t1", "term_2", "term_2")),
        agents.AgentParked("w1:p4", agents.Parked("claude", "builder", False), _conversation, None),
    ],
    [journal.EventSetAside("KeyError('w9')")],
]


def append_new_records():
    disk = Disk(DIRECTORY)
    opened = recover(disk, SESSION_MODEL, Limits(segment_size=2048))
    seq, stored = opened.seq, sum(1 for _ in opened.replay.reader.records(0))
    for number, events in enumerate(RECORDS[stored:], stored):
        encoded = list(map(encode, events))
        record = format.Record(seq + 1, START + number * 1000, "sample", f"key {number}", encoded)
        opened.writer.append(seq, [format.pack(record)])
        seq = record.last_seq
    while opened.upkeep.step():
        pass
    opened.writer.close()


if __name__ == "__main__":
    append_new_records()
