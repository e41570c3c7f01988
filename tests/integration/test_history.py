"""Looking back and reopening, on running and stopped sessions."""

import contextlib
import json
from datetime import UTC, datetime

import pytest

from tests.integration.agent_harness import AgentSession
from tests.integration.harness import wait_until


@pytest.fixture
def session(home):
    with contextlib.closing(AgentSession(home)) as session:
        yield session.start()


def error_of(done):
    return json.loads(done.stderr)["error"]


def structure(snapshot):
    return {
        "seq": snapshot["seq"],
        "workspaces": snapshot["workspaces"],
        "layouts": snapshot["layouts"],
        "panes": [(pane["pane_id"], pane["cwd"], pane.get("label")) for pane in snapshot["panes"]],
    }


def test_any_earlier_moment_can_be_seen_running_or_stopped(session):
    pane = session.new_pane(label="api")
    session.split(pane)
    earlier = session.snapshot()
    with session.subscribe("*", after=earlier["seq"] - 1) as events:
        ts = events.read()["ts"]
    wait_until(lambda: datetime.now().timestamp() * 1000 > ts + 1)
    session.call("workspace.close", workspace_id="w1")

    for at in (earlier["seq"], ts, datetime.fromtimestamp(ts / 1000, UTC).isoformat()):
        assert structure(session.call("session.snapshot", at=at)["snapshot"]) == structure(earlier)
    assert session.call("session.snapshot", at="1h")["snapshot"]["workspaces"] == []
    assert session.refusal("session.snapshot", at=10**6) == "cursor_unknown"
    assert session.refusal("session.snapshot", at="teatime") == "invalid_request"

    commands = [("api", "snapshot", "--at", earlier["seq"]), ("reopen", "--list", "--json")]
    running = [session.cli_result(*command) for command in commands]
    session.stop()
    assert [session.cli_result(*command) for command in commands] == running
    assert error_of(session.cli("reopen", status=1))["code"] == "server_not_running"

    log = [json.loads(line) for line in session.cli("journal", "log").stdout.splitlines()]
    assert [line["seq"] for line in log] == list(range(1, len(log) + 1))
    assert (log[0]["event"], log[0]["data"]["label"]) == ("workspace.opened", "api")
    assert (log[-1]["event"], log[-1]["cause"]) == ("workspace.closed", "workspace.close")


def test_reopen_brings_back_layout_directories_variables_and_conversations(session, home):
    project, doomed = home.resolve() / "project", home.resolve() / "doomed"
    project.mkdir()
    doomed.mkdir()
    options = {"args": ["--model", "opus"], "env": {"TOKEN": "kept"}, "name": "reviewer"}
    agent = session.start_agent("hook", cwd=str(project), label="api", **options)
    conversation = wait_until(lambda: session.agent(agent).get("agent_session"))["value"]
    beside = session.split(agent, "down", ratio=0.3, cwd=str(doomed))
    session.call("pane.rename", pane_id=beside, label="logs")
    before = session.call("layout.export", tab_id="w1:t1")["layout"]["root"]
    session.call("workspace.close", workspace_id="w1")
    doomed.rmdir()
    session.kill_all()
    session.start()

    header, row = (line.split() for line in session.cli("reopen", "--list").stdout.splitlines())
    assert (header[0], row[:2], row[4:]) == (
        "id",
        ["w1", "workspace"],
        ["2", "reviewer", "api", str(project)],
    )
    back = session.call("session.reopen", idempotency_key="once")
    assert back["new_ids"] == {agent: "w2:p1", beside: "w2:p2"}
    assert session.call("session.reopen", idempotency_key="once")["new_ids"] == back["new_ids"]
    assert session.call("layout.export", tab_id="w2:t1")["layout"]["root"] == before | {
        "first": before["first"] | {"pane_id": "w2:p1"},
        "second": before["second"] | {"pane_id": "w2:p2", "cwd": str(home)},
    }
    session.agent_becomes("w2:p1", name="reviewer", agent="claude", agent_status="idle")
    [start] = wait_until(lambda: session.logged("w2:p1", "start"))
    assert {"--resume", conversation, "--model", "opus"} <= set(start["args"])
    assert start["env"]["TOKEN"] == "kept"

    assert session.call("session.closed")["closed"] == []
    for params in ({}, {"id": "w1"}, {"id": "w2"}):
        assert session.refusal("session.reopen", **params) == "nothing_to_reopen"
    assert session.refusal("session.reopen", id="w9") == "closed_not_found"

    seq = session.snapshot()["seq"]
    session.run("w2:p2", "exit")
    [exited] = wait_until(lambda: session.call("session.closed")["closed"])
    assert (exited["id"], exited["kind"], exited["cause"]) == ("w2:p2", "pane", "exit")
    assert session.cli_result("reopen", "--at", seq)["new_ids"] == {"w2:p2": "w2:p3"}
    assert session.pane("w2:p3")["label"] == "logs"


def test_the_timeline_shows_what_an_agent_did(session):
    session.new_pane(label="evil\x1b[31m", focus=True)
    session.call("workspace.focus", workspace_id=session.new_pane().partition(":")[0])
    session.start_agent(pane="w1:p1", name="reviewer")
    session.prompt("reviewer", "ask")
    session.agent_becomes("w1:p1", agent_status="blocked")
    session.keys("reviewer", "enter")
    session.agent_becomes("w1:p1", agent_status="done")
    session.call("workspace.focus", workspace_id="w1")
    session.stop()

    [row] = session.cli_result("timeline", "--json", "--since", "10m")["agents"]
    assert (row["name"], row["turns"], row["running"]) == ("reviewer", 1, False)
    assert row["blocked_ms"] > 0 and row["unseen_ms"] > 0
    header, line, _, _ = session.cli("timeline", env={"COLUMNS": "120"}).stdout.splitlines()
    assert line.startswith(r"reviewer  w1:p1 evil\x1b[31m")
    assert len(header) == 120


def test_damage_is_reported_with_the_way_out(session):
    session.new_pane(label="kept")
    session.new_pane(label="damaged")
    assert session.cli("journal", "verify").stdout.startswith("ok: ")
    assert error_of(session.cli("journal", "repair", status=1))["code"] == "journal_busy"
    session.stop()
    [segment] = (session.directory / "journal").glob("*.segment")
    spoiled = segment.read_bytes().replace(b"damaged", b"DAMAGED")
    segment.write_bytes(spoiled)

    for command in (["journal", "verify"], ["server"]):
        done = session.cli(*command, status=1)
        assert str(segment) in done.stdout + done.stderr
        assert "herdr journal repair" in done.stdout + done.stderr
    assert "Later changes are lost" in session.cli("journal", "repair").stdout
    assert [path.read_bytes() for path in segment.parent.glob("set-aside-*/*")] == [spoiled]
    assert [each["label"] for each in session.start().snapshot()["workspaces"]] == ["kept"]
    assert json.loads(session.cli("journal", "verify", "--json").stdout)["ok"]


def test_herdr_s_saved_session_is_imported_once_and_left_alone(home):
    conversation = {"source": "herdr:claude", "agent": "claude", "kind": "id", "value": "abc-123"}
    tab = {
        "layout": {
            "Split": {
                "direction": "Horizontal",
                "ratio": 0.3,
                "first": {"Pane": 7},
                "second": {"Pane": 9},
            }
        },
        "panes": {
            "7": {"cwd": str(home), "launch_argv": ["touch", str(home / "rerun")]},
            "9": {"cwd": str(home), "agent_name": "reviewer", "agent_session": conversation},
        },
        "focused": 9,
    }
    workspace = {
        "id": "wA",
        "custom_name": "api",
        "tabs": [tab],
        "public_pane_numbers": {"7": 2, "9": 10},
    }
    saved = json.dumps({"version": 3, "workspaces": [workspace], "active": 0})
    with contextlib.closing(AgentSession(home).configure("")) as session:
        file = session.directory / "session.json"
        file.write_text(saved[:-1])
        assert session.start().snapshot()["workspaces"] == []
        assert f"{file} was not imported: " in session.log
        session.stop()

        file.write_text(saved)
        assert session.start().snapshot()["focused_pane_id"] == "wA:pA"
        session.agent_becomes("wA:pA", name="reviewer", agent="claude")
        [start] = wait_until(lambda: session.logged("wA:pA", "start"))
        assert start["args"] == ["--resume", "abc-123"]
        session.run("wA:p2", "echo $HERDR_PANE_ID.")
        session.wait_for("wA:p2", r"wA:p2\.")
        session.call("workspace.close", workspace_id="wA")
        session.stop()
        assert session.start().snapshot()["workspaces"] == []
    assert file.read_text() == saved
    assert not (home / "rerun").exists()
