import pytest
import trio

from herdr.actors.exits import RecentInput, ShutdownWatch
from herdr.actors.keeper_link import Exit

CLEAN, FAILED, HUNG_UP = Exit(0, None), Exit(1, None), Exit(None, 1)


@pytest.mark.parametrize(
    ("typed", "seconds_later", "exit", "explained"),
    [
        ([b"e", b"x", b"it", b"\r"], 1, FAILED, True),
        ([b"\x1b[200~make; exit 1\x1b[201~\r"], 0, FAILED, True),
        ([b"\x04"], 0, FAILED, True),
        ([b"q"], 0.1, CLEAN, True),
        ([b"q"], 1, CLEAN, False),
        ([b"\x04"], 60, FAILED, False),
        ([b"exit\r"], 0, HUNG_UP, False),
        ([b"trap 'exit 1' HUP\r"], 0, FAILED, False),
        ([b"trap 'exit 0' HUP\r"], 0, CLEAN, False),
        ([], 0, CLEAN, False),
    ],
)
async def test_which_exits_were_asked_for(autojump_clock, typed, seconds_later, exit, explained):
    recent = RecentInput()
    for data in typed:
        recent.note(data)
    await trio.sleep(seconds_later)
    assert recent.explains(exit) == explained


@pytest.mark.parametrize(
    ("exits", "seconds"),
    [([Exit(None, 11)], 0), ([CLEAN, CLEAN], 0.5), ([HUNG_UP], 1), ([FAILED, HUNG_UP], 3)],
)
async def test_panes_that_fail_together_wait_longest(autojump_clock, exits, seconds):
    watch, began = ShutdownWatch(), trio.current_time()
    async with trio.open_nursery() as nursery:
        for exit in exits:
            nursery.start_soon(watch.wait_out, exit)
    assert trio.current_time() - began == pytest.approx(seconds)
