"""Command lines to requests, and replies to output, as Herdr's own CLI has them."""

# ruff: noqa: E501  (a row of a table reads best on one line)

import itertools
import json
import shlex

import pytest

from herdr.client.sync import Connection
from tests.stand_in import HANG_UP, ORIGINAL, OURS

READ = {"result": {"type": "pane_read", "read": {"text": "é\n\nno newline"}}}
SILENT = "cli:request"

# The command line, the method, the request id if it is not cli:<words>, and the parameters.
REQUESTS = [
    ("workspace list --json", "workspace.list", None, {}),
    ("workspace close w1 --group", "workspace.close", None, {"workspace_id": "w1", "close_group": True}),
    ("workspace rename w1 two  'spaced  words' --json", "workspace.rename", None, {"workspace_id": "w1", "label": "two spaced  words --json"}),
    ("workspace create --cwd /a/../b --env A=1=2 --env B= --focus --no-focus", "workspace.create", None, {"cwd": "/b", "env": {"A": "1=2", "B": ""}, "focus": False}),
    ("workspace report-metadata w1 --source s --token a=1 --clear-token b --seq 3", "workspace.report_metadata", SILENT, {"workspace_id": "w1", "source": "s", "tokens": {"a": "1", "b": None}, "seq": 3}),
    ("tab create --name one --label=--two --workspace w2", "tab.create", None, {"label": "--two", "workspace_id": "w2", "focus": False}),
    ("tab create --label -x --focus", "tab.create", None, {"label": "-x", "focus": True}),
    ("pane current", "pane.current", None, {"caller_pane_id": "w9:p9"}),
    ("pane layout", "pane.layout", None, {}),
    ("pane process-info --current", "pane.process_info", "cli:pane:process_info", {"pane_id": "w9:p9"}),
    ("pane focus --direction up --current", "pane.focus_direction", None, {"direction": "up", "pane_id": "w9:p9"}),
    ("pane resize --direction left --amount -0.25", "pane.resize", None, {"direction": "left", "amount": -0.25}),
    ("pane zoom", "pane.zoom", None, {"mode": "toggle"}),
    ("pane zoom 1-1 --off", "pane.zoom", None, {"pane_id": "1-1", "mode": "off"}),
    ("pane swap --source-pane a --target-pane b", "pane.swap", None, {"source_pane_id": "a", "target_pane_id": "b"}),
    ("pane split --direction down", "pane.split", None, {"target_pane_id": "w9:p9", "direction": "down", "focus": False, "right_click": "herdr"}),
    ("pane split p --direction=right --ratio .3 --right-click pane", "pane.split", None, {"target_pane_id": "p", "direction": "right", "ratio": 0.3, "focus": False, "right_click": "pane"}),
    ("pane move p --tab t --split down --ratio 0.4", "pane.move", None, {"pane_id": "p", "focus": True, "destination": {"type": "tab", "tab_id": "t", "split": "down", "ratio": 0.4}}),
    ("pane move p --new-workspace --tab-label x --no-focus", "pane.move", None, {"pane_id": "p", "focus": False, "destination": {"type": "new_workspace", "tab_label": "x"}}),
    ("pane rename p --clear", "pane.rename", None, {"pane_id": "p", "label": None}),
    ("pane rename p --clear it", "pane.rename", None, {"pane_id": "p", "label": "--clear it"}),
    ("pane input --pane=p --right-click pane", "pane.input.set", "cli:pane:input:set", {"pane_id": "p", "right_click": "pane"}),
    ("pane wait-output --regex --x p --timeout 5 --raw", "pane.wait_for_output", None, {"pane_id": "p", "source": "recent", "timeout_ms": 5, "match": {"type": "regex", "value": "--x"}}),
    ("pane send-text p --help", "pane.send_text", SILENT, {"pane_id": "p", "text": "--help"}),
    ("pane send-text p --", "pane.send_text", SILENT, {"pane_id": "p", "text": "--"}),
    ("pane send-keys p - C-c --", "pane.send_keys", SILENT, {"pane_id": "p", "keys": ["-", "C-c", "--"]}),
    ("pane run p git log -- file", "pane.send_input", SILENT, {"pane_id": "p", "text": "git log -- file", "keys": ["Enter"]}),
    ("pane run p -- tool --session x --remote y", "pane.send_input", SILENT, {"pane_id": "p", "text": "tool --session x --remote y", "keys": ["Enter"]}),
    ("pane report-metadata p --source s --state-label idle=zz --clear-title", "pane.report_metadata", SILENT, {"pane_id": "p", "source": "s", "state_labels": {"idle": "zz"}, "clear_title": True}),
    ("notification show --odd --position top-left", "notification.show", None, {"title": "--odd", "position": "top-left", "sound": "none"}),
    ("terminal title set 日本", "client.window_title.set", "cli:terminal:title:set", {"title": "日本"}),
    ("agent list", "agent.list", None, {}),
    ("server reload-config", "server.reload_config", None, {}),
    ("api snapshot", "session.snapshot", None, {}),
]  # fmt: skip

USAGE_ERRORS = [
    ("wait", "unknown command: wait"),
    ("--no-session", "unknown option: --no-session"),
    ("pane", "herdr pane commands:"),
    ("pane explode", "herdr pane commands:"),
    ("server explode", "herdr server commands:"),
    ("panes list", "did you mean pane?"),
    ("attach", "did you mean agent attach or session attach or terminal attach?"),
    ("pane lst", "did you mean list?"),
    ("pane split --directon=down", "did you mean --direction?"),
    ("pane split -d down", "unknown option: -d"),
    ("agent rename a b --clear", "mutually exclusive"),
    ("--handoff", "requires --remote"),
    ("pane list --work w1", "unknown option: --work"),
    ("pane list --workspace", "missing value for --workspace"),
    ("pane get", "usage: herdr pane get"),
    ("pane get a b", "unexpected argument: b"),
    ("pane get a --help", "unknown option: --help"),
    ("pane read a --json", "unknown option: --json"),
    ("pane read a --lines -1", "invalid value for --lines: -1"),
    ("pane read a --lines ٣", "invalid value for --lines"),
    ("pane read a --source all", "expected visible, recent, recent-unwrapped, detection"),
    ("pane split a", "missing required --direction"),
    ("pane split a --direction up", "invalid value for --direction"),
    ("pane split a --direction down --ratio nan", "a finite number"),
    ("pane split a --direction down --env A", "must use KEY=VALUE"),
    ("pane split a --direction down --focus=no", "--focus takes no value"),
    ("pane split --current --direction down", "HERDR_PANE_ID"),
    ("pane neighbor --current --direction down", "HERDR_PANE_ID"),
    ("pane zoom --on --off", "mutually exclusive"),
    ("pane swap --direction up --source-pane a", "either --direction"),
    ("pane move a", "missing required --tab or --new-tab"),
    ("pane move a --tab t", "missing required --split"),
    ("pane move a --new-tab --ratio 1", "--ratio does not go with --new-tab"),
    ("pane move a --tab t --split down --label x", "--label does not go with --tab"),
    ("pane rename a", "--clear"),
    ("pane input --right-click pane", "missing required --pane"),
    ("pane exec a --", "missing required WORD"),
    ("pane wait-output a", "missing required --match or --regex"),
    ("pane report-metadata a --source ' ' --title t", "missing required --source"),
    ("pane report-metadata a --source s", "missing metadata field"),
    ("pane report-metadata a --source s --title t --clear-title", "set and clear"),
    ("pane report-metadata a --source s --state-label busy=x", "unknown state label: busy"),
    ("workspace report-metadata w1 --source s", "missing required --token"),
    ("terminal session observe a --cols 0", "--cols and --rows"),
    ("api schema --json --output x", "mutually exclusive"),
    ("completion tcsh", "expected bash, elvish, fish, powershell, zsh"),
    ("--session ../x pane list", "invalid session name"),
    ("pane list --session", "missing value for --session"),
    ("--remote host pane list", "--remote can only be used"),
    ("--remote=-oProxyCommand=x", "not an SSH target"),
    ("--remote-keybindings server", "requires --remote"),
    ("--remote host --remote-keybindings both", "'local' or 'server'"),
    ("--machine m", "needs a command"),
    ("--machine m --session s pane list", "cannot be combined"),
    ("--machine m terminal attach t", "does not go with"),
    ("events --all-machines --after 3", "its own seq"),
]


@pytest.mark.parametrize(("line", "method", "request_id", "params"), REQUESTS)
def test_a_command_pings_then_sends_its_request(
    herdr, stand_in, monkeypatch, line, method, request_id, params
):
    monkeypatch.setenv("HERDR_PANE_ID", "w9:p9")
    words = shlex.split(line)
    request_id = request_id or f"cli:{words[0]}:{words[1]}"
    printed = f'{{"id":"{request_id}","result":{{"type":"ok"}}}}\n'
    assert herdr(*words) == (0, "" if request_id == SILENT else printed, "")
    assert stand_in.received == [
        {"id": "api-client:status", "method": "ping", "params": {}},
        {"id": request_id, "method": method, "params": params},
    ]


@pytest.mark.parametrize(("line", "complaint"), USAGE_ERRORS)
def test_bad_usage_exits_2_before_connecting(herdr, stand_in, monkeypatch, line, complaint):
    monkeypatch.setenv("HERDR_PANE_ID", " ")
    status, out, err = herdr(*shlex.split(line))
    assert (status, out, stand_in.received) == (2, "", [])
    assert complaint in err


def test_a_directory_means_the_callers(herdr, stand_in, home, monkeypatch):
    monkeypatch.chdir(home)
    herdr("workspace", "create", "--cwd", ".")
    herdr("tab", "create", "--cwd", "~/src")
    assert [r["params"]["cwd"] for r in stand_in.requests] == [str(home), f"{home}/src"]


def test_a_read_prints_the_text_alone(herdr, stand_in):
    stand_in.script = [READ]
    outcome = herdr("pane", "read", "--raw", "--source=recent-unwrapped", "p", "--since", "7")
    assert outcome == (0, "é\n\nno newline", "")
    wanted = {"pane_id": "p", "source": "recent_unwrapped", "format": "ansi", "since": 7}
    assert stand_in.requests[0]["params"] == wanted


def test_a_reply_is_relayed_sorted_compact_and_unescaped(herdr, stand_in):
    stand_in.script = [{"result": {"z": [{"b": 0.5, "a": "é\n"}], "type": "x"}}]
    wanted = '{"id":"cli:pane:list","result":{"type":"x","z":[{"a":"é\\n","b":0.5}]}}\n'
    assert herdr("pane", "list").out == wanted


def test_an_error_is_the_envelope_alone_on_stderr(herdr, stand_in):
    stand_in.script = [{"error": {"message": "m", "code": "timeout", "more": 1}}]
    wanted = '{"error":{"code":"timeout","message":"m","more":1},"id":"cli:request"}\n'
    assert herdr("pane", "run", "p", "x") == (1, "", wanted)


def error_of(outcome):
    assert outcome[:2] == (1, "")
    envelope = json.loads(outcome.err)
    return envelope["id"], envelope["error"]["code"]


def test_another_protocol_stops_the_request_but_not_status(herdr, stand_in):
    stand_in.pong = ORIGINAL | {"protocol": 20}
    assert error_of(herdr("tab", "list")) == ("cli:tab:list", "protocol_mismatch")
    assert stand_in.requests == []
    server = json.loads(herdr("status", "server", "--json").out)
    assert (server["compatible"], server["server_binary_stale"]) == (False, True)
    assert "private_protocol_compatible: no\n" in herdr("status").out


@pytest.mark.parametrize(
    "reply", [b"<html>\n", b"[]\n", b'{"a":\n', b"\xff\n", b'{"error":1}\n', b"{}\n"]
)
def test_a_reply_that_is_not_an_envelope_is_an_error(herdr, stand_in, reply):
    stand_in.script = [reply]
    assert error_of(herdr("pane", "read", "p")) == ("cli:pane:read", "invalid_response")


def test_with_no_server_the_error_says_how_to_start_one(herdr, home):
    outcome = herdr("tab", "list", "--session", "work")
    assert error_of(outcome) == ("cli:tab:list", "server_not_running")
    assert f"{home}/.config/herdr/sessions/work/herdr.sock" in outcome.err
    assert "herdr session attach work" in outcome.err
    assert not (home / ".config").exists()
    assert herdr("server", "stop")[:2] == (1, "")
    status = json.loads(herdr("status", "--json").out)
    assert (status["server"]["status"], status["server"]["compatible"]) == ("not_running", None)


def test_a_change_is_sent_again_under_the_same_key(herdr, stand_in):
    stand_in.pong, stand_in.script = OURS, [HANG_UP, b'{"id":"cut sho']
    assert herdr("tab", "create").status == 0
    first, *others = stand_in.requests
    assert first["idempotency_key"]
    assert others == [first, first]


@pytest.mark.parametrize(("pong", "line"), [(OURS, "pane run p rm"), (ORIGINAL, "tab create")])
def test_what_could_happen_twice_is_never_sent_again(herdr, stand_in, pong, line):
    stand_in.pong, stand_in.script = pong, [HANG_UP]
    assert error_of(herdr(*line.split()))[1] == "outcome_unknown"
    assert len(stand_in.requests) == 1


def test_a_request_that_ends_every_server_is_given_up(herdr, stand_in):
    stand_in.script = [HANG_UP] * 9
    assert error_of(herdr("pane", "list"))[1] == "server_unavailable"
    assert len(stand_in.requests) == 5


def test_a_wait_that_is_sent_again_keeps_its_deadline(herdr, stand_in, monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 4.0 * len(stand_in.requests))
    stand_in.script = [HANG_UP] * 3
    herdr("pane", "wait-output", "p", "--match", "x", "--timeout", "10000")
    assert [r["params"]["timeout_ms"] for r in stand_in.requests] == [10000, 6000, 2000, 0]


def test_the_ui_refuses_to_nest_or_to_use_the_original_server(herdr, stand_in, monkeypatch):
    status, _, err = herdr()
    assert status == 1
    assert "original Herdr 0.9.3" in err
    assert "--session" in err
    monkeypatch.setenv("HERDR_ENV", "1")
    assert "nested herdr is disabled" in herdr().err
    assert herdr("pane", "list").status == 0


def test_a_long_wait_has_the_server_checked_ever_more_rarely(herdr, stand_in, monkeypatch):
    checks, silences = [], itertools.count(1)
    receive = Connection.receive

    def slowly(connection, on_silence):
        lines = receive(connection)
        while stand_in.requests and (silence := next(silences)) <= 20:
            monkeypatch.setattr(
                "herdr.cli.call.check_server", lambda _, n=silence: checks.append(n)
            )
            on_silence()
        return lines

    monkeypatch.setattr(Connection, "receive", slowly)
    assert herdr("pane", "wait-output", "p", "--match", "x").status == 0
    assert checks == [1, 2, 4, 8, 16]
