import contextlib
import json
import os
import signal

import pytest

from tests.integration.agent_harness import AgentSession
from tests.integration.harness import wait_until


@pytest.fixture
def session(home):
    with contextlib.closing(AgentSession(home, "claude", "bot")) as session:
        yield session.start()


def conversation(session, pane):
    return wait_until(lambda: session.pane(pane).get("agent_session"))["value"]


def start_number(session, pane, number):
    return wait_until(lambda: session.logged(pane, "start")[number - 1 :], f"for {pane}")[0]


def test_conversations_come_back_after_a_cold_restart_with_no_client(session):
    project = session.home / "project"
    project.mkdir()
    arguments = ["--model", "opus", "the first prompt", "--permission-mode=plan"]
    named = session.launch(
        "hook", args=arguments, name="kept", cwd=str(project), env={"TOKEN": "s3cret"}
    )
    failing, left = session.launch("hook,broken", name="unlucky"), session.launch("hook")
    unhooked = session.launch()
    by_hand, custom = session.new_pane(env={"FAKE_AGENT": "hook"}), session.new_pane()
    session.run(by_hand, "claude --verbose 'typed prompt'")
    report = {"pane_id": custom, "source": "tool", "agent": "bot", "resume_argv": ["bot", "a b"]}
    assert session.refusal("pane.report_agent_session", **report) == "resume_not_accepted"
    session.call("pane.report_agent", **report, state="idle")
    session.call("agent.wait_all", targets=[named, failing, left, unhooked])
    ids = {pane: conversation(session, pane) for pane in (named, failing, by_hand)}
    session.prompt(left, "exit")
    session.agent_becomes(left, agent=None)

    session.kill_all()
    session.start()

    agent = session.agent_becomes(named, interactive_ready=True)
    assert (agent["name"], agent["agent_status"], agent["turn"]) == ("kept", "idle", 0)
    resumed = start_number(session, named, 2)
    assert resumed["args"] == ["--resume", ids[named], "--model", "opus", "--permission-mode=plan"]
    assert (resumed["cwd"], resumed["env"]["TOKEN"]) == (str(project.resolve()), "s3cret")
    assert start_number(session, by_hand, 2)["args"] == ["--resume", ids[by_hand], "--verbose"]
    assert start_number(session, custom, 1)["args"] == ["a b"]
    session.wait_for(failing, "no such conversation")
    session.agent_becomes(failing, name=None)
    assert conversation(session, failing) == ids[failing]
    assert [len(session.logged(pane, "start")) for pane in (left, unhooked)] == [1, 1]
    stored = b"".join(path.read_bytes() for path in session.directory.glob("journal/*.*"))
    assert [word for word in (b"kept", b"s3cret", b"opus", b"first") if word in stored] == [b"kept"]

    session.prompt("kept", "hold")
    restarted = session.cli_result("agent", "restart", "kept")
    assert (restarted["agent"]["name"], restarted["agent"]["agent_status"]) == ("kept", "idle")
    assert start_number(session, named, 3)["args"] == resumed["args"] == restarted["argv"][1:]
    retried = session.cli("agent", "restart", "unlucky", status=1)
    assert json.loads(retried.stderr)["error"]["code"] == "agent_start_failed"
    assert conversation(session, failing) == ids[failing]


def test_with_resuming_turned_off_the_conversation_waits_for_its_user(session):
    pane = session.start_agent("hook", name="later")
    before = conversation(session, pane)
    job = session.call("pane.process_info", pane_id=pane)["process_info"]
    os.killpg(job["foreground_process_group_id"], signal.SIGTSTP)
    session.agent_becomes(pane, agent=None)
    session.call("pane.send_text", pane_id=pane, text="fg\n")
    assert session.agent_becomes(pane, name="later")["agent_session"]["value"] == before
    session.stop()
    session.configure("[session]\nresume_agents_on_restore = false").start()
    assert session.call("pane.exec", pane_id=pane, command="true")["exit_code"] == 0
    assert session.call("agent.list")["agents"] == []
    assert session.cli_result("agent", "restart", "later")["argv"] == ["claude", "--resume", before]
