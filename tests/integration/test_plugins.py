"""Plugins in a real session: actions, hooks, panes and link handlers."""

import json
import os
import subprocess

from tests.integration.harness import has_ended, wait_until


def table(name, script=None, **fields):
    if script is not None:
        fields["command"] = ["sh", "-c", script]
    return f"[[{name}]]\n" + "".join(f"{key} = {json.dumps(v)}\n" for key, v in fields.items())


def link(session, plugin_id, *tables):
    root = session.home / plugin_id
    root.mkdir(exist_ok=True)
    head = f'id = "{plugin_id}"\nname = "n"\nversion = "1"\nmin_herdr_version = "0.8.2"\n'
    (root / "herdr-plugin.toml").write_text(head + "".join(tables))
    session.call("plugin.link", path=str(root))
    return root


def logs(session, plugin_id):
    return session.call("plugin.log.list", plugin_id=plugin_id, limit=200)["logs"]


def outcome(session, plugin_id, count=1):
    """The log entry of the plugin's nth command, once that has ended."""

    def ended():
        entry = logs(session, plugin_id)[count - 1 : count]
        return entry and entry[0]["status"] != "running" and entry[0]

    return wait_until(ended, lambda: logs(session, plugin_id))


def lines(path):
    return path.read_text().splitlines() if path.exists() else []


def variables(entry):
    return dict(line.split("=", 1) for line in entry["stdout"].splitlines())


def test_actions_get_their_context_and_are_logged(shared_session):
    session = shared_session
    pane = session.new_pane(label="it's $(here)", focus=True)
    root = link(
        session,
        "act",
        table("actions", "env | grep -e ^HERDR -e ^PWD", id="env", title="t"),
        table("actions", "yes | head -c 99999; echo no >&2; exit 3", id="fail", title="t"),
        table("actions", id="gone", title="t", command=["bin/gone"]),
        table("actions", "sleep 600 & echo $!", id="daemon", title="t"),
        table("actions", "true", id="elsewhere", title="t", platforms=["windows"]),
    )
    reply = session.cli_result("plugin", "action", "invoke", "act.env")
    assert (reply["log"]["status"], reply["context"]["invocation_source"]) == ("running", "cli")
    env = variables(outcome(session, "act"))
    assert json.loads(env["HERDR_PLUGIN_CONTEXT_JSON"])["workspace_label"] == "it's $(here)"
    assert (env["HERDR_PANE_ID"], env["HERDR_PLUGIN_ACTION_ID"]) == (pane, "env")
    assert env["PWD"] == env["HERDR_PLUGIN_ROOT"] == str(root.resolve())
    assert os.path.isdir(env["HERDR_PLUGIN_STATE_DIR"])

    for action in ("fail", "gone", "daemon"):
        session.call("plugin.action.invoke", action_id=action, plugin_id="act")
    failed, gone, daemon = (outcome(session, "act", count) for count in (2, 3, 4))
    os.kill(int(daemon["stdout"]), 15)
    assert (failed["exit_code"], len(failed["stdout"]), failed["stderr"]) == (3, 65536, "no\n")
    assert gone["status"] == "failed" and "bin/gone" in gone["error"]
    assert daemon["status"] == "succeeded"
    assert len(session.cli_result("plugin", "logs", "--plugin", "act", "--limit", 2)["logs"]) == 2

    def refusal(action_id, **params):
        return session.refusal("plugin.action.invoke", action_id=action_id, **params)

    link(session, "twin", table("actions", "true", id="env", title="t"))
    assert session.refusal("plugin.link", path="") == "invalid_plugin_manifest_path"
    assert session.refusal("plugin.link", path="~nobody-here") == "plugin_manifest_not_found"
    assert refusal("env") == "ambiguous_plugin_action"
    assert refusal("elsewhere") == "platform_unsupported"
    assert refusal("nothing") == "plugin_action_not_found"
    assert refusal("env", plugin_id="nobody") == "plugin_not_found"
    session.call("agent.view.set", source="plugin:twin")
    session.call("plugin.disable", plugin_id="twin")
    assert not session.call("agent.view.clear", source="someone-else")["active"]
    assert refusal("twin.env") == "plugin_disabled"
    (root / "herdr-plugin.toml").write_text("broken")
    assert refusal("act.env") == "plugin_manifest_unavailable"
    [listed] = session.call("plugin.list", plugin_id="act")["plugins"]
    assert "manifest unavailable" in listed["warnings"][0]


def test_a_plugin_at_its_limit_does_not_hold_up_another(session):
    link(session, "hung", table("actions", "exec sleep 600", id="wait", title="t"))
    link(session, "fine", table("actions", "echo $$; exec sleep 600", id="go", title="t"))
    for _ in range(32):
        session.call("plugin.action.invoke", action_id="wait")
    refusal = session.refusal("plugin.action.invoke", action_id="wait")
    assert refusal == "plugin_command_limit_reached"
    session.call("plugin.action.invoke", action_id="go")
    pid = int(wait_until(lambda: logs(session, "fine")[0].get("stdout")))
    session.stop()
    wait_until(lambda: has_ended(pid), "for the session to end its plugins' commands")


def test_hooks_run_in_order_past_a_hung_plugin_and_a_restart_skips_none(session):
    workspace = session.call("workspace.create")["workspace"]["workspace_id"]
    session.call("workspace.rename", workspace_id=workspace, label="before the link")
    record = 'echo "$HERDR_PLUGIN_EVENT_JSON" >> seen'
    gate = "touch waiting; while [ ! -e open ]; do sleep 0.05; done; "
    slow = link(session, "slow", table("events", gate + record, on="workspace.renamed"))
    quick = link(
        session,
        "quick",
        table("events", record, on="workspace.renamed"),
        table("startup", '"$HERDR_BIN_PATH" workspace list >> startups'),
        table("startup", "echo $$ >> daemons; exec sleep 600"),
    )

    def seen(root):
        return [json.loads(line)["data"]["label"] for line in lines(root / "seen")]

    def rename(*labels):
        for label in labels:
            session.call("workspace.rename", workspace_id=workspace, label=label)

    labels = [f"name {number}" for number in range(10)]
    rename(*labels)
    assert outcome(session, "quick", 10)["event"] == "workspace.renamed"
    wait_until((slow / "waiting").exists)
    assert (seen(quick), seen(slow), lines(quick / "startups")) == (labels, [], [])

    session.call("plugin.disable", plugin_id="quick")
    rename("while disabled")
    session.call("plugin.enable", plugin_id="quick")
    session.kill_server()
    (slow / "open").touch()
    rename("after")
    wait_until(lambda: set(seen(slow)) == {*labels, "while disabled", "after"}, lambda: seen(slow))
    wait_until(lambda: "after" in seen(quick))
    assert seen(quick) == [*labels, "after"]
    [startup] = wait_until(lambda: lines(quick / "startups"))
    assert workspace in startup

    wait_until(lambda: lines(quick / "daemons"))
    wait_until(lambda: len(lines(session.directory / "plugin-startups")) == 2)
    session.kill_server()
    former, latest = wait_until(lambda: len(pids := lines(quick / "daemons")) == 2 and pids)
    wait_until(lambda: has_ended(int(former)))
    assert not has_ended(int(latest))


def test_a_hook_is_told_about_its_subject_even_after_it_has_closed(shared_session):
    session = shared_session
    session.new_pane(focus=True)
    pane = session.new_pane(label="subject")
    link(session, "closed", table("events", "env | grep ^HERDR", on="pane.closed"))
    session.call("pane.close", pane_id=pane)
    env = variables(outcome(session, "closed"))
    session.call("plugin.unlink", plugin_id="closed")
    assert (env["HERDR_PANE_ID"], env["HERDR_PLUGIN_EVENT"]) == (pane, "pane.closed")
    assert json.loads(env["HERDR_PLUGIN_CONTEXT_JSON"])["workspace_label"] == "subject"
    assert json.loads(env["HERDR_PLUGIN_EVENT_JSON"])["event"] == "pane_closed"


def test_a_hook_can_prepare_a_new_worktree(shared_session, tmp_path):
    session = shared_session
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    subprocess.run(["git", *identity, "commit", "-qm.", "--allow-empty"], cwd=tmp_path, check=True)
    link(session, "tree", table("events", "env | grep ^HERDR", on="worktree.created"))
    created = session.call("worktree.create", cwd=str(tmp_path), branch="topic")
    context = json.loads(variables(outcome(session, "tree"))["HERDR_PLUGIN_CONTEXT_JSON"])
    assert context["worktree"]["checkout_path"] == created["worktree"]["path"]


def test_panes_open_in_every_placement_and_an_overlay_gives_the_zoom_back(shared_session):
    session = shared_session
    script = 'echo "in $HERDR_PLUGIN_ENTRYPOINT_ID $HERDR_PANE_ID $X"; read line'
    link(session, "panes", table("panes", script, id="p", title="Title"))
    first = session.new_pane(focus=True)
    second = session.split(first)
    session.call("pane.zoom", pane_id=second, mode="on")
    entry = {"plugin_id": "panes", "entrypoint": "p"}

    def opened(**params):
        return session.call("plugin.pane.open", **entry, **params)["plugin_pane"]["pane"]

    def layout():
        found = session.call("pane.layout", pane_id=first)["layout"]
        return found["focused_pane_id"], found["zoomed"], len(found["panes"])

    overlay = opened(env={"X": "x"})
    assert (overlay["label"], layout()) == ("Title", (overlay["pane_id"], True, 3))
    session.wait_for(overlay["pane_id"], f"in p {overlay['pane_id']} x")
    session.run(overlay["pane_id"], "")
    wait_until(lambda: layout() == (second, True, 2), layout)

    split = opened(placement="split", target_pane_id=first, direction="down")["pane_id"]
    assert layout() == (second, False, 3)
    session.call("plugin.pane.focus", pane_id=split)
    assert layout() == (split, False, 3)
    assert session.call("plugin.pane.close", pane_id=split)["pane_id"] == split
    assert opened(placement="tab")["tab_id"] != overlay["tab_id"]
    command = "plugin pane open --plugin panes --entrypoint p --placement fullscreen"
    zoomed = session.cli_result(*command.split())["plugin_pane"]["pane"]
    assert layout() == (zoomed["pane_id"], True, 3)

    assert session.refusal("plugin.pane.close", pane_id=first) == "plugin_pane_not_found"
    assert session.refusal("plugin.pane.open", **entry, width=20) == "invalid_params"
    assert session.refusal("plugin.pane.open", **entry, cwd="gone") == "plugin_pane_open_failed"


def test_a_popup_outlives_the_server_and_nothing_temporary_outlives_the_session(stopped_session):
    session = stopped_session.configure("[server]\nheadless_cols = 100\nheadless_rows = 40\n")
    session.start()
    pane = session.new_pane(cwd=str(session.home))
    script = 'echo "$$ $(stty size) ${HERDR_PANE_ID-no pane}" >> popup; read line'
    popup = {"command": ["sh", "-c", script], "placement": "popup"}
    session.call("terminal.open", **popup, width="30%", height=12)
    pid, facts = wait_until(lambda: lines(session.home / "popup"))[0].split(" ", 1)
    assert facts == "10 28 no pane"
    assert [each["pane_id"] for each in session.snapshot()["panes"]] == [pane]
    session.kill_server()
    assert session.refusal("terminal.open", **popup) == "ui_busy"
    assert not has_ended(int(pid))
    session.call("popup.close")
    wait_until(lambda: has_ended(int(pid)))

    session.call("terminal.open", **popup)
    session.call("terminal.open", command=["cat"])
    session.kill_all()
    session.start()
    assert session.refusal("popup.close") == "popup_not_open"
    assert [each["pane_id"] for each in session.snapshot()["panes"]] == [pane]


def test_the_first_matching_link_handler_takes_a_click(shared_session):
    session = shared_session
    action = table("actions", "env | grep ^HERDR", id="open", title="t")
    handler = table("link_handlers", id="h", title="t", pattern=r"/issues/\d+$", action="open")
    link(session, "links-b", action, handler)
    link(session, "links-a", action, handler)
    pane = session.new_pane()
    session.run(pane, r"printf '\033[H\033[2Jhttp://x.test/%s/7\nhttp://x.test/\n' issues")
    session.wait_for(pane, "^http://x.test/$")

    def click(row):
        reply = session.call("pane.link.activate", pane_id=pane, viewport_row=row, col=3)
        return reply["handled"], reply.get("url")

    assert [click(1), click(5)] == [(False, "http://x.test/"), (False, None)]
    assert click(0) == (True, "http://x.test/issues/7")
    env = variables(outcome(session, "links-a"))
    assert (env["HERDR_PLUGIN_CLICKED_URL"], env["HERDR_PANE_ID"]) == (
        "http://x.test/issues/7",
        pane,
    )
    assert logs(session, "links-b") == []


def test_integrations_by_api_and_by_cli(shared_session):
    session = shared_session
    assert session.refusal("integration.install", target="qwen") == "integration_install_failed"
    (session.home / ".qwen").mkdir()
    assert session.call("integration.install", target="qwen")["details"]["messages"]
    listed = {each["target"]: each for each in session.call("integration.list")["integrations"]}
    assert len(listed) == 17 and listed["antigravity_cli"]["label"] == "antigravity-cli"
    assert (listed["qwen"]["state"], listed["qwen"]["available"]) == ("current", True)
    (session.home / ".qwen/hooks/herdr-agent-session.sh").write_text("# from long ago")
    assert "qwen: outdated (legacy < v1) (" in session.cli("integration", "status").stdout
    stale = session.cli("integration", "status", "--outdated-only")
    assert stale.stdout == "" and "herdr integration install qwen" in stale.stderr
    assert "qwen integration uninstalled" in session.cli("integration", "uninstall", "qwen").stdout
    assert "unknown integration" in session.cli("integration", "install", "vi", status=2).stderr
