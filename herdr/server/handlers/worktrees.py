"""Worktrees. Git runs in the request's own task, so however slow it is, nothing else waits."""

import contextlib
import os
import subprocess
import weakref
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack
from random import Random
from typing import Any

import trio

from herdr.events import worktrees as events
from herdr.host.git import GitError
from herdr.host.worktrees import Listed, Repository, find_repository, is_gone
from herdr.model import Change, Refused
from herdr.model.lookup import find_workspace
from herdr.model.opening import OpenWorkspace
from herdr.model.worktrees import OpenNewWorktree, OpenWorktree, RecordRemoval, slug, suggest_branch
from herdr.protocol.methods import worktrees as api
from herdr.protocol.worktree_shapes import WorktreeSourceInfo
from herdr.server import checkouts
from herdr.server.attempts import Attempt, Target, attempt_of
from herdr.server.call import Call, handles
from herdr.server.checkouts import as_checkout, failing_as, find_source, open_workspaces
from herdr.server.new_panes import plan_workspace
from herdr.views.announce.worktrees import describe_checkout

_turns = weakref.WeakValueDictionary[str, trio.Lock]()
_being_removed: set[str] = set()


@contextlib.asynccontextmanager
async def _turn(
    call: Call, repository: Repository, git_stdin: int = subprocess.DEVNULL
) -> AsyncIterator[Repository]:
    """One change at a time in a repository, which is listed afresh for it."""
    lock = _turns.setdefault(repository.key, trio.Lock())
    with call.waiting():
        await lock.acquire()
    try:
        afresh = await find_repository(repository.root, repository.trust)
        yield afresh._replace(git_stdin=git_stdin)
    finally:
        lock.release()


def _checkouts_root(call: Call) -> str:
    return os.path.abspath(os.path.expanduser(call.runtime.config.worktrees.directory))


@handles(api.WorktreeList)
async def list_all(call: Call, params: api.WorktreeList) -> api.WorktreeListResult:
    repository, source = await find_source(
        call.state, params.workspace_id, params.cwd, params.trust_repository, "worktree_list_failed"
    )
    workspaces = await open_workspaces(call.state, source)
    found_in = repository.found_in
    source = source or workspaces.get(found_in)
    return api.WorktreeListResult(
        WorktreeSourceInfo(repository.key, repository.name, repository.root, found_in, source),
        [
            describe_checkout(as_checkout(repository, listed), workspaces.get(listed.path))
            for listed in repository.checkouts
        ],
        os.path.join(_checkouts_root(call), repository.name),
        suggest_branch(Random()),
    )


async def _main_source(
    call: Call, params: api.WorktreeCreate | api.WorktreeOpen, failure: str
) -> tuple[Repository, str | None]:
    repository, source = await find_source(
        call.state, params.workspace_id, params.cwd, params.trust_repository, failure
    )
    if repository.found_in != repository.root:
        raise Refused(
            "linked_worktree_source",
            f"{repository.found_in} is a linked worktree; use --cwd {repository.root}",
        )
    return repository, source


async def _plan(
    call: Call,
    params: api.WorktreeCreate | api.WorktreeOpen,
    repository: Repository,
    listed: Listed,
    source: str | None,
) -> OpenWorktree:
    creating = isinstance(params, api.WorktreeCreate)
    workspaces = await open_workspaces(call.runtime.store.newest, source)

    async def workspace_for(path: str) -> OpenWorkspace | str:
        return workspaces.get(path) or await plan_workspace(call.runtime, path)

    if creating:  # One that is left from an earlier checkout there has shells in a deleted one.
        workspaces.pop(listed.path, None)
    return (OpenNewWorktree if creating else OpenWorktree)(
        checkouts.main_membership(repository),
        as_checkout(repository, listed),
        await workspace_for(repository.root) if listed.linked else None,
        await workspace_for(listed.path),
        params.label or None,
        params.focus,
    )


def _opened(
    call: Call, change: Change, event: events.WorktreeCreated | events.WorktreeOpened
) -> dict[str, Any]:
    state, describe = change.after, call.describe(change.after)
    workspace = state.workspaces[event.workspace]
    tab = state.tabs[workspace.active_tab]
    return {
        "workspace": describe.workspace(workspace),
        "tab": describe.tab(tab),
        "root_pane": describe.pane(state.panes[tab.root_pane]),
        "worktree": describe_checkout(event.checkout, workspace.id),
    }


@handles(api.WorktreeCreate)
async def create(call: Call, params: api.WorktreeCreate) -> api.WorktreeCreateResult:
    async def plan() -> OpenWorktree:
        attempt = await held.enter_async_context(attempt_of(call))
        branch = suggest_branch(Random()) if params.branch is None else params.branch.strip()
        path = params.path and await checkouts.resolved(params.path, "path")
        repository, source = await _main_source(call, params, OpenNewWorktree.spawn_failure)
        call.runtime.store.require_space()
        if (earlier := attempt.interrupted) and earlier.root == repository.root:
            path, branch = earlier.path, earlier.branch or branch
        await repository.check_branch_name(branch)
        repository = await held.enter_async_context(_turn(call, repository, attempt.fd))
        existing = next((each for each in repository.checkouts if each.branch == branch), None)
        if existing is None:
            if not path:
                wanted = os.path.join(_checkouts_root(call), repository.name, slug(branch))
                path = await trio.to_thread.run_sync(repository.claim_directory, wanted)
                undo.callback(_remove_if_empty, path)
            attempt.aim_at(Target(repository.root, path, branch))
            await repository.add(path, branch, params.base or "HEAD")
        elif earlier == Target(repository.root, existing.path, branch):
            await repository.check_complete(path := existing.path)
        else:
            raise GitError(f"{branch} is checked out in {existing.path}; use `worktree open`")
        undo.push_async_callback(_remove_if_clean, repository, path)
        made = Listed(path, linked=True, branch=branch)
        return await _plan(call, params, repository, made, source)

    with failing_as(OpenNewWorktree.spawn_failure):
        async with AsyncExitStack() as held, AsyncExitStack() as undo:
            change = await call.change_after(plan)
            undo.pop_all()
    return api.WorktreeCreateResult(**_opened(call, change, change.first(events.WorktreeCreated)))


def _remove_if_empty(path: str) -> None:
    with contextlib.suppress(OSError):
        os.rmdir(path)


async def _remove_if_clean(repository: Repository, path: str) -> None:
    with contextlib.suppress(GitError):
        await repository.remove(path, force=False)


@handles(api.WorktreeOpen)
async def open_existing(call: Call, params: api.WorktreeOpen) -> api.WorktreeOpenResult:
    async def plan() -> OpenWorktree:
        if (params.path is None) == (params.branch is None):
            raise Refused("invalid_request", "give either path or branch")
        path = None if params.path is None else await checkouts.resolved(params.path, "path")
        failure, source = OpenWorktree.spawn_failure, None
        if path is None or params.workspace_id is not None or params.cwd is not None:
            repository, source = await _main_source(call, params, failure)
        elif await trio.Path(path).is_dir():
            repository, _ = await find_source(
                call.state, None, path, params.trust_repository, failure
            )
            path = repository.found_in
        else:
            raise Refused("worktree_not_found", f"{path} does not exist")
        repository = await held.enter_async_context(_turn(call, repository))
        matches = [
            (repository, listed)
            for listed in repository.checkouts
            if (listed.path == path if path else listed.branch == params.branch)
        ]
        _, listed = checkouts.only(matches, f"at {path}" if path else f"on {params.branch}")
        if listed.prunable:
            raise Refused("worktree_not_found", f"{listed.path} is gone; `worktree remove` it")
        return await _plan(call, params, repository, listed, source)

    with failing_as(OpenWorktree.spawn_failure):
        async with AsyncExitStack() as held:
            change = await call.change_after(plan)
    event = change.first(events.WorktreeOpened)
    return api.WorktreeOpenResult(**_opened(call, change, event), already_open=event.already_open)


@handles(api.WorktreeRemove)
async def remove(call: Call, params: api.WorktreeRemove) -> api.WorktreeRemoveResult:
    async def plan() -> RecordRemoval:
        attempt = await held.enter_async_context(attempt_of(call))
        repository, path, workspace = await _to_remove(call, params, attempt)
        if path in _being_removed:
            raise Refused("worktree_operation_in_progress", f"{path} is being removed")
        _being_removed.add(path)
        held.callback(_being_removed.discard, path)
        repository = await held.enter_async_context(_turn(call, repository, attempt.fd))
        listed = repository.checkout_at(path)
        if listed is not None:
            attempt.aim_at(Target(repository.root, path, listed.branch))
            await _delete(repository, listed, params.force)
        elif not await is_gone(path):
            raise Refused(
                "worktree_not_found", f"{path} is no longer a worktree; nothing is deleted"
            )
        branch = attempt.interrupted.branch if attempt.interrupted else None
        gone = listed or Listed(path, linked=True, branch=branch, prunable=True)
        return RecordRemoval(as_checkout(repository, gone), params.force, workspace)

    with failing_as("worktree_remove_failed"):
        async with AsyncExitStack() as held:
            event = (await call.change_after(plan)).first(events.WorktreeRemoved)
    return api.WorktreeRemoveResult(event.workspace, event.checkout.path, event.forced)


async def _to_remove(
    call: Call, params: api.WorktreeRemove, attempt: Attempt
) -> tuple[Repository, str, str | None]:
    """The repository, the checkout's path and its workspace."""
    state, trust = call.state, params.trust_repository
    if (params.workspace_id is None) == (params.name is None):
        raise Refused("invalid_request", "give either workspace_id or name")
    if earlier := attempt.interrupted:  # Its name may be gone, or fit another checkout by now.
        return await find_repository(earlier.root, trust), earlier.path, params.workspace_id
    if params.name is not None:
        repository, listed = await checkouts.find_by_name(
            state, params.name, params.cwd, trust, _checkouts_root(call)
        )
        if not listed.linked:
            raise Refused("not_linked_worktree", f"{listed.path} is the main checkout")
        return repository, listed.path, (await open_workspaces(state)).get(listed.path)
    workspace = find_workspace(state, params.workspace_id)
    membership = workspace.worktree
    if membership is None or not membership.is_linked_worktree:
        raise Refused("not_linked_worktree", f"{workspace.id} was not opened as a linked worktree")
    return (
        await find_repository(membership.repo_root, trust),
        membership.checkout_path,
        workspace.id,
    )


async def _delete(repository: Repository, listed: Listed, force: bool) -> None:
    if not force and (work := await repository.unsaved_work(listed)):
        raise Refused(
            "dirty_worktree_requires_force", f"{listed.path} has {work}; --force deletes them"
        )
    await repository.remove(listed.path, force)
