"""The workspace actor. It changes its tabs, starts their panes, and follows its repository."""

import trio

from herdr.actors.actor import Actor, message
from herdr.actors.flag import Flag
from herdr.actors.performing import perform
from herdr.actors.runtime import Runtime
from herdr.actors.store import Commit
from herdr.host import repository
from herdr.model import Command, Refused
from herdr.model.properties import RecordPlace
from herdr.protocol import stream

GIT_INTERVAL = 1.5


class WorkspaceActor(Actor):
    def __init__(self, runtime: Runtime, workspace: str, directory: str) -> None:
        gone = Refused("workspace_not_found", f"workspace {workspace} has closed")
        super().__init__(f"workspace {workspace}", gone)
        self._runtime = runtime
        self._id = workspace
        self._directory = directory
        self._place_stale = Flag(raised=True)
        self._branch_stale = Flag(raised=True)

    @message
    async def perform(self, command: Command, cause: str, key: str | None) -> Commit:
        return await perform(self._runtime, command, cause, key)

    def close(self) -> None:
        self.stop()
        self._runtime.bulletin.withdraw(stream.GitStatus, self._id)

    def root_moved(self, directory: str) -> None:
        self._directory = directory
        self.observe_again()

    def observe_again(self) -> None:
        self._place_stale.set()
        self._branch_stale.set()

    def stir(self) -> None:
        """Something has happened that may have moved the branch. Nothing polls for that."""
        self._branch_stale.set()

    async def live(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._follow_place)
            nursery.start_soon(self._follow_branch)

    async def _follow_place(self) -> None:
        while True:
            await self._place_stale.wait()
            place = await trio.to_thread.run_sync(
                repository.place_name, self._directory, abandon_on_cancel=True
            )
            self._runtime.observe(RecordPlace(self._id, place))

    async def _follow_branch(self) -> None:
        while True:
            await self._branch_stale.wait()
            if self._runtime.client_stage is None:
                continue
            async with self._runtime.git_turn:
                branch = await repository.branch_of(self._directory)
            self._runtime.bulletin.post(stream.GitStatus(self._id, *branch), self._id)
            await trio.sleep(GIT_INTERVAL)
