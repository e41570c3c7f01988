import contextlib
import json
import os
import signal
import subprocess
import sys
import tomllib
import zlib

import pytest

from tests.integration.agent_harness import AgentSession
from tests.integration.harness import ApiError, wait_until
from tests.programs import need


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    home = tmp_path_factory.mktemp("s")
    with contextlib.closing(AgentSession(home, "claude", "wren")) as session:
        session.start().new_pane()  # The first workspace has the focus, so the others are unseen.
        yield session


def agent_pid(session, pane):
    info = session.call("pane.process_info", pane_id=pane)["process_info"]
    return info["foreground_processes"][-1]["pid"]


def test_quoted_dialogs_and_a_scrolled_view_do_not_change_the_state(session):
    pane = session.start_agent("untitled")
    with session.subscribe({"type": "pane.agent_status_changed", "pane_id": pane}) as events:
        session.prompt(pane, "quote", wait={})
        assert "Do you want to proceed?" in session.read(pane)
        session.prompt(pane, "stream")
        session.wait_for(pane, "streamed 70")
        session.call("pane.scroll", pane_id=pane, offset_from_bottom=1000)
        session.wait_for(pane, "streamed 130")
        assert "manual mode" not in session.read(pane, "visible")
        session.keys(pane, "ctrl+g")
        statuses = [events.read()["data"]["agent_status"] for _ in range(4)]
    assert statuses == ["working", "done", "working", "done"]
    assert session.call("agent.wait", target=pane)["agent"]["turn"] == 2


@pytest.mark.parametrize("ending", ["exit", "kill", "pane", "tab", "workspace"])
def test_a_wait_ends_when_its_agent_is_gone(session, ending):
    pane = session.start_agent()
    session.prompt(pane, "hold")
    with (
        session.begin("agent.wait", target=pane, until=["blocked"]) as wait,
        session.begin("agent.prompt", target=pane, text="held back", queue=True) as prompt,
    ):
        if ending == "exit":
            session.call("pane.send_input", pane_id=pane, text="exit", keys=["enter", "ctrl+g"])
        elif ending == "kill":
            os.kill(agent_pid(session, pane), signal.SIGKILL)
        else:
            field = f"{ending}_id"
            session.call(f"{ending}.close", **{field: session.pane(pane)[field]})
        for connection in (wait, prompt):
            with pytest.raises(ApiError, match="agent_not_running"):
                connection.result()


def test_waits_for_several_agents_and_for_being_seen(session):
    first, second = (session.launch() for _ in range(2))
    session.call("agent.wait_all", targets=[first, second])
    for pane in (first, second):
        session.prompt(pane, "hold")
    with (
        session.begin("agent.wait_any", targets=[first, second]) as either,
        session.begin("agent.wait_all", targets=[first, second]) as both,
        session.begin("agent.wait", target=second, until=["idle"]) as seen,
    ):
        session.keys(second, "ctrl+g")
        assert either.result()["agent"]["pane_id"] == second
        workspace = session.call("workspace.get", workspace_id=session.pane(second)["workspace_id"])
        assert workspace["workspace"]["agent_status"] == "done"
        session.call("agent.focus", target=second)
        assert seen.result()["agent"]["agent_status"] == "idle"
        session.keys(first, "ctrl+g")
        assert [agent["pane_id"] for agent in both.result()["agents"]] == [first, second]
    session.call("workspace.focus", workspace_id="w1")


def test_an_agent_restarted_by_hand_or_by_a_wrapper_is_tracked_afresh(session):
    pane = session.start_agent("osc", name="short-lived")
    session.prompt(pane, "hold")
    os.kill(agent_pid(session, pane), signal.SIGKILL)
    session.agent_becomes(pane, agent=None)
    assert session.refusal("agent.get", target="short-lived") == "agent_not_found"
    session.call("pane.send_text", pane_id=pane, text="FAKE_AGENT= sh -c 'claude; claude; cat'\n")
    for _ in range(2):
        agent = session.agent_becomes(pane, agent_status="idle", turn=0)
        assert (agent["status_evidence"], agent.get("name")) == ("screen", None)
        assert session.prompt(pane, "quick", wait={})["turn"] == 1
        os.kill(agent_pid(session, pane), signal.SIGKILL)
    session.agent_becomes(pane, agent=None)


def test_start_refuses_in_order_and_fails_as_soon_as_its_command_has_ended(session):
    busy, pane = session.start_agent(name="taken"), session.new_pane()
    params = {"name": "Bad", "kind": "?", "args": ["\n"], "pane_id": "1-1", "timeout_ms": 3000}
    for code, cure in [
        ("invalid_agent_name", {"name": "taken"}),
        ("unsupported_agent_kind", {"kind": "Kiro-CLI"}),
        ("invalid_agent_argument", {"args": []}),
        ("agent_name_taken", {"name": "free"}),
        ("agent_pane_not_found", {"pane_id": busy}),
        ("agent_pane_busy", {"pane_id": pane}),
        ("invalid_agent_timeout", {}),
    ]:
        assert session.refusal("agent.start", **params) == code
        params |= cure
    start = ("agent", "start", "free", "--pane", pane, "--timeout", 300_000, "--kind")
    assert "unsupported agent kind" in session.cli(*start, "?", status=2).stderr
    error = json.loads(session.cli(*start, "kiro", status=1).stderr)["error"]
    assert (error["code"], "not found" in error["message"]) == ("agent_start_failed", True)
    session.run(pane, "echo running; cat")
    session.wait_for(pane, "^running")
    assert session.refusal("agent.start", name="free", kind="claude", pane_id=pane) == (
        "agent_pane_busy"
    )


def test_a_launch_that_never_becomes_an_agent_frees_its_name_at_the_deadline(session):
    imposter = session.home / "fake-bin" / "maki"
    imposter.write_text("#!/bin/sh\nexec cat\n")
    imposter.chmod(0o755)
    pane = session.new_pane()
    session.call("agent.start", name="late", kind="maki", pane_id=pane, timeout_ms=3001)
    assert session.refusal("agent.wait", target="late") in ("agent_not_running", "agent_not_found")
    assert session.refusal("agent.get", target="late") == "agent_not_found"


def test_a_hint_names_the_agent_behind_a_wrapper_and_droid_keeps_its_history(session):
    pane = session.new_pane()
    session.run(pane, "seq 100; HERDR_AGENT=droid sh -c 'read x; printf \"\\033[3Jcleared\"; cat'")
    session.agent_becomes(pane, agent="droid")
    session.keys(pane, "enter")
    session.wait_for(pane, "^cleared")
    assert "1\n2\n3\n" in session.read(pane, lines=200)


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_start_replaces_a_half_typed_command_in_any_shell(session, shell):
    (session.home / ".zshrc").touch()
    pane = session.new_pane()
    session.run(pane, f"exec {need(shell)}")
    session.run(pane, "echo up'' there")
    session.wait_for(pane, "up there")
    session.call("pane.send_text", pane_id=pane, text="echo half")
    arguments = ["a b", "it's", "\\$x", "!1", "日本語"]
    session.start_agent(pane=pane, args=arguments)
    assert session.logged(pane, "start")[0]["args"] == arguments


def test_a_box_that_the_last_agent_left_does_not_make_the_next_one_ready(session):
    silent = session.home / "fake-bin" / "gemini"
    silent.write_text("#!/bin/sh\nread line\n")
    silent.chmod(0o755)
    (session.home / "box").write_text("▄▄▄▄\n > \n▀▀▀▀\n ~/demo\x1b[2A\x1b[4G")
    pane = session.new_pane()
    session.run(pane, f"PS1=' > ' exec {need('bash')} --norc")
    session.run(pane, 'printf %s "$(< ~/box)"')
    session.wait_for(pane, "~/demo")
    session.start_agent(kind="gemini", pane=pane)
    assert session.agent(pane)["status_evidence"] == "fallback"


def test_history_is_read_off_the_alternate_screen_and_the_agent_left_as_it_was(session):
    pane = session.start_agent("alt")
    session.prompt(pane, "lines 5", wait={})
    session.prompt(pane, "lines 60\n", wait={})  # The box shows a mark in its place.
    screen = session.read(pane, "visible")
    turn = ["❯ lines 60", *(f"  line {number}" for number in range(1, 61))]

    def read(**params):
        return session.call("agent.read", target=pane, source="recent", **params)["read"]

    assert read(lines=500)["text"].splitlines()[7:68] == turn
    assert read(turn=2)["text"].splitlines() == [*turn, "  finished 'lines'"]
    assert (len((some := read(lines=50))["text"].splitlines()), some["truncated"]) == (50, True)
    assert read(lines=500, scroll=False)["text"] == session.read(pane, "visible") == screen
    assert session.refusal("agent.read", target=pane, source="recent", turn=1) == "turn_unavailable"
    session.kill_server()
    assert read(turn=2)["text"].splitlines()[:61] == turn
    session.prompt(pane, "hold")
    assert session.refusal("agent.read", target=pane, source="recent", lines=99) == "agent_not_idle"


def test_a_tools_reports_make_an_agent_that_ends_with_the_command_that_sent_them(session):
    pane = session.new_pane()
    report = f"herdr pane report-agent {pane} --source tool --agent bot --state working --seq 5"
    session.run(pane, f"sh -c '{report}; read line'")
    agent = session.agent_becomes(pane, agent="bot", agent_status="working")
    assert agent["status_evidence"] == "hook"
    late = {"pane_id": pane, "source": "tool", "agent": "bot", "state": "idle", "seq": 4}
    assert session.call("pane.report_agent", **late)["ignored"] == "seq 4 is not above 5"
    assert session.refusal("pane.report_agent", **late | {"agent": " "}) == "invalid_agent"
    assert session.refusal("pane.report_agent", **late, resume_argv=["/bin/bot"]) == (
        "invalid_resume_argv"
    )
    assert session.refusal("agent.prompt", target=pane, text="x") == "agent_not_ready"
    assert session.refusal("agent.explain", target=pane) == "agent_explain_unavailable"
    with session.subscribe("pane.agent_detected") as events:
        session.run(pane, "")
        released = events.read_until(lambda line: line["data"]["pane_id"] == pane)[-1]["data"]
    assert (released["released"], released["final_status"]) == (True, "working")


def test_a_users_rule_file_adds_a_kind_and_explain_says_what_matched(session, tmp_path):
    session.call("server.agent_manifests")  # The files are read at their first use.
    rules = session.directory / "agent-detection"
    rules.mkdir()
    rule = '[[rules]]\nid = "busy"\nstate = "working"\nregion = "osc_title"\ncontains = ["◐"]'
    (rules / "wren.toml").write_text(f'id = "wren"\n{rule}')
    (rules / "amp.toml").write_text('id = "amp"\nrules = 3')
    pane = session.new_pane()
    session.run(pane, "wren")
    session.wait_for(pane, "for shortcuts")
    assert session.refusal("agent.get", target=pane) == "agent_not_found"
    session.cli("server", "reload-agent-manifests")
    session.agent_becomes(pane, agent="wren", agent_status="idle", status_evidence="fallback")
    session.prompt(pane, "hold", wait={"until": ["working"]})
    explained = session.cli("agent", "explain", pane, "-v").stdout
    assert 'rule: busy (region=osc_title priority=0)\nevidence: "◐ Fake"' in explained
    assert "  ✓ busy priority=0 region=osc_title state=working" in explained
    assert "amp.toml was skipped: " in session.cli("server", "agent-manifests").stdout

    capture = ["-m", "scripts.capture_screen", pane, "working", "busy", "--into", tmp_path]
    subprocess.run([sys.executable, *capture], env=session.env, check=True)
    case = tomllib.loads((tmp_path / "wren.toml").read_text())["busy"]
    assert case == {
        "state": "working",
        "title": "◐ Fake",
        "screen": session.read(pane, "detection"),
    }
    (tmp_path / "screen").write_bytes(f"\ufeff{case['screen']}".replace("\n", "\r\n").encode())
    offline = ("agent", "explain", "--agent", "claude-code", "--json", "--file")
    assert json.loads(session.cli(*offline, tmp_path / "screen").stdout)["state"] == "working"
    assert "error" in json.loads(session.cli(*offline, tmp_path / "missing", status=1).stderr)


def test_rule_files_are_fetched_only_from_a_source_that_the_user_names(session, tmp_path):
    update = ("server", "update-agent-manifests")
    assert "--source" in session.cli(*update, status=2).stderr
    entries = {"grok": "g.toml", "kiro": "k.toml", "maki": "../m.toml"}
    index = "".join(f'[[agents]]\nid="{kind}"\npath="{path}"\n' for kind, path in entries.items())
    (tmp_path / "index.toml").write_text(index, "utf-8-sig")
    head = 'version = "9999.1"\nmin_engine_version = 1\n'
    (tmp_path / "g.toml").write_text(f'id = "grok"\n{head}[[rules]]\nid = "r"\ncontains = ["x"]')
    (tmp_path / "k.toml").write_text(f'id = "kiro"\n{head}[program]\nexecutable = "other"')
    status = session.cli_result(*update, "--json", "--source", tmp_path / "index.toml")
    kinds = {each["agent"]: each for each in status["manifests"]}
    assert [
        (kinds[each]["source_kind"], kinds[each]["remote_update_result"]) for each in entries
    ] == [
        ("remote", "updated"),
        ("bundled", "failed"),
        ("bundled", "failed"),
    ]
    failed = session.cli(*update, "--source", tmp_path / "missing", status=1)
    assert "agent_manifest_update_failed" in failed.stderr


def test_a_view_is_checked_and_cleared_only_by_its_source(session):
    blocked = {"op": "eq", "field": "status", "value": "blocked"}
    shown = session.call("agent.view.set", source="me", label=" Stuck ", filter=blocked)
    assert shown == {"type": "agent_view", "active": True, "source": "me", "label": "Stuck"}
    assert session.call("agent.view.clear", source="other") == shown
    assert session.refusal("agent.view.set", source="me", filter=blocked | {"value": 3}) == (
        "invalid_agent_view"
    )
    assert session.refusal("agent.view.set", source="plugin:absent") == "plugin_not_found"
    assert session.call("agent.view.clear", source="me") == {"type": "agent_view", "active": False}


def test_no_file_holds_a_checksum_of_a_prompt_or_a_line(session):
    pane = session.start_agent()
    for text in ("739154", "lines 2"):
        session.prompt(pane, text, wait={})
    session.kill_server()
    turn = session.call("agent.read", target=pane, source="recent", turn=1)["read"]["text"]
    assert turn.startswith("❯ 739154")
    stored = b"".join(path.read_bytes() for path in session.directory.glob("pane-private/*.json"))
    for text in ("739154", "❯ 739154"):
        assert b"%d" % zlib.crc32(text.encode()) not in stored


@pytest.mark.parametrize("closed", [False, True])
def test_the_first_releases_checksums_leave_the_panes_file(session, closed):
    pane = session.new_pane(env={"KEPT": "yes"})
    private = session.directory / "pane-private" / f"{session.pane(pane)['terminal_id']}.json"
    kept = json.loads(private.read_text())
    if closed:
        session.call("pane.close", pane_id=pane)
    private.write_text(json.dumps(kept | {"rests": {"1": [0, [123]]}, "rests_pid": 1}))
    session.kill_server()
    wait_until(lambda: json.loads(private.read_text()) == kept)
