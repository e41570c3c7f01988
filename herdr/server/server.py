"""The parts of a running server, as handlers reach them."""

import logging
from collections.abc import Awaitable, Callable, Collection

import trio

from herdr.actors.keeper_link import KeeperLink
from herdr.actors.pane import strip_spinner
from herdr.actors.runtime import Runtime
from herdr.actors.session import SessionActor
from herdr.actors.store import Store
from herdr.config import Config, Loaded, load_config
from herdr.config.loading import ConfigError, read_text
from herdr.host.paths import config_file
from herdr.model import Refused, Session
from herdr.protocol import stream
from herdr.server.audience import Audience
from herdr.server.new_panes import plan_workspace
from herdr.server.plugin_host import PluginHost
from herdr.views.describe import NOT_LIVE, Describer, Live

log = logging.getLogger(__name__)

FAREWELL_SECONDS = 1.0

Service = Callable[["Server"], Awaitable[None]]
SERVICES: list[Service] = []


def service(run: Service) -> Service:
    """Run this beside the sockets, once the session is restored, and again if it fails."""
    SERVICES.append(run)
    return run


def _load(previous: Config | None, kinds: Collection[str] = ()) -> tuple[Loaded, str]:
    """The settings, and the text from which clients load theirs."""
    try:
        text = read_text(config_file())
    except ConfigError:
        return load_config(config_file(), previous), ""
    return load_config(config_file(), previous, kinds, text), text


class Server:
    def __init__(self, store: Store, keeper: KeeperLink, nursery: trio.Nursery) -> None:
        loaded, text = _load(None)
        self.runtime = Runtime(store, keeper, loaded.config, nursery)
        self.session = SessionActor(self.runtime)
        self.audience = Audience(self.runtime, self.session)
        self.plugins = PluginHost(self.runtime)
        self.keys_in_flight: dict[str, trio.Event] = {}
        self.stopping = False
        self.finished = trio.Event()
        self._opening_first = trio.Lock()
        self._post_settings(text)

    def reload_config(self) -> Loaded:
        loaded, text = _load(self.runtime.config, [kind.id for kind in self.runtime.kinds])
        self.runtime.config = loaded.config
        self._post_settings(text)
        return loaded

    def _post_settings(self, text: str) -> None:
        self.runtime.bulletin.withdraw(stream.Settings)
        self.runtime.bulletin.post(stream.Settings(config_file(), text))

    def describe(self, state: Session | None = None) -> Describer:
        """With live fields. By default, of the committed state."""
        return Describer(state or self.runtime.store.committed, self._live)

    def _live(self, terminal_id: str) -> Live:
        actor = self.runtime.panes.get(terminal_id)
        if actor is None:
            return NOT_LIVE
        screen = actor.screen
        return Live(
            revision=screen.hand_out_revision(),
            scroll=screen.scroll_info(),
            title=screen.terminal.title or None,
            stripped_title=strip_spinner(screen.terminal.title) or None,
            foreground_cwd=actor.foreground_cwd(),
            last_output_at=screen.last_output_at,
            command=actor.held.command,
        )

    async def open_first_workspace(self, cwd: str | None) -> Refused | None:
        """Open a workspace if there is none. Returns why that failed, if it did."""
        async with self._opening_first:
            if not self.runtime.store.newest.workspaces and not self.stopping:
                try:
                    await self.session.change(await plan_workspace(self.runtime, cwd))
                except Refused as refusal:
                    log.warning("cannot open a first workspace: %s", refusal)
                    return refusal
        return None

    async def stop(self) -> None:
        """End the session. Its panes stay in the journal, so the next start restores them."""
        if self.stopping:
            return
        self.stopping = True
        self.runtime.keeper.stop()
        for pane in self.runtime.panes.values():
            pane.directory.look()
            pane.stop()
        with trio.move_on_after(FAREWELL_SECONDS):
            await self.audience.dismiss(stream.Goodbye("stopped", "the session has stopped"))
        self.finished.set()
