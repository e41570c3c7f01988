"""Worktrees, on real git."""

import contextlib
import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.integration.agent_harness import AgentSession
from tests.integration.harness import wait_until


def git(directory, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    command = ["git", *identity, "-C", directory, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def make_repository(path):
    path.mkdir(parents=True)
    git(path, "init", "--quiet", "--initial-branch=main")
    (path / "README").write_text("hello\n")
    git(path, "add", ".")
    git(path, "commit", "--quiet", "-m", "first")
    return path.resolve()


@pytest.fixture
def repo(tmp_path):
    """Named after the test, as the tests share one directory of checkouts."""
    return make_repository(tmp_path / tmp_path.name)


def create(session, repo, branch, **params):
    result = session.call("worktree.create", cwd=str(repo), branch=branch, **params)
    return result["workspace"]["workspace_id"], Path(result["worktree"]["path"])


def branches(repo):
    return set(git(repo, "branch", "--format=%(refname:short)").splitlines())


def group(session, repo):
    members = [w for w in session.snapshot()["workspaces"] if "worktree" in w]
    return {
        w["workspace_id"]: w["worktree"] for w in members if w["worktree"]["repo_root"] == str(repo)
    }


def test_create_opens_the_parent_first_and_tells_subscribers(shared_session, repo):
    session = shared_session
    git(repo, "branch", "existing")
    git(repo, "commit", "--quiet", "--allow-empty", "-m", "second")
    with session.subscribe(
        "workspace.created", "workspace.closed", "worktree.created", "worktree.removed"
    ) as events:
        made = session.cli_result("worktree", "create", "Feature/Log_in", "--repo", ".", cwd=repo)
        workspace, path = made["workspace"]["workspace_id"], Path(made["worktree"]["path"])
        assert path == session.home.resolve() / ".herdr/worktrees" / repo.name / "feature-log-in"
        assert made["root_pane"]["cwd"] == str(path)
        assert git(path, "branch", "--show-current") == "Feature/Log_in"
        parent, child = group(session, repo).values()
        assert parent == {**child, "checkout_path": str(repo), "is_linked_worktree": False}
        assert child["repo_key"] == str(repo / ".git")

        assert session.call("worktree.remove", workspace_id=workspace)["path"] == str(path)
        heard = events.read_until(lambda line: line["event"] == "worktree_removed")
    assert [line["event"] for line in heard] == [
        *["workspace_created", "workspace_created", "worktree_created"],
        *["workspace_closed", "worktree_removed"],
    ]
    assert heard[2]["data"]["worktree"] == made["worktree"]
    assert not path.exists()
    assert session.refusal("session.reopen", id=workspace) == "closed_not_found"

    first = git(repo, "rev-parse", "HEAD~")
    assert git(create(session, repo, "existing")[1], "rev-parse", "HEAD") == first
    assert git(create(session, repo, "based", base="HEAD~")[1], "rev-parse", "HEAD") == first
    unnamed = session.call("worktree.create", cwd=str(repo))["worktree"]["branch"]
    assert unnamed.startswith("worktree/")
    assert branches(repo) == {"main", "Feature/Log_in", "existing", "based", unnamed}


def test_open_reuses_workspaces_and_list_shows_them(shared_session, repo, tmp_path):
    session = shared_session
    elsewhere = tmp_path.resolve() / "made by hand"
    git(repo, "worktree", "add", "--quiet", "-b", "manual", elsewhere)
    git(repo, "worktree", "add", "--quiet", "--detach", tmp_path / "z detached")
    (repo / "src").mkdir()
    parent = session.call("workspace.create", cwd=str(repo / "src"))["workspace"]["workspace_id"]

    opened = session.cli_result("worktree", "open", "made by hand", cwd=tmp_path)
    workspace = opened["workspace"]["workspace_id"]
    assert not opened["already_open"]
    assert list(group(session, repo)) == [parent, workspace]
    again = session.call(
        "worktree.open", workspace_id=parent, branch="manual", label="mine", focus=True
    )
    assert again["already_open"]
    assert [again["workspace"][k] for k in ("workspace_id", "label", "focused")] == [
        workspace,
        "mine",
        True,
    ]

    listed = session.cli_result("worktree", "list", "--json")
    assert listed["source"]["source_checkout_path"] == str(elsewhere)
    assert [
        (w.get("branch"), w["is_linked_worktree"], w["is_detached"], w.get("open_workspace_id"))
        for w in listed["worktrees"]
    ] == [
        ("main", False, False, parent),
        ("manual", True, False, workspace),
        (None, True, True, None),
    ]

    assert session.refusal("worktree.create") == "linked_worktree_source"
    assert session.refusal("worktree.remove", workspace_id=parent) == "not_linked_worktree"
    assert (
        session.refusal("workspace.close", workspace_id=parent) == "workspace_group_close_required"
    )
    session.call("workspace.close", workspace_id=parent, close_group=True)
    assert elsewhere.exists()
    assert session.call("worktree.remove", name="manual", cwd=str(repo))["workspace_id"] == ""
    assert not elsewhere.exists()


def test_bad_requests_are_refused_and_leave_nothing(shared_session, repo, tmp_path):
    cwd, failed = str(repo), "worktree_create_failed"
    for method, params, code in [
        *[
            ("create", {"cwd": cwd, "branch": name}, failed)
            for name in ("--force", "-D", "a..b", "", "HEAD", "a\0b", "main")
        ],
        ("create", {"cwd": cwd, "branch": "new", "base": "--force"}, failed),
        ("create", {"cwd": cwd, "branch": "new", "base": "nowhere"}, failed),
        ("create", {"cwd": cwd, "branch": "new", "path": cwd}, failed),
        ("create", {"cwd": cwd, "path": "relative"}, "invalid_request"),
        ("create", {"cwd": str(tmp_path)}, "not_git_worktree"),
        ("list", {"cwd": str(tmp_path / "gone")}, "not_git_worktree"),
        ("list", {"cwd": cwd, "workspace_id": "w1"}, "invalid_request"),
        ("list", {"workspace_id": "wZZ"}, "workspace_not_found"),
        ("open", {"cwd": cwd}, "invalid_request"),
        ("open", {"cwd": cwd, "branch": "new"}, "worktree_not_found"),
        ("open", {"path": str(tmp_path / "gone")}, "worktree_not_found"),
        ("remove", {}, "invalid_request"),
        ("remove", {"name": "nothing"}, "worktree_not_found"),
        ("remove", {"name": cwd}, "not_linked_worktree"),
    ]:
        assert shared_session.refusal(f"worktree.{method}", **params) == code, params
    assert branches(repo) == {"main"}
    assert list((shared_session.home / ".herdr/worktrees" / repo.name).iterdir()) == []
    assert group(shared_session, repo) == {}


def test_a_checkout_with_no_workspace_can_still_be_removed_by_name(shared_session, repo):
    hook = repo / ".git/hooks/post-checkout"
    hook.write_text("#!/bin/sh\necho no lfs >&2; exit 2\n")
    hook.chmod(0o755)
    path = shared_session.home.resolve() / ".herdr/worktrees" / repo.name / "hooked"
    for name, cwd in ("hooked", repo), ("hooked/", path.parent):
        refused = shared_session.cli("worktree", "create", "hooked", "--repo", repo, status=1)
        assert f"no lfs; {path} is kept" in refused.stderr
        assert shared_session.cli_result("worktree", "remove", name, cwd=cwd)["path"] == str(path)
    shared_session.cli("worktree", "create", "one", "--branch", "two", "--repo", repo, status=2)


def test_work_is_never_removed_without_force(shared_session, repo):
    session = shared_session
    git(repo, "config", "status.showUntrackedFiles", "no")
    (repo / ".git/info").mkdir(exist_ok=True)
    (repo / ".git/info/exclude").write_text("ignored\n")

    def detached_commit(path):
        git(path, "checkout", "--quiet", "--detach")
        git(path, "commit", "--quiet", "--allow-empty", "-m", "on no branch")

    for name, work in {
        "modified": lambda path: (path / "README").write_text("changed"),
        "untracked": lambda path: (path / "notes").write_text("new"),
        "detached": detached_commit,
        "outer": lambda path: git(repo, "worktree", "add", "--quiet", path / "ignored/inner"),
    }.items():
        workspace, path = create(session, repo, name)
        work(path)
        refusal = session.refusal("worktree.remove", workspace_id=workspace)
        assert refusal == "dirty_worktree_requires_force"
        assert path.exists() and workspace in group(session, repo)
        assert session.call("worktree.remove", workspace_id=workspace, force=True)["forced"]
        assert not path.exists() and name in branches(repo)

    for name in ("deleted", "pruned"):
        workspace, path = create(session, repo, name)
        shutil.rmtree(path)
        if name == "pruned":
            git(repo, "worktree", "prune")
        session.call("worktree.remove", workspace_id=workspace)
    assert len(group(session, repo)) == len(git(repo, "worktree", "list").splitlines()) == 1


def test_names_that_collide_get_paths_of_their_own(shared_session, repo, tmp_path):
    namesake = make_repository(tmp_path / "other" / repo.name)
    requests = [(repo, "fix/it"), (repo, "fix-it"), (repo, "fix_it"), (namesake, "fix/it")]
    with ThreadPoolExecutor(4) as pool:
        made = list(pool.map(lambda request: create(shared_session, *request), requests))
    assert {path.name for _, path in made} == {"fix-it", "fix-it-2", "fix-it-3", "fix-it-4"}
    assert len(group(shared_session, repo)) == 4, "the parent opens once"
    refused = shared_session.cli("worktree", "remove", "fix/it", status=1)
    assert json.loads(refused.stderr)["error"]["code"] == "ambiguous_worktree_branch"
    assert all(path.exists() for _, path in made)


def test_a_bare_repository_is_a_parent_too(shared_session, repo, tmp_path):
    git(tmp_path, "clone", "--quiet", "--bare", repo, "project.git")
    _, path = create(shared_session, tmp_path / "project.git", "main")
    assert path.parts[-2:] == ("project", "main")
    listed = shared_session.call("worktree.list", cwd=str(path))["worktrees"]
    assert [(w["is_bare"], w["is_detached"]) for w in listed] == [(True, False), (False, False)]


def test_slow_git_holds_up_nothing_and_a_repeat_runs_it_once(shared_session, repo, tmp_path):
    session, gate, started = shared_session, tmp_path / "gate", tmp_path / "started"
    os.mkfifo(gate)
    hook = repo / ".git/hooks/post-checkout"
    # What it leaves running holds git's standard error open.
    hook.write_text(f"#!/bin/sh\necho run >> '{started}'\nread _ < '{gate}'\ncat '{gate}.2' &\n")
    os.mkfifo(f"{gate}.2")
    hook.chmod(0o755)
    with ThreadPoolExecutor(2) as pool:
        twins = [pool.submit(create, session, repo, "slow", idempotency_key="once") for _ in "ab"]
        wait_until(started.exists)
        pane = session.new_pane()
        session.run(pane, "echo $((6 * 7))")
        session.wait_for(pane, "^42")
        assert not any(twin.done() for twin in twins)
        gate.write_text("go\n")
        assert twins[0].result() == twins[1].result()
    Path(f"{gate}.2").write_text("")
    assert started.read_text() == "run\n"


def test_a_command_whose_server_is_killed_under_git_still_finishes(shared_session, repo, tmp_path):
    session, gate, started = shared_session, tmp_path / "gate", tmp_path / "started"
    os.mkfifo(gate)
    pause = f"if rm '{tmp_path}/armed' 2>/dev/null; then touch '{started}'; read _ < '{gate}'; fi"

    def despite_a_kill(*words):
        (tmp_path / "armed").touch()
        with ThreadPoolExecutor(1) as pool:
            command = pool.submit(session.cli_result, "worktree", *words, "--repo", repo)
            wait_until(started.exists)
            started.unlink()
            session.kill_server()
            assert not command.done()
            gate.write_text("go\n")
            return command.result()

    # Filters hold git in the middle of writing the files, and of its last look at them.
    (repo / ".git/info").mkdir(exist_ok=True)
    (repo / ".git/info/attributes").write_text("README filter=slow\n")
    git(repo, "config", "filter.slow.smudge", f"{pause}; cat")
    made = despite_a_kill("create")
    path = Path(made["worktree"]["path"])
    assert (path / "README").read_text() == "hello\n"
    assert branches(repo) == {"main", made["worktree"]["branch"]}
    assert len(group(session, repo)) == 2

    # Our own look passes; only the one inside `git worktree remove` has GIT_WORK_TREE set.
    git(repo, "config", "filter.slow.clean", f'test -z "$GIT_WORK_TREE" || {pause}; cat')
    os.utime(path / "README", (0, 0))
    removed = despite_a_kill("remove", path.name)
    assert removed["workspace_id"] == made["workspace"]["workspace_id"]
    assert not path.exists() and len(group(session, repo)) == 1
    assert list((session.directory / "worktree-attempts").iterdir()) == []


def test_another_user_s_repository_is_used_only_on_request(stopped_session, repo):
    stopped_session.env["GIT_TEST_ASSUME_DIFFERENT_OWNER"] = "1"
    stopped_session.env["GIT_CONFIG_NOSYSTEM"] = "1"
    session = stopped_session.start()
    refused = session.cli("worktree", "list", "--cwd", repo, status=1)
    assert "--trust-repository" in json.loads(refused.stderr)["error"]["message"]
    workspace, path = create(session, repo, "trusted", trust_repository=True)
    session.call("worktree.remove", workspace_id=workspace, trust_repository=True)
    assert not path.exists()


def test_three_agents_work_side_by_side_and_come_back_as_a_group(home, repo):
    with contextlib.closing(AgentSession(home)) as session:
        session.start()
        made = [create(session, repo, f"feature/{name}") for name in ("one", "two", "three")]
        panes = [f"{workspace}:p1" for workspace, _ in made]
        for pane in panes:
            work = "export FAKE_AGENT=hook; echo $HERDR_PANE_ID > work; git add work"
            assert session.call("pane.exec", pane_id=pane, command=work)["exit_code"] == 0
            session.start_agent(pane=pane)
            wait_until(lambda pane=pane: session.agent(pane).get("agent_session"))
            session.prompt(pane, "hold")
        for pane in panes:
            session.agent_becomes(pane, agent_status="working")
        assert [(path / "work").read_text().strip() for _, path in made] == panes
        members = group(session, repo)

        session.kill_all()
        session.start()
        assert group(session, repo) == members and len(members) == 4
        for pane, (_, path) in zip(panes, made, strict=True):
            assert session.agent_becomes(pane, agent="claude")["cwd"] == str(path)
            [resumed] = wait_until(lambda pane=pane: session.logged(pane, "start")[1:])
            assert "--resume" in resumed["args"]

        for _, path in made[:2]:
            git(path, "commit", "--quiet", "-m", "work")
        session.cli("worktree", "remove", "feature-one")
        session.cli("worktree", "remove", "--workspace", made[1][0])
        session.cli("worktree", "remove", "feature-three", status=1)
        session.cli("worktree", "remove", "feature-three", "--force")
        assert not any(path.exists() for _, path in made)
        assert list(group(session, repo)) == ["w1"]
    assert branches(repo) == {"main", "feature/one", "feature/two", "feature/three"}


def test_a_worktree_that_was_reopened_and_then_removed_cannot_be_reopened(session, repo):
    workspace = session.call("worktree.create", cwd=str(repo))["workspace"]["workspace_id"]
    session.call("workspace.close", workspace_id=workspace)
    [pane] = session.call("session.reopen")["new_ids"].values()
    session.call("worktree.remove", workspace_id=pane.split(":")[0])
    assert session.call("session.closed")["closed"] == []
    assert session.refusal("session.reopen") == "nothing_to_reopen"


def test_a_checkout_that_is_out_of_reach_is_not_taken_for_gone(shared_session, repo, tmp_path):
    parent, aside = tmp_path / "parent", tmp_path / "aside"
    parent.mkdir()
    workspace, path = create(shared_session, repo, "far", path=str(parent / "far"))
    parent.rename(aside)
    parent.symlink_to(parent)  # Unlike a mode of 000, a loop also stops root.
    refusal = shared_session.refusal("worktree.remove", workspace_id=workspace)
    assert refusal == "worktree_remove_failed"
    parent.unlink()
    aside.rename(parent)
    assert git(path, "branch", "--show-current").strip() == "far"
