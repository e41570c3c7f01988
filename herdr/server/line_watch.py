"""Seeing every line that a pane prints."""

import contextlib
from collections.abc import Iterator

import trio

from herdr.actors.flag import Flag, listening
from herdr.actors.pane import PaneActor
from herdr.actors.pane_output import MAX_LEAD, Follower

# Output that keeps coming is looked at in batches, each of which costs a screenful of work.
BATCH_SECONDS = 0.005
# A line that has not ended is read again at every look, so a long one is left to grow first.
LONG_LINE = 32 * 1024
LONG_LINE_SECONDS = 0.25


class LineWatch:
    """While one is open, the pane's output cannot outrun it, so do not wait on a client inside."""

    def __init__(self, pane: PaneActor) -> None:
        self.screen = pane.screen
        self.follower = Follower(pane.screen.terminal.revision)
        self.changed = Flag()
        self._remember_screen()
        self._seen = (self.follower.revision, pane.screen.offset)
        self._seen_at = 0.0

    def _remember_screen(self) -> None:
        # From the top, not the cursor: a program may go back up and print there.
        self._top = self.screen.terminal.top_mark()
        self._known = self.screen.terminal.lines_since(self._top)

    @property
    def has_news(self) -> bool:
        return (self.screen.terminal.revision, self.screen.offset) != self._seen

    @property
    def _lead(self) -> int:
        return self.screen.terminal.revision - self.follower.revision

    async def next_lines(self) -> list[str]:
        """After new output, the lines that are new or changed. Refuses if the pane closes."""
        self.follower.revision = self._seen[0]
        self.follower.advanced.set()
        while not self.has_news:
            await self.changed.wait()
        if self._known and (size := len(self._known[0])) > LONG_LINE:
            with trio.move_on_after(LONG_LINE_SECONDS):
                while self._lead < min(size, MAX_LEAD):
                    await self.changed.wait()
        await trio.sleep_until(self._seen_at + BATCH_SECONDS * (self._lead < MAX_LEAD))
        terminal = self.screen.terminal
        lines, known = terminal.lines_since(self._top), self._known
        self._remember_screen()
        self._seen, self._seen_at = (terminal.revision, self.screen.offset), trio.current_time()
        changed = [line for line, was in zip(lines, known, strict=False) if line != was]
        return changed + lines[len(known) :]


@contextlib.contextmanager
def watching_lines(pane: PaneActor) -> Iterator[LineWatch]:
    watch = LineWatch(pane)
    pane.output.followers.add(watch.follower)
    try:
        with listening(pane.screen.watchers, watch.changed.set):
            yield watch
    finally:
        pane.output.followers.discard(watch.follower)
        watch.follower.advanced.set()
