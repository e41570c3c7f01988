"""Carrying out a command: its slow effects first, then the decision that counts."""

import trio

from herdr.actors.keeper_link import SpawnFailed
from herdr.actors.pane_files import PaneSecrets
from herdr.actors.runtime import Runtime
from herdr.actors.spawning import spawn
from herdr.actors.store import Commit
from herdr.host.clock import now_ms
from herdr.model import Command, Refused, Session
from herdr.model.deciding import NewPane, draft_of
from herdr.model.temporary import terminal_size


async def perform(runtime: Runtime, command: Command, cause: str, key: str | None) -> Commit:
    """The caller waits for the commit. Processes of a command that fails are ended."""
    new_panes = command.new_panes()
    if not new_panes:
        return runtime.store.execute(command, cause, key)
    runtime.store.require_space()
    try:
        while True:
            planned = _outcome(runtime, command)
            await _start(runtime, command, new_panes, planned)
            # A process has its ids in its environment, so they must not have changed meanwhile.
            if _ids(_outcome(runtime, command), new_panes) == _ids(planned, new_panes):
                break
            _undo(runtime, new_panes)
        commit = runtime.store.execute(command, cause, key)
    except BaseException:
        _undo(runtime, new_panes)
        raise
    runtime.nursery.start_soon(_undo_if_rolled_back, runtime, commit, new_panes)
    return commit


def _outcome(runtime: Runtime, command: Command) -> Session:
    return draft_of(runtime.store.newest, command, now_ms()).state


def _ids(state: Session, new_panes: list[NewPane]) -> list[tuple[str, str]]:
    panes = (state.terminal_pane(new.terminal) for new in new_panes)
    return [(pane.id, pane.tab) for pane in panes if pane is not None]


async def _start(
    runtime: Runtime, command: Command, new_panes: list[NewPane], planned: Session
) -> None:
    for new in new_panes:
        pane = planned.terminal_pane(new.terminal)
        try:
            await spawn(runtime, new, pane, terminal_size(planned, pane))
            if new.predecessor is not None:
                await trio.to_thread.run_sync(
                    runtime.pane_files.copy, new.predecessor, new.terminal
                )
            elif new.env and pane is not None and not pane.purpose.overlay:
                secrets = PaneSecrets(env=new.env)
                await trio.to_thread.run_sync(runtime.pane_files.write, new.terminal, secrets)
        except (SpawnFailed, OSError) as error:
            raise Refused(command.spawn_failure, str(error)) from error


def _undo(runtime: Runtime, new_panes: list[NewPane]) -> None:
    for new in new_panes:
        runtime.keeper.release(new.terminal)
        runtime.pane_files.remove(new.terminal)


async def _undo_if_rolled_back(runtime: Runtime, commit: Commit, new_panes: list[NewPane]) -> None:
    try:
        await commit.done()
    except Refused:
        _undo(runtime, new_panes)
