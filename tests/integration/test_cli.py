"""The installed command against a real session."""

import base64
import json
import os
import re
import signal
import subprocess
import sys

import pytest

from herdr.terminal.emulator import Terminal
from tests.integration.background import Background
from tests.integration.harness import HERDR, has_ended, wait_until
from tests.programs import need


@pytest.fixture
def api(shared_session):
    return shared_session


@pytest.mark.parametrize(
    "line", ["pane list", "agent list", "pane read P", "pane run P true", "status --json"]
)
def test_a_simple_call_imports_next_to_nothing(api, line):
    script = (
        "import sys; before = set(sys.modules); from herdr.cli.main import main; "
        "status = main(); print(*set(sys.modules) - before, file=sys.stderr); sys.exit(status)"
    )
    argv = [sys.executable, "-c", script, *line.replace("P", api.new_pane()).split()]
    loaded = subprocess.run(argv, env=api.env, check=True, capture_output=True, text=True).stderr
    foreign = {name for name in loaded.split() if not name.startswith("herdr")}
    assert foreign <= {"__future__", "_json", "_socket", "gc"}
    assert "herdr.client.sync" in loaded.split()


def test_exec_search_and_read_since(api):
    pane = api.new_pane()
    done = api.cli("pane", "exec", pane, "--", "printf '%s-1\\n' needle; false", status=1)
    assert done.stdout == "needle-1\n"
    revision = api.pane(pane)["revision"]
    assert api.cli("pane", "exec", pane, "--", "echo", "$HOME; *").stdout == "$HOME; *\n"
    since = api.cli("pane", "read", pane, "--since", revision).stdout
    assert "$HOME; *" in since
    assert "needle-1" not in since
    assert re.fullmatch(rf"{pane}:\d+:needle-1\n", api.cli("search", r"^needle-\d").stdout)
    assert api.cli("search", "^haystack", status=1).stdout == ""
    assert api.cli_result("search", "^haystack", "--json")["matches"] == []
    assert "invalid_regex" in api.cli("search", "(", status=1).stderr
    assert "surrogate" in api.cli("pane", "rename", pane, "caf\udce9", status=1).stderr


@pytest.mark.parametrize("line", ["status", "events", "terminal session observe P"])
def test_a_closed_pipe_ends_it_quietly(api, line):
    argv = [HERDR, *line.replace("P", api.new_pane()).split()]
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        done = subprocess.run(argv, env=api.env, stdout=closed, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


def screen_until(stream, screen, text):
    while text not in screen.read("visible", None, False, 0)[0]:
        frame = stream.read()
        screen.feed(base64.b64decode(frame["bytes"]))
    return frame


def test_a_terminal_is_controlled_and_observed_as_json_lines(api):
    pane = api.new_pane()
    terminal = api.pane(pane)["terminal_id"]
    control = "terminal", "session", "control", pane, "--cols", 50, "--rows", 10
    with (
        Background(api, "terminal", "session", "observe", terminal, "--cols", 7) as observer,
        Background(api, *control) as owner,
    ):
        screen = Terminal(50, 10, 0)
        owner.send(type="terminal.nonsense")
        owner.send(type="terminal.input", text="stty size; echo 日本語語$((1+1))")
        owner.send(type="terminal.input", bytes=base64.b64encode(b"\r").decode())
        frame = screen_until(owner, screen, "10 50\n日本語語2")
        assert (frame["width"], frame["height"], frame["encoding"]) == (50, 10, "ansi")
        screen_until(observer, Terminal(7, 40, 0), "10 50\n日本語\n")

        owner.send(type="terminal.resize", cols=40, rows=5)
        owner.send(type="terminal.input", text="seq 30; stty size\r")
        screen.resize(40, 5)
        assert screen_until(owner, screen, "5 40")["width"] == 40
        owner.send(type="terminal.scroll", direction="up", lines=10)
        screen_until(owner, screen, "20\n21")

        refused = api.cli(*control, status=1, input="").stdout
        assert json.loads(refused.splitlines()[-1])["type"] == "terminal.closed"
        last_words = json.dumps({"type": "terminal.input", "text": "echo ta$((1+1))ken\r"})
        lines = api.cli(*control, "--takeover", input=last_words).stdout.splitlines()
        assert json.loads(lines[-1]) == {"type": "terminal.closed", "reason": "detached"}
        owner.read_until(lambda line: line["type"] == "terminal.closed")
        api.wait_for(pane, "ta2ken")
        api.call("pane.close", pane_id=pane)
        observer.read_until(lambda line: line["type"] == "terminal.closed")
        assert observer.finish() == 0
    assert "pane_not_found" in api.cli("terminal", "session", "observe", pane, status=1).stderr


def test_named_sessions_are_started_listed_stopped_and_deleted(stopped_session):
    cli = stopped_session.cli

    def refusal(*arguments):
        [[key, error]] = json.loads(cli("session", *arguments, status=1).stderr).items()
        assert key == "error"
        return error["code"]

    try:
        cli("server", "start", "--session", "work")
        status = json.loads(cli("status", "server", "--json", env={"HERDR_SESSION": "work"}).stdout)
        assert (status["running"], status["compatible"], status["session"]) == (True, True, "work")
        rows = [row.split()[:2] for row in cli("session", "list").stdout.splitlines()]
        assert rows == [["name", "status"], ["default", "stopped"], ["work", "running"]]
        assert "already running" in cli("--session=work", "server", status=1).stderr
        assert refusal("delete", "work") == refusal("delete", "default") == "session_delete_failed"
        [pane] = cli("--session", "work", "api", "snapshot").stdout.split('"panes":[{"agent')[1:]
        assert f'"cwd":"{stopped_session.home}"' in pane
    finally:
        stopped = json.loads(cli("session", "stop", "work", "--json").stdout)
    assert (stopped["stopped"], stopped["session"]["running"]) == (True, False)
    assert refusal("stop", "work") == "session_stop_failed"
    assert refusal("stop", "a/b") == "invalid_session_name"
    assert cli("session", "delete", "--", "work").stdout == "deleted session work\n"
    assert not os.path.exists(stopped["session"]["session_dir"])
    cli("session", "delete", "work")


def test_events_and_waits_carry_on_through_a_crash_and_a_hang(session):
    pane = session.new_pane()
    cursor = session.home / "cursor"
    wanted = "events", "--type", "workspace.renamed", "--cursor-file", cursor

    def rename(label):
        session.cli("workspace", "rename", "w1", label)

    def labels(lines):
        return [line["data"]["label"] for line in lines]

    with (
        Background(session, *wanted, "--follow") as events,
        Background(session, "pane", "wait-output", pane, "--match", "a2z") as wait,
    ):
        wait_until(cursor.exists)
        rename("one")
        os.kill(session.server_pid, signal.SIGKILL)
        rename("two")
        session.cli("server", "live-handoff")
        os.kill(hung := session.server_pid, signal.SIGSTOP)
        rename("three")
        assert has_ended(hung)
        session.run(pane, "echo a$((1+1))z")
        assert wait.read()["result"]["matched_line"].endswith("a2z")
        seen = [events.read() for _ in range(3)]
        assert labels(seen) == ["one", "two", "three"]
        wait_until(lambda: json.loads(cursor.read_text())["local"]["seq"] == seen[-1]["seq"])
    rename("four")
    assert labels(map(json.loads, session.cli(*wanted).stdout.splitlines())) == ["four"]
    assert session.cli(*wanted).stdout == ""

    cursor.write_text(f"\ufeff{seen[1]['seq']}\r\n")
    assert labels(map(json.loads, session.cli(*wanted).stdout.splitlines())) == ["three", "four"]
    assert len(session.cli("events", "--type", "workspace_renamed").stdout.splitlines()) == 4
    assert session.cli("events", "--cursor-file", cursor / "x", status=1).stdout == ""
    cursor.write_text("my notes")
    assert "not a cursor file" in session.cli(*wanted, status=1).stderr
    assert cursor.read_text() == "my notes"
    assert "cursor_unknown" in session.cli("events", "--after", 10**9, status=1).stderr
    every = [json.loads(line)["seq"] for line in session.cli("events").stdout.splitlines()]
    assert every == list(range(1, len(every) + 1))

    shell = session.shell_pid(pane)
    assert session.cli("server", "stop").stdout == ""
    assert has_ended(shell)
    assert not session.socket.exists()


@pytest.mark.parametrize(
    ("shell", "setup"),
    [
        ("bash --norc", "source <(herdr completion bash)"),
        ("zsh -f", "autoload compinit; compinit -uD; source <(herdr completion zsh)"),
        ("fish --no-config", "herdr completion fish | source"),
    ],
)
def test_tab_completes_commands_options_and_live_ids(api, shell, setup):
    need(shell.split()[0])
    pane = api.new_pane()
    api.run(pane, f"exec {shell}")
    api.run(pane, f"{setup}; echo re''ady")
    api.wait_for(pane, "ready$")
    api.call("pane.send_text", pane_id=pane, text=f"herdr pan\twai\t{pane[:-1]}\t--so\tvis\t")
    api.wait_for(pane, f"herdr pane wait-output {pane} --source visible")
