import trio

from herdr.actors.pacing import CROWD, MOST_IN_A_TICK, Pace, Traffic


async def trickle(paces, frames=30):
    for _ in range(frames):
        await trio.sleep(0.1)
        for pace in paces:
            pace.note_output(100)


async def test_only_a_crowd_of_unattended_trickles_waits_for_a_tick(nursery, autojump_clock):
    traffic = Traffic(nursery)
    paces = [Pace(traffic) for _ in range(CROWD)]

    def waiting():
        return [pace.can_wait_for_tick for pace in paces]

    await trickle(paces[1:])
    assert not any(waiting())
    await trickle(paces)
    assert all(waiting())

    wanted, bursting, asking, _ = paces
    wanted.last_interest = trio.current_time()
    bursting.note_output(MOST_IN_A_TICK)
    asking.interrupt()
    assert waiting() == [False, False, False, True]

    await trickle(paces)
    assert all(waiting())
    await trio.sleep(1)
    assert not any(waiting())
