import pytest
import trio
import trio.testing

from herdr.actors.actor import MAILBOX_SIZE, Actor, message
from herdr.model import Refused


class Clerk(Actor):
    def __init__(self):
        super().__init__("clerk", Refused("clerk_gone", "gone home"))
        self.lives = 0
        self.done = []

    async def live(self):
        self.lives += 1

    @message
    async def file(self, paper, seconds=0):
        await trio.sleep(seconds)
        if isinstance(paper, Exception):
            raise paper
        self.done.append(paper)
        return len(self.done)


@pytest.fixture
async def clerk(nursery):
    clerk = Clerk()
    nursery.start_soon(clerk.run)
    return clerk


async def test_a_refusal_is_an_answer_and_a_bug_is_a_restart(clerk, caplog, autojump_clock):
    with pytest.raises(Refused, match="no_stamp"):
        await clerk.file(Refused("no_stamp", "it needs a stamp"))
    assert clerk.lives == 1
    with pytest.raises(Refused, match="internal_error"):
        await clerk.file(ZeroDivisionError())
    assert await clerk.file("next") == 1
    assert clerk.lives == 2
    assert "ZeroDivisionError" in caplog.text


async def test_work_is_done_in_order_even_if_the_caller_leaves(clerk, autojump_clock):
    with trio.move_on_after(1):
        await clerk.file("slow", seconds=5)
    await clerk.file("quick")
    assert clerk.done == ["slow", "quick"]


async def test_stopping_answers_everyone_who_waits(clerk):
    codes = []

    async def wait_in_line():
        with pytest.raises(Refused) as refused:
            await clerk.file("never", seconds=100)
        codes.append(refused.value.code)

    async with trio.open_nursery() as callers:
        for _ in range(MAILBOX_SIZE + 5):
            callers.start_soon(wait_in_line)
        await trio.testing.wait_all_tasks_blocked()
        clerk.stop()
    await wait_in_line()
    assert codes == ["clerk_gone"] * (MAILBOX_SIZE + 6)
