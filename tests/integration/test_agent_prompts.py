import contextlib
import json
import subprocess
import time

import pytest

from herdr.server.handlers.agents import DIALOG_PATIENCE
from tests.integration.agent_harness import AgentSession
from tests.integration.harness import HERDR, ApiError, wait_until


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    with contextlib.closing(AgentSession(tmp_path_factory.mktemp("s"))) as session:
        session.start().new_pane()  # The first workspace has the focus, so the others are unseen.
        yield session


def test_a_script_drives_an_agent_through_an_approval(session):
    pane = session.new_pane()
    started = session.cli_result(
        "agent", "start", "driven", "--kind", "claude", "--pane", pane, "--", "it's", "$HOME"
    )
    assert started["argv"] == ["claude", "it's", "$HOME"]
    assert session.logged(pane, "start")[0]["args"] == ["it's", "$HOME"]
    assert (started["agent"]["agent_status"], started["agent"]["turn"]) == ("idle", 0)

    asked = session.cli_result("agent", "prompt", "driven", "ask", "--wait", "--timeout", 30000)
    assert (asked["turn"], asked["agent"]["agent_status"]) == (1, "blocked")
    assert session.refusal("agent.prompt", target="driven", text="more") == "agent_blocked"
    gives_up_at = time.monotonic() + DIALOG_PATIENCE
    session.keys("driven", "enter")
    assert session.agent(pane)["agent_status"] != "blocked" or time.monotonic() > gives_up_at
    done = session.cli_result("agent", "wait", "driven", "--until", "done")["agent"]
    assert (done["turn"], done["status_evidence"]) == (1, "screen")
    assert done["completion_seq"] == done["state_change_seq"]
    assert "finished 'ask'" in session.cli("agent", "read", "driven").stdout
    session.prompt(pane, "see C:\\")
    assert session.logged(pane) == ["ask", "see C:\\ "]


def test_an_agent_that_ignores_enter_after_a_paste_gets_the_prompt_once(session):
    pane = session.start_agent("deaf")
    assert session.prompt(pane, "hello", wait={})["turn"] == 1
    assert session.logged(pane) == ["hello"]


def test_a_prompt_that_is_never_taken_is_reported_and_not_glued_to_the_next(session):
    pane = session.start_agent("stubborn")
    assert session.refusal("agent.prompt", target=pane, text="a") == "agent_prompt_not_submitted"
    assert session.refusal("agent.prompt", target=pane, text="b") == "agent_input_not_empty"
    assert session.logged(pane) == []


@pytest.mark.parametrize("quirks", ["", "boxless", "named", "sprawling,alt"])
def test_prompts_arrive_whole_and_alone(session, quirks):
    pane = session.start_agent(quirks)
    prompts = [
        "\n".join(f"línea {number} 日本語 🚀\t'x'" for number in range(120)),
        "0123456789" * 10_240,
        "1. Yes\n2. No",
        "?",
    ]
    for text in prompts:
        session.prompt(pane, text, wait={})
    assert session.logged(pane) == prompts

    session.call("pane.send_text", pane_id=pane, text="half-typed ")
    session.wait_for(pane, "half-typed")
    assert session.refusal("agent.prompt", target=pane, text="x") == "agent_input_not_empty"
    session.prompt(pane, "and more", append=True, wait={})
    assert session.logged(pane)[4:] == ["half-typed and more"]

    together = [f"sender {number} " + "words " * 40 * number for number in range(5)]
    for connection in [session.begin("agent.prompt", target=pane, text=t) for t in together]:
        with connection:
            connection.result()
    wait_until(lambda: len(session.logged(pane)) >= 10)
    assert sorted(session.logged(pane)[5:]) == together


def test_a_timeout_does_not_call_a_prompt_dropped_that_arrives(session):
    pane = session.start_agent()
    late = session.cli("agent", "prompt", pane, "hold A", "--wait", "--timeout", 1000, status=1)
    if "was not typed" in late.stderr:  # Only on a machine that has stalled.
        session.prompt(pane, "hold A")
    session.agent_becomes(pane, turn=1, agent_status="working")
    assert session.logged(pane) == ["hold A"]


def test_a_prompt_that_waits_is_held_back_and_returns_after_its_own_turn(session):
    pane = session.start_agent()
    assert session.prompt(pane, "hold A")["turn"] == 1
    with (
        session.begin("agent.prompt", target=pane, text="hold B", wait={}) as second,
        session.begin("agent.prompt", target=pane, text="C", queue=True) as third,
    ):
        dropped = session.cli("agent", "prompt", pane, "D", "--wait", "--timeout", 50, status=1)
        assert '"timeout"' in dropped.stderr and "the prompt was not typed" in dropped.stderr
        assert session.logged(pane) == ["hold A"]
        session.keys(pane, "ctrl+g")
        session.agent_becomes(pane, turn=2, agent_status="working")
        assert session.call("agent.wait", target=pane, turn=1)["agent"]["turn"] == 2
        late = session.cli("agent", "wait", pane, "--turn", 2, "--timeout", 0, status=1)
        assert '"timeout"' in late.stderr and f"{pane} is working at turn 2" in late.stderr
        session.keys(pane, "ctrl+g")
        reply = second.result()
        assert (reply["turn"], reply["agent"]["agent_status"]) == (2, "done")
        assert third.result()["turn"] == 3
    session.call("agent.wait", target=pane, turn=3)
    assert session.logged(pane) == ["hold A", "hold B", "C"]

    second_turn = session.call("agent.read", target=pane, source="recent", turn=2)["read"]["text"]
    assert second_turn == "❯ hold B\n  finished 'hold'\n"
    assert session.refusal("agent.read", target=pane, source="recent", turn=9) == "turn_unavailable"


@pytest.mark.parametrize("quirks", ["untitled", "", "osc"])
def test_turns_of_twenty_milliseconds_are_seen(session, quirks):
    pane = session.start_agent(quirks)
    prompts = ["quick", "flicker", "quick", "instant", "instant"]
    replies = [session.prompt(pane, text, wait={}) for text in prompts]
    assert [reply["turn"] for reply in replies] == [1, 2, 3, 4, 5]
    assert replies[-1]["agent"]["status_evidence"] == ("osc" if quirks == "osc" else "screen")


def test_a_shell_script_that_reads_lines_under_a_box_takes_prompts(session, tmp_path):
    script = tmp_path / "claude"
    script.write_text(
        "#!/bin/sh\n"
        "while printf '\\033[2J\\033[H───\\n❯\\n───\\n' && read -r line; do\n"
        f'  echo "$line" >> {tmp_path}/prompts\n'
        "done\n"
    )
    script.chmod(0o755)
    pane = session.start_agent(env={"PATH": f"{tmp_path}:{session.env['PATH']}"})
    session.prompt(pane, "first")
    session.prompt(pane, "second")
    wait_until(lambda: (tmp_path / "prompts").read_text() == "first\nsecond\n")


def test_a_prompt_that_starts_no_turn_stalls_unless_the_agent_is_computing(session):
    pane, slow = session.start_agent(), session.start_agent()
    with session.begin("agent.prompt", target=slow, text="ponder", wait={}) as pondering:
        wait_until(lambda: session.logged(slow))
        assert session.refusal("agent.prompt", target=pane, text="ignore", wait={}) == (
            "agent_prompt_stalled"
        )
        session.keys(slow, "ctrl+g")
        assert pondering.result()["turn"] == 1
    assert session.refusal("agent.prompt", target=pane, text=" ") == "empty_agent_prompt"


def test_no_enter_goes_to_a_menu_that_no_rule_knows(session):
    pane = session.start_agent()
    session.prompt(pane, "menu")
    session.wait_for(pane, "wombat")
    for append in (False, True):
        assert session.refusal("agent.prompt", target=pane, text="x", append=append) == (
            "agent_blocked"
        )
    session.keys(pane, "esc")
    session.prompt(pane, "riddle")
    session.wait_for(pane, "awaits")
    assert session.refusal("agent.prompt", target=pane, text="y") == "agent_prompt_not_submitted"
    session.keys(pane, "esc")
    session.prompt(pane, "after")
    assert session.logged(pane) == ["menu", "riddle", "after"]
    assert session.logged(pane, "answer") == []


def test_a_trust_dialog_keeps_the_launch_pending_until_it_is_answered(session):
    pane = session.new_pane(env={"FAKE_AGENT": "trust"})
    failed = session.cli("agent", "start", "wary", "--kind", "claude", "--pane", pane, status=1)
    assert json.loads(failed.stderr)["error"]["code"] == "agent_not_ready"
    assert session.refusal("agent.rename", target="wary", name="x") == "agent_launch_pending"
    session.keys("wary", "enter")
    agent = session.call("agent.wait", target="wary", until=["idle", "done"])["agent"]
    assert (agent["agent_status"], agent["turn"], agent["interactive_ready"]) == ("idle", 0, True)


def test_a_server_killed_in_mid_turn_neither_repeats_the_prompt_nor_ends_the_wait(session):
    pane = session.start_agent()
    session.prompt(pane, "lines 1", wait={})
    command = [HERDR, "agent", "prompt", pane, "hold", "--wait"]
    with subprocess.Popen(command, env=session.env, stdout=subprocess.PIPE) as prompting:
        session.agent_becomes(pane, agent_status="working")
        session.kill_server()
        assert session.agent(pane)["agent_status"] == "working"
        assert prompting.poll() is None
        session.keys(pane, "ctrl+g")
        result = json.loads(prompting.communicate(timeout=60)[0])["result"]
    assert (result["turn"], result["agent"]["agent_status"]) == (2, "done")
    assert session.logged(pane) == ["lines 1", "hold"]

    def lines_of(turn):
        return session.call("agent.read", target=pane, source="recent", turn=turn)["read"]["text"]

    assert lines_of(1).startswith("❯ lines 1\n  line 1\n")
    assert lines_of(2) == "❯ hold\n  finished 'hold'\n"
    session.prompt(pane, "reprint", wait={})
    assert lines_of(2) == "❯ hold\n  finished 'hold'\n"
    assert lines_of(3) == "❯ reprint\n  finished 'reprint'\n"


def test_a_server_killed_between_paste_and_submission_does_not_type_again(session):
    pane = session.start_agent("stubborn")
    params = {"target": pane, "text": "just once"}
    with session.connect().send("agent.prompt", params, idempotency_key="k"):
        session.wait_for(pane, "just once")
        session.kill_server()
    with pytest.raises(ApiError, match="outcome_unknown"):
        session.call("agent.prompt", idempotency_key="k", **params)
    assert session.read(pane).count("just once") == 1
    journal = b"".join(path.read_bytes() for path in session.directory.glob("journal/*.*"))
    assert b"agent.prompt_intended" in journal
    assert b"just once" not in journal
