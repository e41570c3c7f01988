"""One plugin's event hooks, as a consumer of the journal with a cursor of its own."""

from collections.abc import Awaitable, Callable

import trio

from herdr.actors.cursor import Cursor
from herdr.actors.store import Store
from herdr.events import Event
from herdr.model import Change, Refused
from herdr.plugins.bookmark import Bookmark
from herdr.plugins.environment import context_of, to_json
from herdr.plugins.manifest import HOOK_EVENTS, runs_here
from herdr.plugins.runner import Run, Runner
from herdr.protocol import pushed
from herdr.protocol.plugin_shapes import PluginContext, PluginInfo
from herdr.views.announce import announce

# Hooks run one at a time, in order. One that takes longer than this is left to run on.
PATIENCE_SECONDS = 5.0
SLOW_HOOKS_PER_PLUGIN = 8
# A read may fail only for now, as when descriptors have run out.
READ_TRIES = 60
RETRY_SECONDS = 1.0


class HookQueue:
    """The journal is the queue. The bookmark moves after a hook, so a crash can only repeat it."""

    def __init__(
        self,
        plugin_id: str,
        current: Callable[[], Awaitable[PluginInfo]],
        store: Store,
        runner: Runner,
        bookmark: Bookmark,
        start: int,
    ) -> None:
        """`current` rereads the manifest. `start` is for a plugin that has no bookmark yet."""
        self.plugin_id = plugin_id
        self._current = current
        self._store = store
        self._runner = runner
        self._bookmark = bookmark
        self._room = trio.Semaphore(SLOW_HOOKS_PER_PLUGIN)
        self._seq = start if (saved := bookmark.read()) is None else saved
        bookmark.write(self._seq)

    async def run(self) -> None:
        async with trio.open_nursery() as self._nursery:
            while True:
                try:
                    await self._follow()
                except Refused as refusal:
                    resume = (
                        self._store.oldest if self._seq < self._store.oldest else self._store.seq
                    )
                    lost = f"hooks go on from event {resume}, not {self._seq}: {refusal.message}"
                    self._runner.log_failure(self.plugin_id, refusal.code, lost)
                    self._seq = resume

    async def _follow(self) -> None:
        cursor = self._store.follow(self._seq)
        while True:
            for change in await _read_patiently(cursor):
                for seq, event in enumerate(change.events, change.seq):
                    if seq > self._seq:
                        has_run = await self._deliver(event, seq, change)
                        self._seq = seq
                        if has_run:
                            self._bookmark.write(seq)
            self._bookmark.write(self._seq)

    async def _deliver(self, event: Event, seq: int, change: Change) -> bool:
        data = announce(event, change)
        name = pushed.subscription_type(type(data))
        if name not in HOOK_EVENTS:
            return False
        try:
            plugin = await self._current()
        except Refused:
            return False
        hooks = [hook for hook in plugin.events if hook.on == name and runs_here(plugin, hook)]
        for hook in hooks:
            await self._room.acquire()
            line = to_json(pushed.line(data, seq, change.ts))
            context = _context(event, change)
            run = self._runner.start(plugin, hook.command, context, event=name, event_json=line)
            self._nursery.start_soon(self._make_room_after, run)
            with trio.move_on_after(PATIENCE_SECONDS):
                await run.finished.wait()
        return bool(hooks)

    async def _make_room_after(self, run: Run) -> None:
        await run.finished.wait()
        self._room.release()


async def _read_patiently(cursor: Cursor) -> list[Change]:
    for _ in range(READ_TRIES - 1):
        try:
            return await cursor.next()
        except Refused as refusal:
            if refusal.code != "journal_error":
                raise
        await trio.sleep(RETRY_SECONDS)
    return await cursor.next()


def _context(event: Event, change: Change) -> PluginContext:
    """The event's subject; as it last was, if the same command closed it."""
    subject = next(
        filter(None, (getattr(event, f, None) for f in ("pane", "tab", "workspace"))), None
    )
    contexts = [context_of(state, subject, "event") for state in (change.after, change.before)]
    return next((context for context in contexts if context.workspace_id), contexts[0])
