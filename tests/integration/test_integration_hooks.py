"""The installed scripts, run as their agents run them, against a socket that records requests."""

import contextlib
import json
import os
import socketserver
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from herdr.agents.integrations import TARGETS, Target, find_target, install
from herdr.host.paths import at_socket_path
from tests.integration.harness import Connection, wait_until
from tests.programs import need

# A module sends a report again if its answer takes a second, as on a busy machine it may.
SLOW_CLOCK = "const setTimeout = (then, ms, ...rest) => global.setTimeout(then, 30 * ms, ...rest);"


class Pane:
    def __init__(self, directory):
        self.requests = []
        self.env = {
            "PATH": os.defpath,
            "HERDR_ENV": "1",
            "HERDR_PANE_ID": "w1:p1",
            "HERDR_SOCKET_PATH": str(directory / "api.sock"),
        }

    def run(self, argv, stdin="", **env):
        """What the program printed, and the parameters of what it reported."""
        self.requests.clear()
        done = subprocess.run(
            argv, input=stdin, env=self.env | env, capture_output=True, text=True, timeout=60
        )
        assert (done.returncode, done.stderr) == (0, "")
        # A hook does not wait long for its answer. Connections are served in order.
        with Connection(self.env["HERDR_SOCKET_PATH"]) as last:
            last.send("ping", {}).file.readline()
        self.requests.pop()
        return done.stdout, [request["params"] for request in self.requests]


@pytest.fixture
def pane(tmp_path, monkeypatch):
    monkeypatch.setattr(Target, "directory", lambda target: tmp_path / "it's" / target.name)
    pane = Pane(tmp_path)

    class Recorder(socketserver.StreamRequestHandler):
        def handle(self):
            pane.requests.append(json.loads(self.rfile.readline()))
            with contextlib.suppress(ConnectionError):
                self.wfile.write(b'{"result":{"type":"ok"}}\n')

    with socketserver.UnixStreamServer("", Recorder, bind_and_activate=False) as server:
        at_socket_path(pane.env["HERDR_SOCKET_PATH"], server.socket.bind)
        server.server_activate()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield pane
        server.shutdown()


def installed(name):
    target = find_target(name)
    target.directory().mkdir(parents=True, exist_ok=True)
    install(replace(target, oldest_agent_version=None))
    return [target.directory() / file for file in target.files]


def test_the_registered_command_reports_the_session_and_nothing_outside_a_pane(pane):
    (script,) = installed("claude")
    settings = json.loads((script.parents[1] / "settings.json").read_text())
    command = ["sh", "-c", settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]]
    event = json.dumps({"session_id": "abc", "source": "resume"})
    output, [report] = pane.run(command, event)
    assert output == "" and report.pop("seq") > 2**53
    assert report == {
        "pane_id": "w1:p1",
        "source": "herdr:claude",
        "agent": "claude",
        "agent_session_id": "abc",
        "session_start_source": "resume",
    }
    assert pane.run(command, event, HERDR_ENV="") == ("", [])
    assert pane.run(command, event, HERDR_SOCKET_PATH=str(script.parent / "gone")) == ("", [])
    assert pane.run(command, "not json") == ("", [])


@pytest.mark.parametrize(
    ("name", "event", "env", "expected"),
    [
        ("claude", {"session_id": "a", "agent_id": "sub"}, {}, None),
        ("codex", {"session_id": "a"}, {}, None),
        ("codex", {"session_id": "a", "transcript_path": "/t"}, {"CODEX_THREAD_ID": "b"}, None),
        ("codex", {"session_id": "a", "transcript_path": "/t"}, {}, "a"),
        ("copilot", {"sessionId": "a"}, {}, "a"),
        ("cursor", {"conversation_id": "a"}, {}, "a"),
        ("grok", {"session_id": "a"}, {"GROK_SESSION_ID": "b"}, "b"),
        ("letta", {"conversation_id": "default", "agent_id": "a"}, {}, "default:a"),
        ("antigravity-cli", {"conversationId": "a"}, {}, "a"),
    ],
)
def test_each_agent_names_its_conversation_in_its_own_way(pane, name, event, env, expected):
    output, reports = pane.run(installed(name), json.dumps(event), **env)
    assert [report["agent_session_id"] for report in reports] == [expected] * bool(expected)
    assert output == ("{}\n" if name == "antigravity-cli" else "")


def test_kimi_reports_states_and_devin_looks_its_session_up(pane, tmp_path):
    _, [report] = pane.run([*installed("kimi"), "blocked"], '{"session_id": "a"}')
    assert (pane.requests[0]["method"], report["state"]) == ("pane.report_agent", "blocked")
    sessions = [{"id": "other", "working_directory": "/"}, {"id": "a", "working_directory": "."}]
    (tmp_path / "devin").write_text(f"#!/bin/sh\necho '{json.dumps(sessions)}'\n")
    (tmp_path / "devin").chmod(0o755)
    _, [report] = pane.run(installed("devin"), "{}", PATH=str(tmp_path))
    assert report["agent_session_id"] == "a"


def test_the_hermes_plugin_reports_interactive_sessions_only(pane):
    program = """
import runpy, sys, types
hooks = {}
runpy.run_path(sys.argv[1])["register"](types.SimpleNamespace(register_hook=hooks.__setitem__))
hooks["on_session_start"](session_id="chat", platform="telegram")
hooks["on_session_reset"](session_id="a", platform="cli", model="m")
"""
    _, [report] = pane.run([sys.executable, "-c", program, installed("hermes")[0]])
    assert (report["agent_session_id"], report["session_start_source"]) == ("a", "new")


def test_a_real_session_accepts_every_shell_hook_and_the_requests_of_herdrs_own(pane, session):
    def hosting(kind):
        pane_id = session.new_pane()
        session.run(pane_id, f"HERDR_AGENT={kind} sleep 600")
        wait_until(lambda: session.pane(pane_id).get("agent") == kind, kind)
        return pane_id

    def conversation(pane_id):
        return wait_until(lambda: session.pane(pane_id).get("agent_session"), pane_id)["value"]

    event = {"session_id": "a", "conversation_id": "a", "transcript_path": "/t"}
    for target in (target for target in TARGETS if "hook" in target.files.values()):
        pane_id = hosting(target.agent or target.name)
        place = {"HERDR_PANE_ID": pane_id, "HERDR_SOCKET_PATH": str(session.socket)}
        pane.run(installed(target.name)[-1:], json.dumps(event), **place)
        assert conversation(pane_id) == "a"

    # Herdr's hook for Claude Code adds the transcript's path; the one for Qwen runs the CLI.
    claude, qwen, seq = hosting("claude"), hosting("qwen"), 2**60
    report = {"source": "herdr:claude", "agent": "claude", "seq": seq, "agent_session_id": "b"}
    session.call("pane.report_agent_session", pane_id=claude, **report, agent_session_path="/t")
    options = f"--source herdr:qwen --agent qwen --agent-session-id b --seq {seq}"
    session.cli("pane", "report-agent-session", qwen, *options.split())
    assert conversation(claude) == conversation(qwen) == "b"


def run_module(pane, path, driver):
    # The socket's own directory keeps its address short.
    directory, name = os.path.split(pane.env["HERDR_SOCKET_PATH"])
    source = f"{SLOW_CLOCK}\n{path.read_text()}\nprocess.chdir({json.dumps(directory)});\n{driver}"
    _, reports = pane.run(
        [need("node"), "--input-type=module"],
        source.replace("export default function", "function extension"),
        HERDR_SOCKET_PATH=name,
    )
    assert [report["seq"] for report in reports] == sorted({report["seq"] for report in reports})
    return reports


def test_the_omp_extension_follows_a_turn_with_an_approval(pane):
    reports = run_module(
        pane,
        installed("omp")[0],
        """
        const on = {};
        extension({ on: (name, handler) => (on[name] = handler), events: { on() {} } });
        const context = { mode: "tui", sessionManager: { getSessionFile: () => "/s.jsonl" } };
        on.session_start({}, { ...context, mode: "rpc" });
        on.agent_start();
        on.session_start({ reason: "reload" }, context);
        for (const name of ["agent_start", "tool_approval_requested", "tool_approval_resolved",
                            "agent_end", "agent_start", "agent_settled"]) on[name]({}, context);
        """,
    )
    said = [report.get("state") or report["session_start_source"] for report in reports]
    assert said == ["startup", "idle", "working", "blocked", "working", "idle"]
    assert {report["agent_session_path"] for report in reports} == {"/s.jsonl"}


def test_a_sub_agent_of_kilo_can_block_the_pane_but_not_own_or_finish_it(pane):
    reports = run_module(
        pane,
        installed("kilo")[0],
        """
        const plugin = await HerdrAgentState();
        const emit = (type, properties) => plugin.event({ event: { type, properties } });
        emit("session.created", { info: { id: "root" } });
        plugin["chat.message"]({ sessionID: "root" });
        emit("session.created", { info: { id: "child", parentID: "root" } });
        emit("permission.asked", { sessionID: "child", id: "ask" });
        plugin["tool.execute.after"]({ sessionID: "root" });
        emit("permission.replied", { sessionID: "child", requestID: "ask" });
        emit("session.idle", { sessionID: "child" });
        emit("session.status", { sessionID: "root", status: { type: "busy" } });
        emit("session.idle", { sessionID: "root" });
        """,
    )
    said = [report.get("state") or report["session_start_source"] for report in reports]
    assert said == ["startup", "working", "blocked", "working", "idle"]
    assert {report["agent_session_id"] for report in reports} == {"root"}
