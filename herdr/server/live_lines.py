"""Pushed lines that come from screens, not from the journal. They have no `seq`."""

import itertools
from collections.abc import Awaitable, Callable, Hashable
from functools import partial

import trio

from herdr.actors.bulletin import Key
from herdr.actors.flag import Flag, listening
from herdr.actors.pane import PaneActor
from herdr.model import Refused
from herdr.protocol import pushed, stream
from herdr.protocol.methods.events import Subscription
from herdr.server.call import Call
from herdr.server.line_watch import BATCH_SECONDS, watching_lines
from herdr.server.matching import Matcher
from herdr.server.reading import read_screen, searched_source

MAX_UNREAD = 256

# A line is made when it is sent, so that it is never older than a journal line before it.
Maker = Callable[[], pushed.Data | pushed.Dotted | None]


class LiveLines:
    def __init__(self, call: Call, wake: Flag) -> None:
        self._call = call
        self._wake = wake
        self._unread: dict[Hashable, Maker] = {}
        self._counter = itertools.count()

    def take(self) -> list[pushed.Line]:
        makers, self._unread = self._unread.values(), {}
        return [pushed.line(data) for make in makers if (data := make())]

    def _add(self, key: Hashable, make: Maker) -> None:
        self._unread[key] = make
        self._wake.set()

    def source_for(self, entry: Subscription) -> Callable[[], Awaitable[None]]:
        """Check an entry now, and get the task that serves it until its pane closes."""
        if entry.pane_id is None:
            raise Refused("invalid_request", f"{entry.type} needs a pane_id")
        _, pane = self._call.running_pane(entry.pane_id)
        if entry.type == pushed.ScrollChanged.event:
            return partial(_until_closed, partial(self._follow_scroll, pane))
        if entry.match is None:
            raise Refused("invalid_request", f"{entry.type} needs a match")
        return partial(
            _until_closed, partial(self._follow_output, pane, entry, Matcher(entry.match))
        )

    async def follow_titles(self) -> None:
        bulletin = self._call.runtime.bulletin
        known = {
            key: message.stripped
            for key, message in bulletin.standing.items()
            if isinstance(message, stream.Title)
        }

        def on_post(key: Key, message: stream.Message) -> None:
            if isinstance(message, stream.Title) and known.get(key, "") != message.stripped:
                known[key] = message.stripped
                for closed in known.keys() - bulletin.standing.keys():
                    del known[closed]
                self._add(key, partial(self._pane_updated, message.terminal))

        with listening(bulletin.readers, on_post):
            await trio.sleep_forever()

    def _pane_updated(self, terminal: str) -> pushed.Data | None:
        pane, describe = self._call.state.terminal_pane(terminal), self._call.describe()
        return (
            pushed.PaneUpdated(describe.pane(pane), describe.agent_if_any(pane)) if pane else None
        )

    async def _follow_scroll(self, actor: PaneActor) -> None:
        changed, scroll = Flag(), actor.screen.scroll_info()

        def make() -> pushed.Dotted | None:
            pane = self._call.state.terminal_pane(actor.terminal_id)
            return pushed.ScrollChanged(pane.id, pane.workspace, scroll) if pane else None

        with listening(actor.screen.watchers, changed.set):
            while True:
                await changed.wait()
                if scroll != (scroll := actor.screen.scroll_info()):
                    self._add((pushed.ScrollChanged, actor.terminal_id), make)
                await trio.sleep(BATCH_SECONDS)

    async def _follow_output(self, pane: PaneActor, entry: Subscription, matcher: Matcher) -> None:
        """A line when something starts to match, and again only after nothing has."""
        source, armed = searched_source(entry.source), True
        printed: list[str] = []
        with watching_lines(pane) as watch:
            while True:
                window = read_screen(self._call.runtime, pane, source, entry.lines)
                showing = await matcher.first(window.text.splitlines())
                line = await matcher.first(printed) if armed and showing is None else showing
                if armed and line is not None:
                    self._add_match(pushed.OutputMatched(window.pane_id, line, window))
                armed = showing is None
                printed = await watch.next_lines()

    def _add_match(self, matched: pushed.OutputMatched) -> None:
        if len(self._unread) > MAX_UNREAD + len(self._call.runtime.panes):
            raise Refused("events_lost", "output matches came faster than they were read")
        self._add(next(self._counter), lambda: matched)


async def _until_closed(follow: Callable[[], Awaitable[None]]) -> None:
    try:
        await follow()
    except Refused as refusal:
        if refusal.code != "pane_not_found":
            raise
