"""Where this copy of herdr came from, and how to install it again from there.

A bare package name is never used: in a public index, "herdr" may be anybody's.
"""

import importlib.metadata
import json
import os
import re
import site
import subprocess
import sys
import tempfile
from importlib.metadata import Distribution
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

# In the metadata of a copy that `--remote` installed, whose wheel is not kept.
SENT_FILE = "sent.json"


class CannotUpdate(Exception):
    pass


class Origin(NamedTuple):
    """What the installer recorded. `commit` is set for a git URL."""

    url: str
    installer: str
    commit: str | None = None
    subdirectory: str | None = None
    editable: bool = False
    for_user: bool = False


class Release(NamedTuple):
    name: str
    commit: str
    is_behind: bool  # the installed commit already has everything in it


def this_copy() -> Distribution | None:
    """None for a checkout that was never installed."""
    return next(iter(importlib.metadata.distributions(name="herdr")), None)


def sent_digest(installed: Distribution) -> str | None:
    """What identifies the files of a copy that `--remote` installed."""
    digest: str | None = json.loads(installed.read_text(SENT_FILE) or "{}").get("digest")
    return digest


def sent_record(installed: Distribution, digest: str) -> bytes:
    """The SENT_FILE for a copy of `installed`. Only a git URL is of use on another machine."""
    source = _source_record(installed)
    is_shared = "vcs_info" in source and urlsplit(source["url"]).scheme != "file"
    return json.dumps({"digest": digest, "source": source if is_shared else {}}).encode()


def _source_record(installed: Distribution) -> dict[str, Any]:
    if sent := installed.read_text(SENT_FILE):
        return dict(json.loads(sent)["source"])
    return dict(json.loads(installed.read_text("direct_url.json") or "{}"))


def origin(installed: Distribution | None) -> Origin:
    if installed is None:
        raise CannotUpdate("this copy runs from a checkout; update it with git")
    record = _source_record(installed)
    if not record and sent_digest(installed):
        raise CannotUpdate(
            "this copy was sent from files on another machine; "
            "update it from there with `herdr --remote HOST --handoff`"
        )
    if "url" not in record or record.get("vcs_info", {}).get("vcs", "git") != "git":
        raise CannotUpdate("this copy has no record of its source; install it from a git URL")
    url = urlsplit(record["url"])
    if url.scheme == "file" and not os.path.exists(path := unquote(url.path)):
        raise CannotUpdate(f"this copy came from {path}, which is gone; install herdr afresh")
    return Origin(
        url=record["url"],
        installer=(installed.read_text("INSTALLER") or "").strip(),
        commit=record.get("vcs_info", {}).get("commit_id"),
        subdirectory=record.get("subdirectory"),
        editable=record.get("dir_info", {}).get("editable", False),
        for_user=str(installed.locate_file("")) == site.getusersitepackages(),
    )


def newest_release(source: Origin, channel: str) -> Release:
    """The newest tag for stable; the default branch for preview, or if there is no tag."""
    with tempfile.TemporaryDirectory() as clone:

        def git(*words: str) -> str:
            return _run(["git", "--git-dir", clone, *words], capture=True).strip()

        # Commits and tags only: the installer fetches the files.
        _run(["git", "clone", "--bare", "--filter=tree:0", "--", source.url, clone], capture=True)
        tags = git("tag", "--sort=-version:refname", "--sort=-creatordate").split()
        if channel == "stable" and tags:
            name = max(tags, key=_release_number)
            tip = f"refs/tags/{name}"
        else:
            name, tip = git("symbolic-ref", "--short", "HEAD"), "HEAD"
        commit = git("rev-parse", f"{tip}^{{commit}}")
        try:
            is_behind = git("merge-base", commit, source.commit or commit) == commit
        except CannotUpdate:
            is_behind = False  # The installed commit is no longer in the repository.
        return Release(name, commit, is_behind)


def _release_number(tag: str) -> list[int]:
    """Any release outranks a tag such as v2.0rc1 or nightly."""
    match = re.fullmatch(r"v?([0-9]+(?:\.[0-9]+)*)", tag)
    return [int(part) for part in match[1].split(".")] if match else []


def reinstall(source: Origin, commit: str | None) -> None:
    for argv in install_commands(source, commit, sys.prefix):
        _run(argv, capture=False)


def install_commands(source: Origin, commit: str | None, prefix: str) -> list[list[str]]:
    """For the tool that made the environment at `prefix`."""
    url = source.url if commit is None else f"git+{source.url}@{commit}"
    if source.subdirectory:
        url += f"#subdirectory={source.subdirectory}"
    wanted = ["--editable", url] if source.editable else [url]
    afresh = ["--reinstall-package", "herdr", *wanted]
    if os.path.exists(os.path.join(prefix, "uv-receipt.toml")):
        return [["uv", "tool", "install", *afresh]]
    if os.path.exists(os.path.join(prefix, "pipx_metadata.json")):
        pip = ["pipx", "runpip", os.path.basename(prefix)]
    elif source.installer == "uv":
        return [["uv", "pip", "install", "--python", sys.executable, *afresh]]
    elif source.installer == "pip":
        pip = [sys.executable, "-P", "-m", "pip"]
    else:
        raise CannotUpdate(f"this copy was installed by {source.installer!r}; update it with that")
    install = [*pip, "install", "--quiet", *["--user"] * source.for_user]
    # pip skips a package whose version number is unchanged, so the first run may only add its
    # new dependencies. If that fails, the installed copy still works.
    return [[*install, *wanted], [*install, "--force-reinstall", "--no-deps", *wanted]]


def _run(argv: list[str], capture: bool) -> str:
    try:
        done = subprocess.run(argv, capture_output=capture, errors="replace")
    except FileNotFoundError:
        raise CannotUpdate(f"{argv[0]} is needed, and is not on PATH") from None
    if done.returncode:
        raise CannotUpdate(done.stderr.strip() if capture else f"`{' '.join(argv)}` failed")
    return done.stdout or ""
