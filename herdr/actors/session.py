"""The session actor. It keeps one actor for each workspace and pane that the journal has."""

import contextlib
import logging
import os

import trio

from herdr.actors.actor import Actor, message
from herdr.actors.flag import Flag
from herdr.actors.keeper_link import Exit, Held, SpawnFailed
from herdr.actors.pane import PaneActor
from herdr.actors.performing import perform
from herdr.actors.runtime import Runtime
from herdr.actors.saved_screens import SavedScreens
from herdr.actors.spawning import spawn
from herdr.actors.store import Commit
from herdr.actors.workspace import WorkspaceActor
from herdr.events import ids, metadata, panes, tabs, temporary, workspaces
from herdr.host.clock import now_ms
from herdr.model import Change, Command, Pane, Refused, Tab, geometry
from herdr.model.deciding import NewPane
from herdr.model.lookup import find_pane
from herdr.model.metadata import ExpireMetadata, next_expiry
from herdr.model.properties import RecordDirectory, RecordRestore
from herdr.model.temporary import DropTemporary, terminal_size
from herdr.protocol import stream

log = logging.getLogger(__name__)

EXPIRY_RETRY_SECONDS = 0.05


class SessionActor(Actor):
    """Its children run in the runtime's nursery, so they outlive a restart of this actor."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__("session", Refused("server_unavailable", "the server is stopping"))
        self._runtime = runtime
        self._workspaces: dict[str, WorkspaceActor] = {}
        self._metadata_changed = Flag()
        self._reviving = trio.Lock()
        runtime.store.listen_for_trouble(self._on_trouble)
        runtime.activity_listeners.add(self._on_activity)

    async def change(self, command: Command, cause: str = "", key: str | None = None) -> Change:
        """Have the command's owner carry it out, and wait until that is durable."""
        owner = self._workspaces.get(command.owner(self._runtime.store.newest) or "")
        commit = await (owner or self).perform(command, cause, key)
        return await commit.done()

    @message
    async def perform(self, command: Command, cause: str, key: str | None) -> Commit:
        return await perform(self._runtime, command, cause, key)

    async def live(self) -> None:
        while True:
            expiry = next_expiry(self._runtime.store.committed)
            delay = float("inf") if expiry is None else (expiry - now_ms()) / 1000
            if delay <= 0:
                self._runtime.observe(ExpireMetadata())
                delay = EXPIRY_RETRY_SECONDS
            with trio.move_on_after(delay):
                await self._metadata_changed.wait()

    # Start-up

    async def reconcile(self) -> None:
        """Make what runs agree with the journal, after a crash of the server or a cold start."""
        runtime, state = self._runtime, self._runtime.store.committed
        runtime.store.listen(self._on_change)
        wanted = set(state.terminals)
        for terminal, held in list(runtime.keeper.held.items()):
            # Before the first server is ready, a held pane is one that a dead server half restored.
            if terminal in wanted and not runtime.keeper.cold:
                self.adopt(held, newborn=False)
            else:
                runtime.keeper.release(terminal)
        for workspace in state.workspaces:
            self._open_workspace(workspace)
        for tab in state.tabs.values():
            self._fit(tab)
        self._fit_popup()
        with contextlib.suppress(Refused):
            await runtime.store.execute(DropTemporary(frozenset(runtime.panes))).done()
        async with trio.open_nursery() as nursery:
            for pane in runtime.store.committed.panes_in():
                if pane.terminal not in runtime.panes:
                    nursery.start_soon(self.restore, pane)

    async def restore(self, pane: Pane) -> str | None:
        """Give a pane that has no process a fresh shell. Returns why that failed, if it did.

        What the pane ran before is not run again.
        """
        runtime, terminal = self._runtime, pane.terminal
        new = NewPane(terminal, pane.cwd, env=runtime.pane_files.read(terminal).env)
        size = geometry.terminal_sizes(runtime.store.committed.tabs[pane.tab])[pane.id]
        error = None
        try:
            self._adopt_restored(await spawn(runtime, new, pane, size))
        except (SpawnFailed, OSError) as failure:
            self.dismiss(terminal)
            error = str(failure)
        try:
            await runtime.store.execute(RecordRestore(terminal, error)).done()
        except Refused as refusal:
            log.warning("the restore of %s is not recorded: %s", pane.id, refusal)
        return error

    def _adopt_restored(self, held: Held) -> None:
        runtime, state = self._runtime, self._runtime.store.committed
        pane = state.terminal_pane(held.terminal_id)
        if pane is None:
            raise SpawnFailed("the pane has closed")
        actor = self.adopt(held, newborn=True)
        actor.restored = True
        self._fit(state.tabs[pane.tab])
        # An agent that resumes prints its conversation again.
        if runtime.config.experimental.pane_history and not _will_resume(runtime, pane):
            actor.screen.tape.feed(SavedScreens(runtime.paths).read(pane.terminal))

    async def revive(self, pane_id: str, cwd: str | None = None) -> None:
        """Restore a pane at its user's request, in the nearest directory that still exists."""
        runtime = self._runtime
        async with self._reviving:
            pane = find_pane(runtime.store.committed, pane_id)
            if pane.terminal in runtime.panes:
                raise Refused("pane_running", f"{pane.id} already has a process")
            if cwd is not None and not os.path.isdir(cwd):  # noqa: ASYNC240
                raise Refused("pane_restore_failed", f"{cwd} is not a directory")
            moved = RecordDirectory(pane.terminal, cwd or _nearest_directory(pane.cwd))
            await runtime.store.execute(moved).done()
            if error := await self.restore(find_pane(runtime.store.committed, pane_id)):
                raise Refused("pane_restore_failed", error)

    # Children

    def adopt(self, held: Held, newborn: bool) -> PaneActor:
        """Run a pane that is in the committed state."""
        runtime = self._runtime
        runtime.keeper.note_recorded(held.terminal_id, runtime.store.journal_id, runtime.store.seq)
        actor = runtime.panes[held.terminal_id] = PaneActor(runtime, held, newborn)
        runtime.nursery.start_soon(actor.run, name=actor.name)
        return actor

    def dismiss(self, terminal: str) -> None:
        """Stop a pane's actor and end its processes."""
        if actor := self._runtime.panes.pop(terminal, None):
            actor.stop()
            self._runtime.nursery.start_soon(self._retire, actor)
        else:
            self._runtime.keeper.release(terminal)

    async def _retire(self, actor: PaneActor) -> None:
        await actor.stopped.wait()
        actor.close()
        self._runtime.keeper.release(actor.terminal_id)

    def on_exit(self, terminal: str, _: Exit) -> None:
        if actor := self._runtime.panes.get(terminal):
            actor.exited.set()

    def stir_workspaces(self) -> None:
        for actor in self._workspaces.values():
            actor.stir()

    def _open_workspace(self, workspace: str) -> None:
        state = self._runtime.store.committed
        directory = state.root_pane(state.workspaces[workspace]).cwd
        actor = self._workspaces[workspace] = WorkspaceActor(self._runtime, workspace, directory)
        self._runtime.nursery.start_soon(actor.run, name=actor.name)

    def _fit(self, tab: Tab) -> None:
        state = self._runtime.store.committed
        for pane, size in geometry.terminal_sizes(tab).items():
            if actor := self._runtime.panes.get(state.panes[pane].terminal):
                actor.screen.give_room(*size, tab.stage.chrome.scrollbars)

    def _fit_popup(self) -> None:
        state = self._runtime.store.committed
        if state.popup and (actor := self._runtime.panes.get(state.popup.terminal)):
            actor.screen.give_room(*terminal_size(state, None), False)

    def _on_change(self, change: Change) -> None:
        before, after = change.before, change.after
        laid_out, touched = set(), set()
        for event in change.events:
            match event:
                case workspaces.WorkspaceOpened(workspace):
                    self._open_workspace(workspace)
                case workspaces.WorkspaceClosed(workspace):
                    self._workspaces.pop(workspace).close()
                case panes.PaneOpened(terminal=terminal) | temporary.PopupOpened(
                    temporary.Popup(terminal)
                ):
                    if held := self._runtime.keeper.held.get(terminal):
                        self.adopt(held, newborn=True)
                case panes.PaneClosed(pane):
                    self.dismiss(before.panes[pane].terminal)
                case temporary.PopupClosed(terminal):
                    self.dismiss(terminal)
                case panes.PaneRestored(pane, error) if error is not None:
                    self.dismiss(before.panes[pane].terminal)
                case tabs.LayoutChanged(tab):
                    laid_out.add(tab)
                case (
                    metadata.PaneCaptionsChanged()
                    | metadata.PaneTokensChanged()
                    | metadata.WorkspaceTokensChanged()
                ):
                    self._metadata_changed.set()
            if isinstance(event, panes.PaneEvent):
                touched.add(ids.workspace_of(event.pane))
            elif isinstance(event, tabs.TabEvent):
                touched.add(ids.workspace_of(event.tab))
        for tab in laid_out & after.tabs.keys():
            self._fit(after.tabs[tab])
        self._fit_popup()
        for workspace in touched & before.workspaces.keys() & after.workspaces.keys():
            was, now = (each.root_pane(each.workspaces[workspace]).cwd for each in (before, after))
            actor = self._workspaces[workspace]
            actor.stir()
            if was != now:
                actor.root_moved(now)

    def _on_activity(self, terminal: str) -> None:
        if pane := self._runtime.store.committed.terminal_pane(terminal):
            self._workspaces[pane.workspace].stir()

    def _on_trouble(self, trouble: str | None) -> None:
        self._runtime.bulletin.post(stream.Trouble(trouble))
        if trouble is None:
            for pane in self._runtime.panes.values():
                pane.observe_again()
            for workspace in self._workspaces.values():
                workspace.observe_again()


def _nearest_directory(path: str) -> str:
    while not os.path.isdir(path):
        path = os.path.dirname(path) or "/"
    return path


def _will_resume(runtime: Runtime, pane: Pane) -> bool:
    return runtime.config.session.resume_agents_on_restore and pane.agent.resumable
