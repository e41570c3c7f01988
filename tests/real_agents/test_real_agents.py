"""Each real CLI, offline, through a day's work: see `make test-agents`."""

import contextlib
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.integration.glass import QUIET, Glass
from tests.integration.harness import wait_until
from tests.programs import need
from tests.real_agents.clis import CLAUDE, CODEX, PROJECT

pytestmark = pytest.mark.timeout(600)

NAME = "worker"
SETTLED = ("idle", "done")
TIMEOUT = ("--timeout", 55_000)


def agent(session, *arguments):
    return session.cli_result("agent", *arguments)["agent"]


def open_pane(session, cli):
    pane = session.start().new_pane(cwd=PROJECT, env=cli.env)
    return pane, ("agent", "start", NAME, "--kind", cli.kind, "--pane", pane, *TIMEOUT, "--")


@contextlib.contextmanager
def showing_on_failure(session, pane):
    try:
        yield
    except BaseException:
        print(
            session.read(pane, "visible"), session.cli("agent", "explain", pane, status=None).stdout
        )
        raise


def statuses_during(session, work):
    """Every status that was announced from the start of `work` until the agent had settled."""
    with session.subscribe("pane.agent_status_changed") as events:
        work()
        lines = events.read_until(lambda line: line["data"]["agent_status"] in SETTLED)
        assert agent(session, "get", NAME)["agent_status"] in SETTLED
    return [line["data"]["agent_status"] for line in lines]


def prompt(session, text):
    return agent(session, "prompt", NAME, text, "--wait", *TIMEOUT)["agent_status"]


def read(session):
    return session.cli("agent", "read", NAME, "--source", "visible").stdout


def work_through_turns(session, cli):
    assert prompt(session, "quick about marmalade") in SETTLED
    assert "Done." in read(session)
    tall = "quick see below" + "".join(f"\nitem {number}" for number in range(99))
    for awkward in ("quick see @gi", "quick see C:\\", tall):
        assert prompt(session, awkward) in SETTLED
        turn = session.cli("agent", "read", NAME, "--turn", agent(session, "get", NAME)["turn"])
        assert re.findall("quick see|marmalade", turn.stdout) == ["quick see"]
        assert re.search(r"(Done|OK)\.", turn.stdout)
        assert "Shift+Tab" not in turn.stdout
    assert statuses_during(session, lambda: prompt(session, "say 2"))[:-1] == ["working"]
    assert prompt(session, "quote") in SETTLED, "an answer that quotes a dialog is not a dialog"

    status = prompt(session, "run touch approved")
    if cli.asks_approval:
        assert status == "blocked"
        refused = session.cli("agent", "prompt", NAME, "quick", status=1)
        assert "agent_blocked" in refused.stderr
        assert not (session.project / "approved").exists()
        session.cli("agent", "send-keys", NAME, "enter")
        agent(session, "wait", NAME, "--until", "idle", "--until", "done", *TIMEOUT)
    assert (session.project / "approved").exists()


def test_start_prompt_approve_and_read(session, cli):
    pane, start = open_pane(session, cli)
    with showing_on_failure(session, pane):
        started = session.cli_result(*start, *cli.options)["agent"]
        assert (started["agent"], started["interactive_ready"]) == (cli.kind, True)
        work_through_turns(session, cli)


def test_with_its_integration_the_conversation_survives_a_cold_restart(session, cli):
    session.jailed("integration", "install", cli.kind)
    pane, start = open_pane(session, cli)
    with showing_on_failure(session, pane):
        started = session.cli(*start, *cli.options, status=1 if cli.trusts_hooks_by else 0)
        if cli.trusts_hooks_by:
            assert "agent_not_ready" in started.stderr
            session.cli("agent", "send-keys", NAME, *cli.trusts_hooks_by)
            agent(session, "wait", NAME, "--until", "idle", *TIMEOUT)
        work_through_turns(session, cli)
        assert prompt(session, "quick about gooseberries") in SETTLED
        before = agent(session, "get", NAME)
        assert before["agent_session"]["source"] == f"herdr:{cli.kind}"

        session.kill_all()
        session.start()
        agent(session, "wait", NAME, *TIMEOUT)
        wait_until(lambda: "gooseberries" in read(session), "for the conversation")
        assert prompt(session, "quick once more") in SETTLED
        after = agent(session, "get", NAME)
        for field in ("pane_id", "cwd", "agent_session"):
            assert after[field] == before[field]
        running = session.call("pane.process_info", pane_id=pane)["process_info"]
        assert all(option in str(running) for option in cli.options)

        assert agent(session, "restart", NAME)["agent_session"] == before["agent_session"]
        assert prompt(session, "quick after a restart") in SETTLED
        assert agent(session, "get", NAME)["turn"] == 1


@pytest.mark.parametrize("cli", [CLAUDE, CODEX], ids=lambda cli: cli.kind)
def test_the_sidebar_follows_an_agent_through_a_killed_server(session, cli):
    session.configure(QUIET + '[ui.sidebar.agents]\nrows = [["agent", "state_text"]]\n')
    pane, start = open_pane(session, cli)
    counter = session.new_pane(focus=True)
    with (
        contextlib.closing(Glass(need("tmux"), session)) as glass,
        showing_on_failure(session, pane),
        ThreadPoolExecutor() as background,
    ):

        def sidebar_says(status):
            glass.matches(rf"({NAME}|{cli.kind})\W+{status}")

        def foreground():
            return session.call("pane.process_info", pane_id=pane)["process_info"]

        session.cli(*start, *cli.options)
        sidebar_says("idle")
        group = foreground()["foreground_process_group_id"]
        session.run(counter, "i=0; while sleep 0.02; do i=$((i+1)); echo $i; done")
        answer = background.submit(prompt, session, "say 8")
        sidebar_says("working")
        session.kill_server()
        assert answer.result() == "done"
        sidebar_says("done")
        assert (
            foreground()["foreground_process_group_id"],
            agent(session, "get", NAME)["turn"],
        ) == (group, 1)
        numbers = [
            int(line) for line in session.read(counter, lines=9999).split("\n") if line.isdigit()
        ]
        assert numbers == list(range(1, max(numbers) + 1))

        assert prompt(session, "run touch approved") == "blocked"
        sidebar_says("blocked")
        session.cli("agent", "send-keys", NAME, "enter")
        sidebar_says("done")
