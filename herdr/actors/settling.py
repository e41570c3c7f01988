"""Counting a pane's history in the background, once a burst of output is over.

A flood leaves its rows uncounted. Without this, the first listing of panes would count every
pane's at once, and so would the first one after each restart of the server.
"""

import trio

from herdr.actors.flag import Flag, listening
from herdr.actors.screen import Screen

BURST_BYTES = 128 * 1024
LULL_SECONDS = 0.1


async def settle_after_bursts(screen: Screen) -> None:
    terminal, due = screen.terminal, Flag(raised=True)
    revision, cols = terminal.revision, terminal.cols

    def note_change() -> None:
        if terminal.revision - revision > BURST_BYTES or terminal.cols != cols:
            due.set()

    with listening(screen.watchers, note_change):
        while True:
            await due.wait()
            revision, cols = terminal.revision, terminal.cols
            await trio.sleep(LULL_SECONDS)
            counted = False
            while not due.raised and terminal.device.history.count_a_block():
                counted = True
                await trio.lowlevel.checkpoint()
            if counted and not due.raised:
                screen.tape.checkpoint()
