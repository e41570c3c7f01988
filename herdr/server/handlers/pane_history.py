"""Keeping the saved screens up to date while `experimental.pane_history` is on."""

import logging

import trio

from herdr.actors.flag import Flag, listening
from herdr.actors.runtime import Runtime
from herdr.actors.saved_screens import SavedScreens, text_to_save
from herdr.server.server import Server, service

log = logging.getLogger(__name__)

SAVE_INTERVAL = 5.0


@service
async def keep_pane_history(server: Server) -> None:
    runtime = server.runtime
    saver = _Saver(runtime)
    # Reloaded settings are posted on the bulletin.
    with (
        listening(runtime.bulletin.readers, saver.on_news),
        listening(runtime.change_listeners, saver.on_news),
    ):
        try:
            await saver.run()
        except trio.Cancelled:
            with trio.CancelScope(shield=True):
                await saver.save()  # The server is stopping.
            raise


class _Saver:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._screens = SavedScreens(runtime.paths)
        self._stale = Flag(raised=True)
        self._saved_revisions: dict[str, int] = {}
        self._pause = trio.CancelScope()
        self._was_on = True

    @property
    def _on(self) -> bool:
        return self._runtime.config.experimental.pane_history

    def on_news(self, *_: object) -> None:
        if self._on != self._was_on:
            self._pause.cancel()
        if self._on or self._was_on:
            self._stale.set()

    async def run(self) -> None:
        while True:
            await self._stale.wait()
            self._pause = trio.CancelScope()
            await self.save()
            with self._pause:
                await trio.sleep(SAVE_INTERVAL)

    async def save(self) -> None:
        try:
            if self._on:
                self._was_on = True
                await self._save_changed()
            elif self._was_on:
                self._was_on = False
                self._forget()
        except OSError as error:
            log.warning("pane history is out of date: %s", error.strerror)

    def _forget(self) -> None:
        for pane in self._runtime.panes.values():
            pane.screen.watchers.discard(self._stale.set)
        self._saved_revisions.clear()
        self._screens.delete_all()

    async def _save_changed(self) -> None:
        terminals = self._runtime.store.committed.pane_of_terminal
        self._screens.keep_only(terminals)
        saved = {name: at for name, at in self._saved_revisions.items() if name in terminals}
        self._saved_revisions = saved
        for name in terminals:
            if self._on and (pane := self._runtime.panes.get(name)):
                pane.screen.watchers.add(self._stale.set)
                revision = pane.screen.terminal.revision
                if saved.get(name) != revision:
                    text = text_to_save(pane.screen.terminal)
                    await trio.to_thread.run_sync(self._screens.write, name, text)
                    saved[name] = revision
