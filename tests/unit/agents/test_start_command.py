"""`agent start` against a server that is scripted to answer as the original Herdr may."""

import json

import pytest

START = ("agent", "start", "a", "--kind", "claude-code", "--pane", "w1:p1")
PANE = {"result": {"pane": {"terminal_id": "t"}}}
MISSING = {"error": {"code": "agent_not_found", "message": ""}}


def agent(status, **fields):
    record = {"pane_id": "w1:p1", "terminal_id": "t", "name": "a", "agent_status": status}
    return {"result": {"agent": record | fields, "argv": ["claude"]}}


def test_it_retries_while_the_shell_starts_and_polls_until_the_agent_is_ready(stand_in, herdr):
    stand_in.script = [
        PANE,
        {"error": {"code": "agent_pane_busy", "message": ""}},
        PANE,
        {"result": {"process_info": {"shell_pid": 7, "foreground_process_group_id": 7}}},
        agent("unknown", launch_pending=True),
        MISSING,
        MISSING,
        agent("idle", agent="claude", launch_pending=True),
        agent("done", agent="claude", interactive_ready=True),
    ]
    assert json.loads(herdr(*START).out)["result"]["agent"]["agent_status"] == "done"
    ids = [request["id"].removeprefix("cli:agent:start") for request in stand_in.requests]
    assert ids == [":pane", "", ":pane", ":process_info", "", "", "", "", ""]


@pytest.mark.parametrize(
    ("seen", "code"),
    [
        (agent("blocked", terminal_id="other", agent="pi"), "agent_name_not_found"),
        (agent("blocked", agent="pi", name=None), "agent_kind_mismatch"),
        (agent("blocked", agent="claude", name=None), "agent_name_not_found"),
        (agent("blocked", agent="claude"), "agent_not_ready"),
        (agent("idle", agent="claude"), "agent_start_failed"),
        (b"not json\n", "agent_start_transport_failed"),
    ],
)
def test_the_first_thing_that_is_wrong_names_the_failure(stand_in, herdr, seen, code):
    stand_in.script = [PANE, agent("unknown", launch_pending=True), seen]
    assert json.loads(herdr(*START).err)["error"]["code"] == code


def test_at_the_deadline_one_last_look_frees_the_name(stand_in, herdr):
    stand_in.script = [PANE, agent("unknown", launch_pending=True), MISSING]
    assert json.loads(herdr(*START, "--timeout", "0").err)["error"]["code"] == "timeout"
    assert stand_in.requests[-1]["id"] == "cli:agent:start:timeout"
