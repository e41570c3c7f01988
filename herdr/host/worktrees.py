"""A repository's worktrees."""

import contextlib
import itertools
import os
import subprocess
from typing import NamedTuple

import trio

from herdr.host.git import GitError, git


class Listed(NamedTuple):
    """A checkout, as `git worktree list` has it."""

    path: str
    linked: bool
    branch: str | None
    bare: bool = False
    prunable: bool = False


async def is_gone(path: str) -> bool:
    """Raises OSError if there is no telling, where `exists` would call a checkout missing."""
    try:
        await trio.Path(path).stat()
    except FileNotFoundError, NotADirectoryError:
        return True
    return False


class Repository(NamedTuple):
    """`key` is the directory that all checkouts share. The main one is listed first."""

    key: str
    checkouts: list[Listed]
    found_in: str
    trust: bool
    git_stdin: int = subprocess.DEVNULL

    @property
    def root(self) -> str:
        return self.checkouts[0].path

    @property
    def name(self) -> str:
        parent, name = os.path.split(self.root)
        if not self.checkouts[0].bare:
            return name
        # A bare repository is `name.git`, or hidden in the project's directory.
        return os.path.basename(parent) if name.startswith(".") else name.removesuffix(".git")

    def checkout_at(self, path: str) -> Listed | None:
        return next((each for each in self.checkouts if each.path == path), None)

    async def git(self, *arguments: str, at: str | None = None) -> str:
        return await git(at or self.root, *arguments, trust=self.trust, stdin=self.git_stdin)

    async def has_branch(self, branch: str) -> bool:
        try:
            await self.git("show-ref", "--verify", "--quiet", f"refs/heads/{branch}")
        except GitError:
            return False
        return True

    async def check_branch_name(self, branch: str) -> None:
        """Git passes names on to its own subcommands, where a dash would start an option."""
        if not branch.startswith("-") and branch not in ("HEAD", "@"):
            with contextlib.suppress(GitError):
                await self.git("check-ref-format", f"refs/heads/{branch}")
                return
        raise GitError(f"{branch!r} is not a valid branch name")

    async def add(self, path: str, branch: str, base: str) -> None:
        """Check out `branch`, which is made from `base` unless it exists."""
        if await trio.to_thread.run_sync(_is_occupied, path):
            raise GitError(f"{path} already exists")  # Git would make the branch first.
        if await self.has_branch(branch):
            what = ["--", path, branch]
        elif base.startswith("-"):
            raise GitError(f"{base!r} is not a valid base")
        else:
            what = ["-b", branch, "--", path, base]
        try:
            await self.git("worktree", "add", "--quiet", *what)
        except GitError as error:
            if not await trio.Path(path, ".git").exists():
                raise
            raise GitError(
                f"the post-checkout hook failed: {error}; {path} is kept for `worktree open`"
            ) from error

    async def check_complete(self, path: str) -> None:
        """Git locks a new checkout until its files are written, so a killed git leaves the lock."""
        own_directory = await self.git("rev-parse", "--absolute-git-dir", at=path)
        if await trio.Path(own_directory.removesuffix("\n"), "locked").exists():
            raise GitError(f"git was interrupted in {path}; `git worktree remove -ff` clears it")

    async def unsaved_work(self, checkout: Listed) -> str | None:
        """What removing the checkout would destroy."""
        if await is_gone(checkout.path):
            return None
        if any(other.path.startswith(checkout.path + os.sep) for other in self.checkouts):
            return "other worktrees inside it"
        # Spelled out, as the user's settings could hide either from git's own check.
        status = ("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=none")
        if await self.git(*status, at=checkout.path):
            return "modified or untracked files"
        stray = ("rev-list", "--max-count=1", "HEAD", "--not", "--branches", "--tags", "--remotes")
        if checkout.branch is None and await self.git(*stray, at=checkout.path):
            return "commits that are on no branch"
        if await trio.Path(checkout.path, ".gitmodules").exists():
            modules = await self.git("submodule", "status", at=checkout.path)
            if any(not line.startswith("-") for line in modules.splitlines()):
                return "submodules, whose repositories go with it"
        return None

    async def remove(self, path: str, force: bool) -> None:
        await self.git("worktree", "remove", *(["--force"] if force else []), "--", path)

    def claim_directory(self, wanted: str) -> str:
        """Create `wanted`, or the first of `wanted-2`, `wanted-3`... that nothing uses. Blocks."""
        parent, name = os.path.split(wanted)
        os.makedirs(parent, exist_ok=True)
        listed = {checkout.path for checkout in self.checkouts}
        path = stem = os.path.join(os.path.realpath(parent), name)
        numbers = itertools.count(2)
        while True:
            if path not in listed:
                with contextlib.suppress(FileExistsError):
                    os.mkdir(path)
                    return path
            path = f"{stem}-{next(numbers)}"


def _is_occupied(path: str) -> bool:
    return bool(os.listdir(path)) if os.path.isdir(path) else os.path.lexists(path)


async def find_repository(directory: str, trust: bool = False) -> Repository:
    """The repository that `directory` is in."""
    facts = await git(
        directory, "rev-parse", "--git-common-dir", "--git-dir", "--show-cdup", trust=trust
    )
    listing = await git(directory, "worktree", "list", "--porcelain", trust=trust)
    return await trio.to_thread.run_sync(_read, directory, facts, listing, trust)


def _read(directory: str, facts: str, listing: str, trust: bool) -> Repository:
    common, own, *top = (
        os.path.realpath(os.path.join(directory, fact)) for fact in facts.split("\n")[:-1]
    )
    checkouts: list[Listed] = []
    for entry in listing.removeprefix("worktree ").split("\n\nworktree "):
        path, *lines = entry.split("\n")
        fields = dict(line.partition(" ")[::2] for line in lines)
        branch = fields.get("branch", "").removeprefix("refs/heads/") or None
        # For a submodule, git lists its hidden repository instead of its main checkout.
        path = top[0] if top and own == common and not checkouts else os.path.realpath(path)
        checkouts.append(
            Listed(path, bool(checkouts), branch, "bare" in fields, "prunable" in fields)
        )
    return Repository(common, checkouts, top[0] if top else checkouts[0].path, trust)
