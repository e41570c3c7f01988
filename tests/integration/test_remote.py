"""`--remote`, `--machine` and `--all-machines`, through a real ssh and sshd."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from pathlib import Path

import psutil
import pytest

from herdr.cli.commands.far_end import pack_words
from herdr.cli.fleet import ask_each
from herdr.host.ssh import Ssh
from tests.integration.background import Background
from tests.integration.glass import ENTER, QUIET, Glass
from tests.integration.harness import HERDR, has_ended, wait_until
from tests.integration.ssh_host import SshHost
from tests.programs import need
from tests.stand_in import OURS, StandIn


@pytest.fixture
def here(stopped_session):
    with tempfile.TemporaryDirectory(dir="/tmp") as sockets:
        stopped_session.env["XDG_RUNTIME_DIR"] = sockets
        yield stopped_session.configure(QUIET)


@pytest.fixture
def new_host(here, tmp_path):
    with contextlib.ExitStack() as hosts:

        def start(alias, **env):
            home = tmp_path / alias
            home.mkdir()
            (home / ".bashrc").write_text("printf 'Hi, no newline'; export PS1='$ '\n")
            host = hosts.enter_context(contextlib.closing(SshHost(home, alias, here.home, **env)))
            host.session.configure(QUIET)
            return host

        yield start


def attach(here, host, *options):
    return contextlib.closing(Glass(need("tmux"), here, "--remote", host.alias, *options))


def test_a_remote_ui_idles_in_silence_skips_stale_frames_and_survives_a_cut(here, new_host):
    host = new_host("far")
    with attach(here, host) as glass:
        glass.sees("$").type("echo be$((1+1))fore" + ENTER).sees("be2fore")
        assert host.logins == 1
        wait_until(lambda: time.monotonic() - host.last_traffic > 2, "for the link to fall silent")

        host.accepts = False
        host.cut()
        host.session.run("w1:p1", "echo mean$((1+1))while")
        host.session.call("workspace.rename", workspace_id="w1", label="renamed")
        host.accepts = True
        glass.sees("be2fore", "mean2while", "renamed")
        glass.type("echo af$((1+1))ter" + ENTER).sees("af2ter")

        host.flowing.clear()
        before = host.bytes_sent
        screenful = "seq -f %060g ${i}00 ${i}40"
        host.session.run("w1:p1", f"for i in $(seq 60); do {screenful}; sleep .02; done; echo e$?d")
        host.session.wait_for("w1:p1", "^e0d")
        host.flowing.set()
        glass.sees("e0d")
        assert host.bytes_sent - before < 40_000  # Each of the 60 screens is 2 KB.

        os.kill(server := host.session.server_pid, signal.SIGKILL)
        wait_until(lambda: has_ended(server))
        host.session.run("w1:p1", "echo ba$((1+1))ck")
        glass.sees("ba2ck").type("echo a$((1+1))gain" + ENTER).sees("a2gain")
        glass.prefix("q").sees("exit 0")
    server = host.session.server_pid
    with attach(here, host, "--handoff", "--remote-keybindings=server") as glass:
        glass.sees("a2gain")
    assert host.session.server_pid != server


def test_a_server_that_does_not_fit_is_left_running(here, new_host):
    host = new_host("far")
    with contextlib.closing(StandIn(host.session.socket)) as server:
        assert "original Herdr" in here.cli("machine", "add", "far", status=1).stderr
        server.pong = OURS | {"protocol": 21}
        assert "protocol 21" in here.cli("machine", "add", "far", status=1, input="y\n").stderr
        assert server.requests == []
    assert here.cli("machine", "list", "--json").stdout == "[]\n"


def test_a_machine_that_never_answers_is_given_up():
    never = threading.Event()
    answers = ask_each({"silent": never.wait, "quick": dict}, seconds=1)
    never.set()
    assert (answers["silent"].code, answers["quick"]) == ("timeout", {})


@pytest.mark.installs
def test_a_host_without_herdr_is_offered_this_copy(here, new_host, tmp_path):
    # The host's pip stays offline, and borrows the libraries that the tests run with.
    libraries = os.path.dirname(os.path.dirname(psutil.__file__))
    python = os.path.dirname(os.path.realpath(sys.executable))
    pip = dict.fromkeys(["PIP_NO_DEPS", "PIP_NO_INDEX", "PIP_IGNORE_INSTALLED"], "1")
    venv = tmp_path / "bare/.local/share/herdr/venv"
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": venv}))
    paths = {"PATH": f"{python}:/usr/bin:/bin", "PYTHONPATH": f"{packages}:{libraries}"}
    host = new_host("bare", **paths, **pip)
    assert "has no herdr" in here.cli("machine", "add", "bare", status=1, input="y\n").stderr
    assert not (host.session.home / ".local").exists()
    with attach(here, host) as glass:
        glass.sees("Install this version there").type("y" + ENTER)
        glass.sees("$").type('echo "at=$HERDR_BIN_PATH" | tail -c 35' + ENTER)
        glass.sees("share/herdr/venv/bin/herdr")
    installed = host.session.home / ".local/bin/herdr"
    update = subprocess.run([installed, "update"], env=host.session.env, capture_output=True)
    assert b"herdr --remote HOST --handoff" in update.stderr

    [sent] = packages.glob("herdr-*/sent.json")
    current = sent.read_text()
    sent.write_text(json.dumps(json.loads(current) | {"digest": "of an older copy"}))
    with attach(here, host, "--handoff") as glass:
        glass.sees("differs from this one").type("y" + ENTER)
        glass.sees("share/herdr/venv/bin/herdr")
    assert sent.read_text() == current


def test_the_program_to_install_can_be_chosen(here, new_host, tmp_path):
    host = new_host("bare", PATH="/usr/bin:/bin")
    taken = host.session.home / ".local/bin/herdr"
    taken.parent.mkdir(parents=True)
    taken.write_text("another program")
    wrapper = tmp_path / "wrapper"
    here.env["HERDR_REMOTE_BINARY"] = str(wrapper)
    assert f"cannot read {wrapper}" in here.cli("machine", "add", "bare", status=1).stderr
    wrapper.write_text(f'#!/bin/sh\nexec "{HERDR}" "$@"\n')
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", buffering=0) as keys, open(terminal) as stdin:
        keys.write(b"y\n")
        assert f"Install {wrapper} there" in here.cli("machine", "add", "bare", stdin=stdin).stderr
    assert here.cli_result("--machine", "bare", "pane", "list")["panes"]
    assert taken.read_text() == "another program"


def report_agent(session, label):
    pane = session.new_pane()
    session.call("pane.report_agent", pane_id=pane, source="test", agent=label, state="working")


def test_two_hosts_merge_and_one_that_is_down_holds_up_no_other(here, new_host):
    one, two = new_host("one"), new_host("two")
    here.start()
    here.cli("machine", "add", "one")
    here.cli("machine", "add", "two", "--label", "second host")
    for session, label in (here, "a"), (one.session, "b"), (two.session, "c"):
        report_agent(session, label)

    def merged():
        done = here.cli("agent", "list", "--all-machines", "--timeout", 60_000)
        agents = json.loads(done.stdout)["result"]["agents"]
        return [(agent["machine"], agent["agent"]) for agent in agents], done.stderr

    assert merged() == ([("local", "a"), ("one", "b"), ("second host", "c")], "")
    assert (one.logins, two.logins) == (1, 1)

    def rename(session, label):
        session.call("workspace.rename", workspace_id="w1", label=label)

    def renames(lines):
        return sorted((line["machine"], line["data"]["label"]) for line in lines)

    follow = "events", "--all-machines", "--type", "workspace.renamed", "--cursor-file", "cursors"
    assert here.cli(*follow).stdout == ""
    with Background(here, *follow, "--follow") as events:
        rename(two.session, "first")
        assert renames([events.read()]) == [("second host", "first")]
        two.accepts = False
        two.cut()
        assert events.complaint()["machine"] == "second host"
        rename(two.session, "while down")
        rename(one.session, "still up")
        assert renames([events.read()]) == [("one", "still up")]
        agents, complaint = merged()
        assert agents == [("local", "a"), ("one", "b")]
        assert json.loads(complaint)["error"]["code"] == "machine_unreachable"
        assert here.cli("machine", "status", status=1).stdout.count("\trunning\t") == 1
        two.accepts = True
        assert renames([events.read()]) == [("second host", "while down")]
        rename(here, "last")
        seq = events.read()["seq"]
        wait_until(lambda: json.loads((here.home / "cursors").read_text())["local"]["seq"] == seq)
    rename(here, "later here")
    rename(two.session, "later there")
    resumed = map(json.loads, here.cli(*follow).stdout.splitlines())
    assert renames(resumed) == [("local", "later here"), ("second host", "later there")]


def test_any_command_runs_on_a_saved_machine(here, new_host):
    host = new_host("far")
    assert here.cli("machine", "list").stdout == "No saved SSH machines.\n"
    here.cli("machine", "add", "far")
    [saved] = json.loads(here.cli("machine", "list", "--json").stdout)
    assert here.cli("machine", "list").stdout == f"{saved['id']}\tfar\tfar\tdefault\tenabled\n"
    assert "taken" in here.cli("machine", "add", "far", status=1).stderr
    here.cli("machine", "rename", saved["id"], "--label", "m")

    label = 'it\'s $(x) `y` \\ "z" 日本!'
    opened = here.cli_result("--machine", "m", "workspace", "create", "--label", label, "--cwd=~")
    assert opened["workspace"]["label"] == label
    assert opened["root_pane"]["cwd"] == str(host.session.home)
    pane = opened["root_pane"]["pane_id"]
    done = here.cli(
        "--machine=m", "pane", "exec", pane, "--", "sh", "-c", "echo x; exit 255", status=255
    )
    assert (done.stdout, done.stderr) == ("x\n", "")
    refusal = json.loads(here.cli("--machine", "m", "pane", "get", "w9:p9", status=1).stderr)
    assert (refusal["id"], refusal["error"]["code"]) == ("cli:pane:get", "pane_not_found")
    assert "workspace_created" in here.cli("--machine", "m", "events").stdout

    with Background(here, "--machine", "m", "pane", "exec", pane, "--", "echo go$?; cat") as call:
        host.session.wait_for(pane, r"^go\d")
        host.cut()
        assert call.complaint()["error"]["code"] == "outcome_unknown"

    # What the far end sees of a link that drops before its greeting has arrived.
    closing = pack_words(["pane", "close", pane])
    host.session.cli("--session=default", "__run", closing, "--when-told", input="", status=1)
    assert host.session.pane(pane)

    def last_line_of_control():
        control = "--machine", "m", "terminal", "session", "control", pane, "--takeover"
        done = here.cli(*control, input='{"type":"terminal.input","text":"typed "}\n')
        return json.loads(done.stdout.splitlines()[-1])

    assert last_line_of_control()["type"] == "terminal.closed"
    older = host.session.home / "older"
    older.write_text(f'#!/bin/sh\ncase "$*" in *--when-told) exit 2;; esac\nexec "{HERDR}" "$@"\n')
    older.chmod(0o755)
    machines = here.directory / "machines.json"
    machines.write_text(json.dumps([json.loads(machines.read_text())[0] | {"binary": str(older)}]))
    assert last_line_of_control()["type"] == "terminal.closed"
    host.session.wait_for(pane, "typed typed")

    here.cli("--machine", "m", "server", "stop")
    assert "server_not_running" in here.cli("--machine", "m", "pane", "list", status=1).stderr
    here.cli("machine", "reconnect", "m")
    assert host.session.pane(pane)
    here.cli("machine", "disable", "m")
    assert "disabled" in here.cli("--machine", "m", "pane", "list", status=1).stderr
    here.cli("machine", "enable", "m")
    host.accepts = False
    assert "machine_unreachable" in here.cli("--machine", "m", "status", status=1).stderr
    here.cli("machine", "remove", "m")
    here.cli("machine", "remove", "m", status=1)
    assert not here.socket.exists()


def test_the_users_own_ssh_settings_win(home, monkeypatch):
    monkeypatch.setattr("herdr.host.ssh._socket_directory", lambda: str(home))
    (home / ".ssh").mkdir()
    (home / ".ssh/config").write_text("Host eager\nServerAliveInterval 3\nRemoteCommand tmux\n")

    def settings(target):
        argv = Ssh(target, managed=True).argv(["true"])
        return subprocess.check_output([need("ssh"), "-G", *argv[1:]], text=True).splitlines()

    assert {"serveraliveinterval 3", "serveralivecountmax 4"} <= set(settings("eager"))
    assert "serveraliveinterval 15" in settings("other")
    plain = Ssh("other", managed=False).argv(["true"], may_prompt=True)
    assert plain == ["ssh", "-T", "other", "true"]
