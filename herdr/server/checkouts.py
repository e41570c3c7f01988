"""From what a worktree request names to a repository, a checkout and its workspace."""

import contextlib
import glob
import os
from collections.abc import Iterable, Iterator

import trio

from herdr.events.workspaces import Worktree
from herdr.events.worktrees import Checkout
from herdr.host.git import GitError
from herdr.host.repository import repository_root
from herdr.host.worktrees import Listed, Repository, find_repository
from herdr.model import Refused, Session, Workspace
from herdr.model.lookup import find_workspace


@contextlib.contextmanager
def failing_as(code: str) -> Iterator[None]:
    try:
        yield
    except (GitError, OSError) as error:
        raise Refused(code, str(error)) from error


def absolute(path: str, field: str) -> str:
    expanded = os.path.expanduser(path) if "\0" not in path else ""
    if not os.path.isabs(expanded):
        raise Refused("invalid_request", f"{field} must be an absolute path, not {path!r}")
    return os.path.normpath(expanded)


async def resolved(path: str, field: str) -> str:
    return await trio.to_thread.run_sync(os.path.realpath, absolute(path, field))


def directory_of(state: Session, workspace: Workspace) -> str:
    membership = workspace.worktree
    return state.root_pane(workspace).cwd if membership is None else membership.checkout_path


async def find_source(
    state: Session, workspace_id: str | None, cwd: str | None, trust: bool, failure: str
) -> tuple[Repository, str | None]:
    """The repository that a request means, and the workspace through which it does."""
    if cwd is not None and workspace_id is not None:
        raise Refused("invalid_request", "give workspace_id or cwd, not both")
    if cwd is None and workspace_id is None and state.focused_workspace is None:
        raise Refused("invalid_request", "no workspace is open; give cwd")
    if cwd is None:
        workspace = find_workspace(state, workspace_id)
        directory, source = directory_of(state, workspace), workspace.id
    else:
        directory, source = absolute(cwd, "cwd"), None
    try:
        return await find_repository(directory, trust), source
    except GitError as error:
        if "not a git repository" in str(error) or "cannot change to" in str(error):
            raise Refused("not_git_worktree", f"{directory} is not in a Git repository") from error
        advice = "; or pass --trust-repository" if "safe.directory" in str(error) else ""
        raise Refused(failure, f"{error}{advice}") from error


def main_membership(repository: Repository) -> Worktree:
    return Worktree(repository.key, repository.name, repository.root, repository.root, False)


def as_checkout(repository: Repository, listed: Listed) -> Checkout:
    return Checkout(repo_name=repository.name, **listed._asdict())


async def open_workspaces(state: Session, preferred: str | None = None) -> dict[str, str]:
    """Each checkout's workspace: its member, or else one that merely starts in it."""

    def rank(workspace: Workspace) -> tuple[bool, bool]:
        return workspace.worktree is None, workspace.id != preferred

    def look() -> dict[str, str]:
        found: dict[str, str] = {}
        for workspace in sorted(state.workspaces.values(), key=rank):
            directory = os.path.realpath(directory_of(state, workspace))
            checkout = directory if workspace.worktree else repository_root(directory) or directory
            found.setdefault(checkout, workspace.id)
        return found

    return await trio.to_thread.run_sync(look)


def only(matches: list[tuple[Repository, Listed]], what: str) -> tuple[Repository, Listed]:
    if not matches:
        raise Refused("worktree_not_found", f"no worktree is {what}; see `herdr worktree list`")
    if len(matches) > 1:
        paths = ", ".join(listed.path for _, listed in matches)
        raise Refused("ambiguous_worktree_branch", f"several are {what}; give one's path: {paths}")
    return matches[0]


async def find_by_name(
    state: Session, name: str, cwd: str | None, trust: bool, checkouts_root: str
) -> tuple[Repository, Listed]:
    """A checkout by path, directory name or branch. The repositories that are open come first."""
    path = await resolved(name, "name") if name.startswith(("/", "~")) else None
    if cwd is not None:
        repository, _ = await find_source(state, None, cwd, trust, "worktree_remove_failed")
        return only(_named([repository], name, path), f"named {name}")
    homes = [
        each.worktree.repo_root if each.worktree else state.root_pane(each).cwd
        for each in state.workspaces.values()
    ]
    matches = _named(await _repositories_of([path, *homes], trust), name, path)
    if not matches and "\0" not in name:
        pattern = os.path.join(glob.escape(checkouts_root), "*", glob.escape(name))
        closed = await trio.to_thread.run_sync(glob.glob, pattern)
        matches = _named(await _repositories_of(closed, trust), name, path)
    return only(matches, f"named {name}")


async def _repositories_of(directories: Iterable[str | None], trust: bool) -> list[Repository]:
    repositories: dict[str, Repository] = {}
    for directory in dict.fromkeys(filter(None, directories)):
        with contextlib.suppress(GitError):
            repository = await find_repository(directory, trust)
            repositories.setdefault(repository.key, repository)
    return list(repositories.values())


def _named(
    repositories: list[Repository], name: str, path: str | None
) -> list[tuple[Repository, Listed]]:
    """A main checkout counts only if no linked one fits."""
    every = [(r, listed) for r in repositories for listed in r.checkouts]
    named = [(r, c) for r, c in every if path == c.path or name == os.path.basename(c.path)]
    matches = named or [(r, c) for r, c in every if name == c.branch]
    return [(r, c) for r, c in matches if c.linked] or matches
