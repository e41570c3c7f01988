"""`herdr plugin install` and `update`, from real git repositories."""

import contextlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.integration.glass import ENTER, QUIET, Glass
from tests.integration.harness import wait_until
from tests.programs import need

EXAMPLE = Path(__file__).parents[2] / "examples/plugin"
PLUGIN = "example.activity"


@pytest.fixture
def repository(tmp_path):
    root = tmp_path / "tools.git"
    shutil.copytree(EXAMPLE, root / "activity")
    subprocess.run(["git", "init", "-q", root], check=True)
    commit(root)
    return root


def commit(root, addition=""):
    with open(root / "activity/herdr-plugin.toml", "a") as manifest:
        manifest.write(addition)
    git = ["git", "-C", root, "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "add", "."], check=True)
    subprocess.run([*git, "commit", "-qm", "Change"], check=True)


def build(script):
    return f"[[build]]\ncommand = {json.dumps(['sh', '-c', script])}\n"


def registered(session):
    path = session.directory / "plugins.json"
    return json.loads(path.read_text()) if path.exists() else []


def answering(session, answer, *arguments, **options):
    keyboard, terminal = os.openpty()
    try:
        os.write(keyboard, answer)
        return session.cli(*arguments, stdin=terminal, **options)
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_the_example_installs_and_its_hook_action_and_popup_work(stopped_session, repository):
    key = f'[[keys.command]]\nkey = "prefix+a"\ntype = "plugin_action"\ncommand = "{PLUGIN}.show"'
    session = stopped_session.configure(QUIET + key).start()
    commit(repository, '[[startup]]\ncommand = ["echo", "\\u001b[2Khidden"]\n')
    command = ("plugin", "install", repository / "activity")
    assert "--yes" in session.cli(*command, stdin=subprocess.DEVNULL, status=2).stderr
    preview = answering(session, b"n\n", *command, status=1).stderr
    assert "on pane.agent_status_changed: python3 activity.py record" in preview
    assert r"\x1b[2Khidden" in preview and registered(session) == []
    assert f"Installed {PLUGIN} from" in answering(session, b"y\n", *command).stdout

    pane = session.new_pane(label="kitchen")
    session.call("pane.report_agent", pane_id=pane, source="test", agent="chef", state="blocked")
    wait_until((session.home / f".local/state/herdr/plugins/{PLUGIN}/activity.json").exists)
    with contextlib.closing(Glass(need("tmux"), session)) as glass:
        glass.sees("kitchen").prefix("a").sees("Agent activity", "blocked  chef in kitchen")
        glass.type(ENTER).lacks("Agent activity")
    assert session.refusal("popup.close") == "popup_not_open"


def test_update_builds_a_moved_ref_and_a_bad_build_changes_nothing(stopped_session, repository):
    session = stopped_session
    # Git itself maps the GitHub address onto the local repository.
    (session.home / ".gitconfig").write_text(
        f'[url "file://{repository.parent}/"]\ninsteadOf = https://github.com/someone/\n'
    )
    session.cli("plugin", "install", "someone/tools/activity", "-y")
    assert "up to date" in session.cli("plugin", "update", "--yes").stdout
    session.cli("plugin", "disable", PLUGIN)
    commit(repository, build('echo "${HERDR_PANE_ID-no pane}" > built'))
    session.cli("plugin", "update", PLUGIN, "--yes", env={"HERDR_PANE_ID": "w1:p1"})
    [plugin] = registered(session)
    built = Path(plugin["plugin_root"], "built")
    assert (built.read_text(), plugin["enabled"]) == ("no pane\n", False)
    assert "disabled [github:someone/tools/activity@" in session.cli("plugin", "list").stdout

    commit(repository, build("echo >> herdr-plugin.toml"))
    assert "changed the manifest" in session.cli("plugin", "update", "-y", status=1).stderr
    missing = session.cli("plugin", "install", repository, "--ref", "--nothing", "-y", status=1)
    assert "git fetch failed" in missing.stderr
    assert registered(session) == [plugin] and built.exists()

    session.cli("plugin", "uninstall", "someone/tools/activity")
    assert list((session.directory / "plugins/github").iterdir()) == []
    assert (session.directory / "plugins/config" / PLUGIN).is_dir()


def test_a_failed_build_or_a_linked_id_installs_nothing(stopped_session, repository):
    session, source = stopped_session, repository / "activity"
    commit(repository, build("echo sorry; exit 4"))
    failed = session.cli("plugin", "install", source, "-y", status=1)
    assert "sorry\n" in failed.stderr and "exited with 4" in failed.stderr
    assert registered(session) == []
    session.cli("plugin", "link", "activity", cwd=repository)
    assert "unlink it first" in session.cli("plugin", "install", source, "-y", status=1).stderr
    session.cli("plugin", "uninstall", PLUGIN)
    assert (source / "activity.py").exists()
