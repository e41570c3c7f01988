import os

import trio

from herdr.actors.keeper_link import Held
from herdr.actors.screen import Screen
from herdr.actors.settling import settle_after_bursts
from herdr.host.resources import shared_memory
from herdr.terminal.notices import Host
from herdr.terminal.tape import Tape


async def test_after_a_burst_the_next_server_has_no_rows_to_count(nursery, autojump_clock):
    held = Held("t", 0, -1, shared_memory(Tape.size_for(1_000_000)))

    def uncounted_after_a_restart():
        return Screen(held, Host(), after_crash=False).terminal.device.history.count_a_block()

    screen = Screen(held, Host(), after_crash=False)
    nursery.start_soon(settle_after_bursts, screen)
    await trio.sleep(1)
    screen.tape.feed(b"a line of a log\r\n" * 50_000)
    screen.changed()
    assert uncounted_after_a_restart()
    await trio.sleep(1)
    assert not uncounted_after_a_restart()
    os.close(held.tape_fd)
