"""A session's plugins: which may run, their startup commands and actions, and their hooks."""

import contextlib
import logging
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import trio

from herdr.actors.actor import supervise
from herdr.actors.runtime import Runtime
from herdr.actors.spawning import session_environment
from herdr.model import Refused
from herdr.plugins.bookmark import Bookmark
from herdr.plugins.environment import context_of
from herdr.plugins.manifest import runs_here
from herdr.plugins.places import encoded_id
from herdr.plugins.registry import Registry, is_available, not_found
from herdr.plugins.runner import Run, Runner
from herdr.plugins.survivors import Survivors
from herdr.protocol.plugin_shapes import PluginAction, PluginContext, PluginInfo
from herdr.server.plugin_hooks import HookQueue

log = logging.getLogger(__name__)

ACTIONS_PER_PLUGIN = 32


def check_usable(plugin: PluginInfo) -> None:
    if not plugin.enabled:
        raise Refused("plugin_disabled", f"{plugin.plugin_id} is disabled")
    if not is_available(plugin):
        raise Refused("plugin_manifest_unavailable", f"{plugin.plugin_id}: {plugin.warnings[0]}")


class PluginHost:
    def __init__(self, runtime: Runtime) -> None:
        self.registry = Registry()
        self.runner = Runner(runtime.nursery, session_environment(runtime, {}))
        # Called with the ids of the enabled plugins, whenever those may have changed.
        self.enabled_listeners: set[Callable[[set[str]], None]] = set()
        self._runtime = runtime
        self._bookmarks = Path(runtime.paths.file("plugin-cursors"))
        self._queues: dict[str, trio.CancelScope] = {}
        self._actions: dict[str, list[Run]] = defaultdict(list)
        self._noticed_up_to = runtime.store.seq
        self._syncing = trio.Lock()
        self._started = False
        # Its own thread, so that a plugin on a hung file system ties up no other.
        self._reader = trio.CapacityLimiter(1)

    async def plugins(self) -> list[PluginInfo]:
        """As the registry and the manifests are now."""
        if not self.registry.path.exists():
            return self.registry.plugins()  # With no plugins, an event costs no thread.
        return await trio.to_thread.run_sync(
            self.registry.plugins, limiter=self._reader, abandon_on_cancel=True
        )

    async def usable(self) -> list[PluginInfo]:
        return [each for each in await self.plugins() if each.enabled and is_available(each)]

    async def find(self, plugin_id: str) -> PluginInfo:
        """Raises Refused unless the plugin may run."""
        for plugin in await self.plugins():
            if plugin.plugin_id == plugin_id:
                check_usable(plugin)
                return plugin
        raise not_found(plugin_id)

    def start_action(self, plugin: PluginInfo, action: PluginAction, context: PluginContext) -> Run:
        running = self._actions[plugin.plugin_id]
        running[:] = [run for run in running if not run.finished.is_set()]
        if len(running) >= ACTIONS_PER_PLUGIN:
            raise Refused(
                "plugin_command_limit_reached",
                f"{ACTIONS_PER_PLUGIN} actions of {plugin.plugin_id} are still running",
            )
        running.append(self.runner.start(plugin, action.command, context, action_id=action.id))
        return running[-1]

    async def run(self) -> None:
        """Other sessions edit the registry too. That matters only once there is an event."""
        store = self._runtime.store
        await self.sync()
        if not self._started:
            self._started = True
            await self._run_startup_commands()
        while True:
            await store.follow(self._noticed_up_to).next()
            await self.sync()

    async def sync(self) -> None:
        """Give each enabled plugin that has hooks a queue, and end the queues of the others."""
        async with self._syncing:
            seq = self._runtime.store.seq
            enabled = [plugin for plugin in await self.plugins() if plugin.enabled]
            since, self._noticed_up_to = self._noticed_up_to, seq
            if self.registry.problem is not None:
                return  # The bookmarks stay, so the hooks go on once the file is repaired.
            hooked = {plugin.plugin_id for plugin in enabled if plugin.events}
            if hooked != self._queues.keys() or not self._started:
                self._keep_queues(hooked, since)
            for listener in self.enabled_listeners:
                listener({plugin.plugin_id for plugin in enabled})

    def _keep_queues(self, hooked: set[str], since: int) -> None:
        for plugin_id in self._queues.keys() - hooked:
            self._queues.pop(plugin_id).cancel()
        names = {encoded_id(plugin_id) for plugin_id in hooked}
        for path in self._bookmarks.glob("*"):
            if path.name not in names:
                with contextlib.suppress(OSError):
                    path.unlink()
        store = self._runtime.store
        for plugin_id in hooked - self._queues.keys():
            bookmark = Bookmark(self._bookmarks / encoded_id(plugin_id), store.journal_id)
            find = partial(self.find, plugin_id)
            queue = HookQueue(plugin_id, find, store, self.runner, bookmark, since)
            scope = self._queues[plugin_id] = trio.CancelScope()
            self._runtime.nursery.start_soon(_run_queue, queue, scope)

    async def _run_startup_commands(self) -> None:
        survivors = Survivors(Path(self._runtime.paths.file("plugin-startups")))
        survivors.terminate()
        plugins = await self.usable()
        if self.registry.problem is not None:
            log.warning("%s", self.registry.problem)
        state = self._runtime.store.committed
        context = context_of(state, state.focused_pane, invocation_source="startup")
        for plugin in plugins:
            for step in plugin.startup:
                if runs_here(plugin, step):
                    run = self.runner.start(plugin, step.command, context, event="startup")
                    run.on_spawn = survivors.note


async def _run_queue(queue: HookQueue, scope: trio.CancelScope) -> None:
    with scope:
        await supervise(f"the hooks of {queue.plugin_id}", queue.run)
