"""A copy installed from a git URL updates itself, under a session that keeps running."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import Distribution
from pathlib import Path

import psutil
import pytest

from herdr.host.installation import (
    SENT_FILE,
    CannotUpdate,
    Origin,
    install_commands,
    newest_release,
    origin,
    sent_record,
)
from tests.integration.harness import wait_until
from tests.programs import need

CHECKOUT = Path(__file__).parents[2]


class Repository:
    def __init__(self, path):
        self.path = path
        self.url = path.as_uri()
        path.mkdir()
        self.git("init", "--initial-branch", "trunk")

    def git(self, *words):
        identity = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        argv = [need("git"), "-C", self.path, *identity, *words]
        return subprocess.run(argv, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, *tags):
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "Change")
        for tag in tags:
            self.git("tag", "--annotate", "--message", tag, tag)
        return self.git("rev-parse", "HEAD")


def test_update_hands_a_counting_pane_to_the_new_commit(stopped_session, tmp_path):
    session, repository = stopped_session, Repository(tmp_path / "repository")
    shutil.copytree(
        CHECKOUT / "herdr", repository.path / "herdr", ignore=lambda *_: ["__pycache__"]
    )
    for name in "pyproject.toml", "README.md":
        shutil.copy(CHECKOUT / name, repository.path)
    repository.commit("v0.9.0")

    # Offline: pip, the build backend and the dependencies are those that the tests run with.
    prefix = tmp_path / "venv"
    venv.create(prefix, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": prefix}))
    (packages / "libraries.pth").write_text(str(Path(psutil.__file__).parents[1]))
    env = session.env | {"PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0", "PIP_NO_COMPILE": "0"}

    def run(program, *words):
        argv = [prefix / "bin" / program, *words]
        done = subprocess.run(argv, env=env, cwd=session.home, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run(
        "python", "-m", "pip", "install", "--no-deps", "--ignore-installed", f"git+{repository.url}"
    )
    run("herdr", "server", "start")
    try:
        shell = session.shell_pid("w1:p1")
        session.run("w1:p1", "i=0; while :; do i=$((i+1)); echo n$i; sleep .1; done")
        version = repository.path / "herdr/__init__.py"
        version.write_text(version.read_text() + '__version__ += "+newer"\n')
        repository.commit()
        assert "Already up to date" in run("herdr", "update")
        repository.git("tag", "v0.9.1")

        def numbers():
            return [
                int(n) for n in re.findall(r"^n(\d+)$", session.read("w1:p1", lines=10**5), re.M)
            ]

        assert "to v0.9.1" in run("herdr", "update", "--handoff")
        assert session.call("ping")["version"].endswith("+newer")
        assert session.shell_pid("w1:p1") == shell
        so_far = len(numbers())
        counted = wait_until(lambda: len(more := numbers()) > so_far + 1 and more)
        assert counted == list(range(1, len(counted) + 1))
        assert "Already up to date" in run("herdr", "channel", "set", "preview")
        assert run("herdr", "channel", "show") == "preview\n"
        repository.path.rename(tmp_path / "moved")
        with pytest.raises(AssertionError, match="repository, which is gone"):
            run("herdr", "update")
    finally:
        session.cli("server", "stop")


def test_stable_is_the_newest_release_tag_and_preview_the_default_branch(tmp_path):
    repository = Repository(tmp_path / "repository")
    first = repository.commit()

    def newest(channel, installed):
        return newest_release(Origin(repository.url, "pip", installed), channel)

    assert newest("stable", "f" * 40) == ("trunk", first, False)
    release = repository.commit("v0.10.0")
    tip = repository.commit("v0.9.9", "v0.11.0rc1", "nightly")
    assert newest("stable", first) == ("v0.10.0", release, False)
    assert newest("stable", tip) == ("v0.10.0", release, True)
    assert newest("preview", release) == ("trunk", tip, False)
    with pytest.raises(CannotUpdate, match="repository"):
        newest_release(Origin((tmp_path / "gone").as_uri(), "pip", first), "stable")


def test_a_copy_that_was_sent_updates_from_the_senders_git_url(tmp_path):
    def origin_on_host(url):
        source = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc"}}
        for side in "sender", "host":
            (tmp_path / side).mkdir(exist_ok=True)
        (tmp_path / "sender/direct_url.json").write_text(json.dumps(source))
        record = sent_record(Distribution.at(tmp_path / "sender"), "digest")
        (tmp_path / "host" / SENT_FILE).write_bytes(record)
        return origin(Distribution.at(tmp_path / "host"))

    shared = origin_on_host("https://example.invalid/herdr")
    assert (shared.url, shared.commit) == ("https://example.invalid/herdr", "abc")
    with pytest.raises(CannotUpdate, match="--remote HOST --handoff"):
        origin_on_host(tmp_path.as_uri())


@pytest.mark.parametrize(
    ("marker", "installer", "start"),
    [
        ("pyvenv.cfg", "pip", [sys.executable, "-P", "-m", "pip", "install"]),
        ("pyvenv.cfg", "uv", ["uv", "pip", "install", "--python", sys.executable]),
        ("uv-receipt.toml", "uv", ["uv", "tool", "install"]),
        ("pipx_metadata.json", "pip", ["pipx", "runpip", "herdr", "install"]),
    ],
)
def test_the_tool_that_installed_it_gets_the_url_never_a_bare_name(
    tmp_path, marker, installer, start
):
    prefix = tmp_path / "herdr"
    prefix.mkdir()
    (prefix / marker).touch()
    commands = install_commands(Origin("file:///r", installer, "a"), "b", os.fspath(prefix))
    assert commands
    for argv in commands:
        assert argv[: len(start)] == start
        assert argv[-1] == "git+file:///r@b"
