"""What the actors of one session share."""

import contextlib
import functools
import itertools
import time
from collections.abc import Callable

import trio

from herdr.actors.bulletin import Bulletin
from herdr.actors.exits import ShutdownWatch
from herdr.actors.keeper_link import KeeperLink
from herdr.actors.pacing import Traffic
from herdr.actors.pane_files import PaneFiles
from herdr.actors.store import Store
from herdr.agents.catalog import Catalog
from herdr.config import Config
from herdr.events import ids
from herdr.events.tabs import Rect, Stage
from herdr.host.paths import agent_downloads_dir, agent_overrides_dir
from herdr.model import Change, Command, Refused
from herdr.terminal.notices import Host
lazy from herdr.actors.pane import PaneActor


class Runtime:
    def __init__(
        self, store: Store, keeper: KeeperLink, config: Config, nursery: trio.Nursery
    ) -> None:
        self.store = store
        self.keeper = keeper
        self.config = config
        # For work that must outlive the request or the actor that began it.
        self.nursery = nursery
        self.paths = keeper.paths
        self.pane_files = PaneFiles(keeper.paths)
        self.bulletin = Bulletin()
        # By terminal id. A pane that could not be restored has none.
        self.panes: dict[str, PaneActor] = {}
        self.change_listeners: set[Callable[[Change], None]] = set()
        # Called with a terminal id when a command there may have finished or changed directory.
        self.activity_listeners: set[Callable[[str], None]] = set()
        # These three are the foreground client's.
        self.client_stage: Stage | None = None
        self.host = Host()
        self.host_focused = True
        self.shutdown_watch = ShutdownWatch()
        self.traffic = Traffic(nursery)
        self.replay_turn = trio.Lock()
        self.resume_turn = trio.Lock()
        self.git_turn = trio.CapacityLimiter(2)
        self._terminal_counter = itertools.count()
        store.listen(self._on_change)

    def _on_change(self, change: Change) -> None:
        for listener in list(self.change_listeners):
            listener(change)

    @functools.cached_property
    def kinds(self) -> Catalog:
        return Catalog(agent_overrides_dir(), agent_downloads_dir())

    def reload_kinds(self) -> None:
        vars(self).pop("kinds", None)

    @property
    def stage(self) -> Stage:
        """The room that a new tab gets."""
        server = self.config.server
        return self.client_stage or Stage(Rect(0, 0, server.headless_cols, server.headless_rows))

    def new_terminal_id(self) -> str:
        return ids.terminal_id(time.time_ns() // 1000, next(self._terminal_counter))

    def observe(self, fact: Command, cause: str = "") -> None:
        """Record something that nobody waits for. If the disk refuses, it is observed again."""
        with contextlib.suppress(Refused):
            self.store.execute(fact, cause)
