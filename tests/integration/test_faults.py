"""Bugs in the server, and what they and everything else leave in files."""

import contextlib
import json
import os
from pathlib import Path

import pytest

from tests.integration.agent_harness import AgentSession
from tests.integration.harness import has_ended, wait_until
from tests.integration.steps import counting, do, files_holding

SET_ASIDE = "output could not be shown"


@pytest.fixture
def stopped_session(home):
    with contextlib.closing(AgentSession(home)) as session:
        yield session


@pytest.fixture
def buggy_session(stopped_session):
    stopped_session.env["PYTHONPATH"] = str(Path(__file__).with_name("faults"))
    stopped_session.expects_tracebacks = True
    return stopped_session.start()


def test_a_bug_in_one_actor_restarts_only_that_actor(buggy_session, home):
    session = buggy_session
    pane, server = session.new_pane(), session.server_pid
    with counting(session, pane):
        (home / "session").touch()
        assert session.refusal("workspace.create") == "internal_error"
        session.new_pane()
        (home / "workspace").touch()
        assert session.refusal("pane.rename", pane_id=pane, label="x") == "internal_error"
        session.call("pane.rename", pane_id=pane, label="x")
        (home / "pane").touch()
        wait_until(lambda: not (home / "pane").exists())
        agent = session.start_agent()
        session.prompt(agent, "stream")
        (home / "agent").touch()
        wait_until(lambda: not (home / "agent").exists())
        session.keys(agent, "ctrl+g")
        session.agent_becomes(agent, agent_status="done", turn=1)
    assert session.server_pid == server
    assert session.log.count("failed and will restart") == 4


def test_output_that_breaks_every_replay_is_set_aside(buggy_session, home):
    session = buggy_session
    pane, bystander = session.new_pane(), session.new_pane()
    shell, server = session.shell_pid(pane), session.server_pid
    with counting(session, bystander):
        session.run(pane, r"printf 'be''fore\n\033[66z\nses''ame\n'")
        session.wait_for(pane, SET_ASIDE)
        session.wait_for(pane, "^sesame")
        assert "before" in session.read(pane)
        assert session.server_pid == server

        with contextlib.suppress(ConnectionError):  # The crash may come before the reply.
            session.run(pane, r"printf '\033[67z'")
        wait_until(lambda: has_ended(server))
        assert session.cli("pane", "read", pane).stdout.count(SET_ASIDE) == 2
        do(session, pane, "true")
    assert session.shell_pid(pane) == shell
    assert "ValueError" in session.log
    assert not files_holding("sesame", home)


def test_a_new_server_that_fails_after_taking_over_ends_no_pane(buggy_session, home):
    session = buggy_session
    with counting(session, session.new_pane()):
        (home / "recovery").touch()
        refusal = session.cli("server", "live-handoff", status=1).stderr
        assert json.loads(refusal)["error"]["code"] == "handoff_failed"


def test_a_secret_is_in_no_file(session, home):
    secret = "sesame" + os.urandom(6).hex()
    pane = session.new_pane()
    root = {"type": "pane", "command": ["sh", "-c", f"echo {secret}; exec cat"]}
    session.call("layout.apply", workspace_id="w1", root=root)
    do(session, pane, rf"echo {secret}; printf '\033]2;{secret}\007'")
    assert session.pane(pane)["terminal_title"] == secret
    agent = session.start_agent(args=[secret])
    session.prompt(agent, f"explain {secret}", wait={}, idempotency_key="prompt")
    assert session.logged(agent) == [f"explain {secret}"]
    session.call("notification.show", title=secret, body=secret)
    session.refusal("pane.send_keys", pane_id=pane, keys=[secret])
    session.refusal("layout.apply", root={"type": "pane", "command": ["/missing", secret]})
    with session.connect() as connection:
        connection.socket.sendall(f"{secret}\n".encode())
        connection.read()
    session.kill_server()
    assert secret in session.read(pane)
    session.stop()
    assert files_holding("w1", home)
    assert files_holding(secret, home) == [home / f"fake-agent-{agent}.jsonl"]
