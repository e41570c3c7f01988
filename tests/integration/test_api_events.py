"""Subscriptions and cursors."""

import concurrent.futures
import contextlib
import json
import os
import signal
import threading

import psutil
import pytest

from tests.integration.harness import ApiError, wait_until

RENAMES = 10_000


@pytest.fixture
def api(shared_session):
    return shared_session


def names(lines):
    return [line["event"] for line in lines]


def until(name):
    return lambda line: line.get("event") == name


def test_own_events_come_before_focus_and_every_close_is_reported(api):
    with api.subscribe("*") as events:
        pane = api.new_pane(focus=True)
        assert names(events.read_until(until("pane_focused"))) == [
            *["workspace_created", "tab_created", "pane_created", "layout_updated"],
            *["workspace_focused", "tab_focused", "pane_focused"],
        ]
        api.run(pane, "exit 7")
        lines = events.read_until(until("workspace_closed"))
    assert names(lines) == ["pane_exited", "pane_closed", "tab_closed", "workspace_closed"]
    assert lines[0]["data"]["exit_code"] == 7


def test_an_exit_by_signal_says_so(api):
    pane = api.new_pane()
    with api.subscribe("pane.exited") as events:
        os.kill(api.shell_pid(pane), signal.SIGKILL)
        data = events.read()["data"]
    assert (data["pane_id"], data["signal"], "exit_code" in data) == (pane, 9, False)


def test_a_replay_equals_the_live_stream_from_any_cursor(api):
    with api.subscribe("*", "pane.created") as events:
        pane = api.new_pane(focus=True)
        api.split(pane, focus=True)
        api.call("pane.rename", pane_id=pane, label="x")
        live = events.read_until(until("journal_event"))
    first = events.ack["seq"] + 1
    assert [line["seq"] for line in live] == list(range(first, first + len(live)))
    api.kill_server()
    for skipped, line in enumerate(live):
        with api.subscribe("*", after=line["seq"] - 1, follow=False) as replay:
            assert replay.read_until(lambda line: "result" in line)[:-1] == live[skipped:]


def test_bad_cursors_and_entries_are_refused_under_the_callers_id(api):
    def refusal(*entries, **params):
        return api.refusal("events.subscribe", subscriptions=list(entries), **params)

    assert refusal({"type": "*"}, after=2**40) == "cursor_unknown"
    assert refusal({"type": "*"}, after=0, journal_id="another") == "cursor_unknown"
    assert refusal({"type": "pane.danced"}) == "invalid_request"
    assert refusal({"type": "pane.scroll_changed", "pane_id": "w0:p0"}) == "pane_not_found"
    assert refusal({"type": "pane.agent_status_changed", "pane_id": "w0:p0"}) == "pane_not_found"
    unsupported = {"event": "pane_output_changed", "pane_id": "w1:p1"}
    assert api.refusal("events.wait", match_event=unsupported) == "unsupported_event_wait_match"


def test_status_subscriptions_are_dotted_and_fire_at_once_if_true(api):
    pane = api.new_pane()
    entry = {"type": "pane.agent_status_changed", "pane_id": pane, "agent_status": "unknown"}
    with api.subscribe(entry) as events:
        initial = events.read()
        api.call("pane.report_metadata", pane_id=pane, source="t", title="hello")
        changed = events.read()
    assert (initial["event"], "seq" in initial) == ("pane.agent_status_changed", False)
    assert (changed["data"]["title"], "type" in changed["data"]) == ("hello", False)


def test_a_status_wait_ends_with_its_pane_or_its_time(api):
    pane = api.new_pane()
    match = {"event": "pane_agent_status_changed", "pane_id": pane, "agent_status": "working"}
    assert api.refusal("events.wait", match_event=match, timeout_ms=0) == "timeout"
    with api.connect() as waiting:
        waiting.send("events.wait", {"match_event": match})
        api.call("workspace.close", workspace_id=pane.split(":")[0])
        with pytest.raises(ApiError, match="pane_not_found"):
            waiting.result()


def test_titles_scrolling_and_matches_are_pushed_without_a_seq(api):
    pane = api.new_pane()
    match = {"type": "regex", "value": "^ready$"}
    with api.subscribe("pane.updated") as events:
        api.run(pane, r"printf '\033]2;✳ building\007'; seq 100")
        line = events.read()
        api.call("pane.report_metadata", pane_id=pane, source="t", tokens={"a": "1"})
        stored = events.read()
    assert ("seq" in line, line["data"]["pane"]["terminal_title_stripped"]) == (False, "building")
    assert stored["data"]["pane"]["terminal_title"] == "✳ building"
    with api.subscribe("pane.updated", after=stored["seq"] - 1) as replay:
        assert "terminal_title" not in replay.read()["data"]["pane"]
    api.wait_for(pane, "^100$")
    with api.subscribe({"type": "pane.scroll_changed", "pane_id": pane}) as events:
        api.call("pane.scroll", pane_id=pane, offset_from_bottom=5)
        events.read_until(lambda line: line["data"]["scroll"]["offset_from_bottom"] == 5)
    entry = {"type": "pane.output_matched", "pane_id": pane, "source": "recent", "match": match}
    with api.subscribe(entry, "pane.closed") as events:
        for _ in range(2):
            api.call("pane.exec", pane_id=pane, command="echo ready; seq 200")
            assert events.read()["data"]["matched_line"] == "ready"
        api.call("pane.close", pane_id=pane)
        events.read_until(until("pane_closed"))


def read_labels(session, after, opened):
    """Each rename's label, following by cursor through any restart."""
    labels = []
    while len(labels) < RENAMES:
        with contextlib.suppress(OSError), session.subscribe("tab.renamed", after=after) as events:
            opened.set()
            while len(labels) < RENAMES and (line := events.file.readline()).endswith(b"\n"):
                event = json.loads(line)
                after = event["seq"]
                labels.append(event["data"]["label"])
    return labels


def rename_all(session, labels):
    for label in labels:
        request = {"id": "r", "method": "tab.rename", "idempotency_key": label}
        request["params"] = {"tab_id": "w1:t1", "label": label}
        reply = b""
        while b'"result"' not in reply:
            with contextlib.suppress(OSError), session.connect() as connection:
                connection.socket.sendall(json.dumps(request).encode() + b"\n")
                reply = connection.file.readline()


def test_ten_thousand_renames_reach_live_paused_and_resuming_readers(session):
    session.new_pane()
    start, labels = session.snapshot()["seq"], [f"{number:0200}" for number in range(RENAMES)]
    with concurrent.futures.ThreadPoolExecutor(17) as pool:
        opened = threading.Event()
        resuming = pool.submit(read_labels, session, start, opened)
        assert opened.wait(60)
        early = pool.submit(rename_all, session, labels[:500])
        wait_until(lambda: session.snapshot()["seq"] > start + 100)
        session.kill_server()
        early.result()
        with session.subscribe("tab.renamed", after=start) as paused:
            server = psutil.Process(session.server_pid)
            memory = server.memory_info().rss
            list(pool.map(rename_all, [session] * 16, [labels[500 + n :: 16] for n in range(16)]))
            assert server.memory_info().rss - memory < 16 * 2**20
            late = [json.loads(paused.file.readline())["data"]["label"] for _ in labels]
        assert resuming.result() == late
    assert sorted(late) == labels
    assert late[:500] == labels[:500]
    assert late[-1] == session.snapshot()["tabs"][0]["label"]
