"""What the sidebar says about the directory that a workspace is in."""

import contextlib
import os
from typing import NamedTuple

import trio

from herdr.host.git import GitError, git

GIT_PATIENCE = 5.0


class Branch(NamedTuple):
    name: str | None
    ahead: int = 0
    behind: int = 0


def repository_root(directory: str) -> str | None:
    while not os.path.exists(os.path.join(directory, ".git")):
        directory, name = os.path.split(directory)
        if not name:
            return None
    return directory


def place_name(directory: str) -> str:
    """The repository's name, else the directory's."""
    directory = os.path.normpath(directory)
    place = repository_root(directory) or directory
    return "~" if place == os.path.expanduser("~") else os.path.basename(place) or place


async def branch_of(directory: str) -> Branch:
    root = await trio.to_thread.run_sync(repository_root, directory, abandon_on_cancel=True)
    name = root and await _git(root, "symbolic-ref", "--quiet", "--short", "HEAD")
    if not root or not name:
        return Branch(None)
    counts = await _git(root, "rev-list", "--left-right", "--count", "HEAD...@{upstream}")
    return Branch(name, *map(int, counts.split()))


async def _git(root: str, *arguments: str) -> str:
    """Its output; nothing if git is missing, fails or is slow."""
    with trio.move_on_after(GIT_PATIENCE), contextlib.suppress(GitError):
        return (await git(root, *arguments)).strip()
    return ""
