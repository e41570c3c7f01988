"""Workspaces, tabs, panes and layouts over the socket."""

import os
import subprocess

import psutil
import pytest

from tests.integration.harness import has_ended, wait_until


@pytest.fixture
def api(shared_session):
    yield shared_session
    for workspace in shared_session.call("workspace.list")["workspaces"]:
        shared_session.call("workspace.close", workspace_id=workspace["workspace_id"])


def workspace_of(pane):
    return pane.split(":")[0]


def rects(layout):
    return {pane["pane_id"]: tuple(pane["rect"].values()) for pane in layout["panes"]}


def leaf(**fields):
    return {"type": "pane", **fields}


def fork(first, second, direction="right", ratio=0.5):
    return {
        "type": "split",
        "direction": direction,
        "ratio": ratio,
        "first": first,
        "second": second,
    }


def test_a_bare_server_is_empty_and_says_who_it_is(api):
    pong = api.call("ping")
    assert (pong["version"], pong["protocol"], pong["implementation"]) == ("0.9.0", 22, "python")
    assert pong["pid"] != api.keeper.pid
    assert api.snapshot()["workspaces"] == []
    assert api.refusal("tab.create") == "workspace_not_found"
    assert api.refusal("pane.current") == "pane_not_found"


def test_a_pane_starts_with_its_ids_directory_and_environment(api, tmp_path):
    created = api.call("workspace.create", cwd=str(tmp_path), env={"A": "b c", "HERDR_ENV": "no"})
    pane, tab = created["root_pane"]["pane_id"], created["tab"]["tab_id"]
    assert created["workspace"]["focused"]
    assert created["workspace"]["label"] == tmp_path.name
    shown = api.call(
        "pane.exec",
        pane_id=pane,
        command='echo "$A|$HERDR_ENV|$HERDR_PANE_ID|$HERDR_TAB_ID|$TERM_PROGRAM"; pwd; stty size',
    )
    assert shown["output"] == f"b c|1|{pane}|{tab}|herdr\n{tmp_path}\n40 120\n"


def test_bad_directories_and_environments_open_nothing(api):
    assert api.refusal("workspace.create", cwd="/no/such/place") == "workspace_create_failed"
    assert api.refusal("workspace.create", env={"A=B": "c"}) == "invalid_env"
    assert api.refusal("workspace.create", env={"A": "\0"}) == "invalid_env"
    assert api.snapshot()["panes"] == []


def test_an_unnamed_workspace_and_new_panes_follow_the_directory(api, tmp_path):
    inside = tmp_path / "project" / "deep"
    inside.mkdir(parents=True)
    subprocess.run(["git", "init", "-q", inside.parent], check=True)
    pane = api.new_pane(cwd="~")
    workspace = workspace_of(pane)

    def label():
        return api.call("workspace.get", workspace_id=workspace)["workspace"]["label"]

    assert label() == "~"
    api.run(pane, f"cd {inside}")
    wait_until(lambda: label() == "project")
    assert api.pane(pane)["cwd"] == api.pane(api.split(pane))["cwd"] == str(inside)
    api.call("workspace.rename", workspace_id=workspace, label="mine")
    assert label() == "mine"
    api.call("workspace.rename", workspace_id=workspace, label="")
    assert label() == "project"


def test_a_directory_whose_name_is_not_utf8_is_followed(api, tmp_path):
    os.mkdir(bytes(tmp_path) + b"/caf\xe9")
    pane = api.new_pane(cwd=str(tmp_path))
    api.run(pane, "cd caf*")
    wait_until(lambda: api.pane(pane)["cwd"].endswith("caf\ufffd"))
    assert api.pane(api.split(pane))["cwd"].endswith("caf\ufffd")


def test_ids_count_in_base_32_and_old_spellings_work(api):
    first = api.new_pane()
    workspace = workspace_of(first)
    created = [api.call("tab.create", workspace_id="1") for _ in range(9)]
    tenth = created[-1]["root_pane"]["pane_id"]
    assert tenth == f"{workspace}:pA"
    assert api.pane("1-10")["pane_id"] == api.pane(f"{workspace}-10")["pane_id"] == tenth
    api.call("tab.close", tab_id=f"{workspace}:t1")
    second = api.call("tab.get", tab_id="t_1_1")["tab"]
    assert (second["tab_id"], second["number"], second["label"]) == (f"{workspace}:t2", 2, "1")
    assert api.refusal("tab.create", workspace_id="7") == "workspace_not_found"
    assert api.refusal("pane.get", pane_id=first) == "pane_not_found"


def test_workspaces_and_tabs_are_reordered(api):
    a, b, c = (workspace_of(api.new_pane()) for _ in range(3))

    def order(method, **params):
        return [each["workspace_id"] for each in api.call(method, **params)["workspaces"]]

    assert order("workspace.move", workspace_id=a, insert_index=2) == [b, a, c]
    assert order("workspace.move_block", workspace_ids=[c, a], before_workspace_id=b) == [c, a, b]
    assert api.refusal("workspace.move", workspace_id=a, insert_index=4) == "workspace_move_failed"
    assert (
        api.refusal("workspace.move_block", workspace_ids=[a, a]) == "workspace_move_block_failed"
    )
    api.call("tab.create", workspace_id=a, label="logs")
    tabs = api.call("tab.move", tab_id=f"{a}:t2", insert_index=0)["tabs"]
    assert [tab["label"] for tab in tabs] == ["logs", "2"]


def test_splits_neighbours_resizing_and_swapping(api):
    left = api.new_pane()
    top = api.split(left, ratio=0.25)
    bottom = api.split(top, "down")
    layout = api.call("pane.layout", pane_id=left)["layout"]
    assert rects(layout) == {left: (0, 0, 30, 40), top: (30, 0, 90, 20), bottom: (30, 20, 90, 20)}
    assert [split["id"] for split in layout["splits"]] == ["split_0_root", "split_1_1"]
    assert api.call("pane.exec", pane_id=left, command="stty size")["output"] == "40 30\n"

    beside = api.call("pane.neighbor", pane_id=left, direction="right")["neighbor"]
    assert beside["neighbor_pane_id"] == top
    edges = api.call("pane.edges", pane_id=bottom)["edges"]
    assert [side for side in ("left", "right", "up", "down") if edges[side]] == ["right", "down"]
    nowhere = api.call("pane.focus_direction", direction="left")["focus"]
    assert (nowhere["changed"], nowhere["reason"]) == (False, "no_neighbor")
    assert api.call("pane.focus_direction", direction="right")["focus"]["focused_pane_id"] == top

    resized = api.call("pane.resize", pane_id=bottom, direction="right", amount=0.25)["resize"]
    assert rects(resized["layout"])[left] == (0, 0, 60, 40)
    swapped = api.call("pane.swap", source_pane_id=left, target_pane_id=bottom)["swap"]
    assert rects(swapped["layout"])[left] == (60, 20, 60, 20)
    assert swapped["focused_pane_id"] == left
    for source, target, reason in [(left, left, "same_pane"), ("w0:p0", left, "not_found")]:
        outcome = api.call("pane.swap", source_pane_id=source, target_pane_id=target)["swap"]
        assert (outcome["changed"], outcome["reason"]) == (False, reason)
    assert api.refusal("pane.swap", source_pane_id=left) == "invalid_pane_swap"


def test_zoom_focuses_the_pane_and_gives_it_the_tab(api):
    first = api.new_pane()
    assert api.call("pane.zoom")["zoom"]["reason"] == "single_pane"
    second = api.split(first)
    zoom = api.call("pane.zoom", pane_id=second)["zoom"]
    assert (zoom["zoomed"], zoom["focus_changed"], zoom["focused_pane_id"]) == (True, True, second)
    assert api.call("pane.exec", pane_id=second, command="stty size")["output"] == "40 120\n"
    assert api.call("pane.zoom", mode="on")["zoom"]["reason"] == "already_zoomed"
    moved = api.call("pane.move", pane_id=second, destination={"type": "new_tab"})["move_result"]
    assert (moved["changed"], moved["reason"]) == (False, "zoomed_tab")


def events_of(api, method, **params):
    before = api.snapshot()["seq"]
    api.call(method, **params)
    with api.subscribe("*", after=before, follow=False) as events:
        lines = events.read_until(lambda line: "result" in line)[:-1]
    return [line["event"] for line in lines]


def test_a_moved_pane_keeps_its_process_and_answers_to_its_old_id(api):
    host, traveller = api.new_pane(), api.new_pane()
    pid = api.shell_pid(traveller)
    destination = {"type": "tab", "tab_id": api.pane(host)["tab_id"], "split": "down"}
    moved = api.call("pane.move", pane_id=traveller, destination=destination)["move_result"]
    assert moved["closed_workspace_id"] == workspace_of(traveller)
    assert moved["pane"]["pane_id"] == api.pane(traveller)["pane_id"] == f"{workspace_of(host)}:p2"
    assert api.shell_pid(traveller) == pid
    away = {"type": "new_workspace", "label": "away"}
    moved = api.call("pane.move", pane_id=traveller, destination=away, focus=True)["move_result"]
    assert (moved["created_workspace"]["label"], moved["pane"]["focused"]) == ("away", True)
    assert list(rects(moved["source_layout"])) == [host]
    assert events_of(api, "pane.move", pane_id=traveller, destination=away)[:6] == [
        *["tab_closed", "workspace_closed", "workspace_created", "tab_created"],
        *["pane_moved", "layout_updated"],
    ]


def test_closing_ends_the_processes_and_returns_the_focus(api):
    first = api.new_pane()
    second = api.split(first, focus=True)
    api.split(first)
    api.run(second, "trap '' HUP TERM; sleep 1000 & echo child $!")
    child, shell = int(api.wait_for(second, r"child \d+").split()[-1]), api.shell_pid(second)
    api.call("pane.close", pane_id=second)
    assert api.snapshot()["focused_pane_id"] == first
    wait_until(lambda: has_ended(child) and has_ended(shell))


def test_a_layout_is_applied_exported_and_replaces_a_tab(api, tmp_path):
    old = api.pane(api.new_pane())["tab_id"]
    api.call("tab.rename", tab_id=old, label="dev")
    worker = leaf(label="worker", command=["sh", "-c", "echo is $ROLE; cat"], env={"ROLE": "w"})
    root = fork(leaf(cwd=str(tmp_path)), fork(worker, leaf(), "down"), ratio=0.01)
    layout = api.call("layout.apply", tab_id=old, root=root)["layout"]
    assert [tab["label"] for tab in api.call("tab.list")["tabs"]] == ["dev"]
    assert (layout["root"]["ratio"], layout["root"]["first"]["cwd"]) == (0.1, str(tmp_path))
    exported = api.call("layout.export")["layout"]["root"]["second"]["first"]
    assert (exported["label"], "env" in exported) == ("worker", False)
    assert (exported["command"], "command" in layout["root"]["first"]) == (worker["command"], False)
    assert api.wait_for(exported["pane_id"], "is ") == "is w"
    changed = api.call("layout.set_split_ratio", path=[True], ratio=0.7)["layout"]
    assert changed["root"]["second"]["ratio"] == 0.7
    assert api.refusal("layout.set_split_ratio", path=[False], ratio=0.7) == "split_not_found"
    assert api.refusal("layout.export", tab_id=old) == "layout_not_found"
    assert events_of(api, "layout.apply", tab_id=layout["tab_id"], root=leaf())[:7] == [
        *["pane_closed"] * 3,
        *["tab_closed", "tab_created", "pane_created", "layout_updated"],
    ]


def test_a_layout_that_replaces_a_background_tab_is_active_there_and_takes_no_focus(api):
    front, back = api.new_pane(), api.pane(api.new_pane())
    api.call("tab.create", workspace_id=back["workspace_id"])
    before = api.snapshot()
    pushed = events_of(api, "layout.apply", tab_id=back["tab_id"], root=leaf())
    assert not [name for name in pushed if name.endswith("_focused")]
    after = api.snapshot()
    assert after["workspaces"][1]["active_tab_id"] == after["tabs"][-1]["tab_id"]
    assert after["focused_pane_id"] == before["focused_pane_id"] == front


def test_a_layout_that_cannot_start_leaves_nothing(api):
    api.new_pane()
    before = api.snapshot()["seq"]
    broken = fork(leaf(), leaf(command=["/no/such/program"]))
    assert api.refusal("layout.apply", root=broken) == "layout_apply_failed"
    deep = leaf()
    for _ in range(16):
        deep = fork(leaf(), deep)
    assert api.refusal("layout.apply", root=deep) == "invalid_layout"
    assert api.snapshot()["seq"] == before
    wait_until(lambda: len(psutil.Process(api.keeper.pid).children()) == 2)  # Server and shell.


def test_metadata_replaces_merges_and_expires(api):
    pane = api.new_pane()

    def report(**params):
        api.call("pane.report_metadata", pane_id=pane, **{"source": "a", **params})
        return api.pane(pane)

    shown = report(
        title=" one\x1b ", state_labels={"idle": "resting"}, tokens={"k": "v"}, seq=2**63
    )
    assert (shown["title"], shown["state_labels"]) == ("one", {"idle": "resting"})
    assert report(title="stale", seq=5)["title"] == "one"
    assert report(display_agent="x", clear_state_labels=True)["title"] == "one"
    assert "title" not in report(display_agent="y")
    assert "title" not in report(source="b", title="hidden", agent="codex")
    report(source="c", display_agent="brief", tokens={"t": "1"}, ttl_ms=50)
    wait_until(lambda: api.pane(pane)["display_agent"] == "y")
    assert api.pane(pane)["tokens"] == {"k": "v"}
    assert "tokens" not in report(tokens={"k": None})
    for code, params in {
        "invalid_metadata_source": {"source": "a b", "title": "x"},
        "invalid_metadata_request": {"title": "x", "clear_title": True},
        "invalid_metadata_ttl": {"title": "x", "ttl_ms": 0},
        "invalid_metadata_token": {"tokens": {"a b": "x"}},
        "invalid_state_label": {"state_labels": {"asleep": "x"}},
    }.items():
        assert (
            api.refusal("pane.report_metadata", pane_id=pane, **{"source": "a", **params}) == code
        )
    workspace = workspace_of(pane)
    api.call("workspace.report_metadata", workspace_id=workspace, source="a", tokens={"ci": "ok"})
    assert api.snapshot()["workspaces"][0]["tokens"] == {"ci": "ok"}


def test_a_repeated_key_answers_alike_and_does_nothing(api):
    root = api.new_pane()
    first = api.split(root, idempotency_key="split")
    api.call("pane.close", pane_id=root, idempotency_key="close")
    api.kill_server()
    assert api.split(root, idempotency_key="split") == first
    assert api.call("pane.close", pane_id=root, idempotency_key="close") == {"type": "ok"}
    assert api.refusal("tab.create", idempotency_key="split") == "idempotency_key_reused"
    racing = [api.connect().send("tab.create", {}, idempotency_key="race") for _ in range(5)]
    assert len({connection.result()["tab"]["tab_id"] for connection in racing}) == 1
    assert len(api.snapshot()["panes"]) == 2
    for connection in racing:
        connection.close()


def test_notifications_and_titles_say_why_nothing_shows(api):
    assert api.call("notification.show", title="hello")["reason"] == "disabled"
    assert api.refusal("notification.show", title=" \x07 ") == "invalid_params"
    assert api.call("client.window_title.set", title="x")["reason"] == "no_foreground_client"
    assert api.refusal("pane.graphics.info", pane_id="w1:p1") == "cell_size_unavailable"


def test_reported_directories_are_followed_without_filling_the_journal(api):
    pane = api.new_pane()
    before = api.snapshot()["seq"]
    report = r"printf '\033]7;file://%s\007'"
    api.run(pane, f"for n in $(seq 2000); do {report} /usr /etc; done; {report} /var; cat")
    wait_until(lambda: api.pane(pane)["cwd"] == "/var")
    assert api.snapshot()["seq"] - before < 200
