"""Catching up with a pane's screen and history in the background, once its output has eased.

Output waits unemulated, and a flood leaves its rows uncounted. Without this, the first listing
of panes would do that work for all at once, and so would the first after each server restart.
"""

import trio

from herdr.actors.flag import Flag, listening
from herdr.actors.screen import Screen

BURST_BYTES = 128 * 1024
LULL_SECONDS = 0.1
WORTH_CATCHING_UP = 2048
SILENCE_SECONDS = 2.0


async def catch_up_in_silence(screen: Screen) -> None:
    terminal, due = screen.terminal, Flag()

    def note_change() -> None:
        if terminal.waiting > WORTH_CATCHING_UP:
            due.set()

    with listening(screen.watchers, note_change):
        while True:
            await due.wait()
            await trio.sleep(SILENCE_SECONDS)
            if not due.raised:
                terminal.catch_up()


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
