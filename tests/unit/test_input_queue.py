"""When input counts as handed over to a pane's terminal."""

import os
import tty

import trio
from trio.testing import MockClock, wait_all_tasks_blocked

from herdr.actors.input_queue import FLUSH_PATIENCE, InputQueue

MORE_THAN_A_TERMINAL_HOLDS = b"x" * 500_000


def test_a_flush_waits_for_a_program_that_reads_and_only_once_for_one_that_does_not():
    clock = MockClock()

    async def scenario(master, program):
        queue, flushed = InputQueue(master, lambda: False), []

        async def send(data):
            queue.put(data)
            await queue.flush()
            flushed.append(len(data))

        async with trio.open_nursery() as running:
            running.start_soon(queue.run)
            async with trio.open_nursery() as sending:
                sending.start_soon(send, MORE_THAN_A_TERMINAL_HOLDS)
                await wait_all_tasks_blocked()
                assert flushed == []
                clock.jump(FLUSH_PATIENCE)
            await send(b"y")  # The clock stands still, so any wait would last for ever.
            assert flushed == [len(MORE_THAN_A_TERMINAL_HOLDS), 1]

            received = b""
            while not received.endswith(b"y"):
                received += await trio.to_thread.run_sync(os.read, program, 65536)
                clock.jump(FLUSH_PATIENCE)
            assert received == MORE_THAN_A_TERMINAL_HOLDS + b"y"
            queue.close()
            running.cancel_scope.cancel()

    master, program = os.openpty()
    with open(master, "rb", buffering=0), open(program, "rb", buffering=0):
        tty.setraw(program)
        os.set_blocking(master, False)
        trio.run(scenario, master, program, clock=clock)
