"""An actor: a task with a bounded mailbox, which a bug restarts without touching the others."""

import functools
import logging
from collections.abc import Awaitable, Callable
from typing import Any, Concatenate

import trio

from herdr.model import Refused

log = logging.getLogger(__name__)

MAILBOX_SIZE = 64
FIRST_RESTART_DELAY, LONGEST_RESTART_DELAY = 0.01, 5.0


async def supervise(name: str, run: Callable[[], Awaitable[object]]) -> None:
    """Run until it returns, starting again after each exception."""
    delay = FIRST_RESTART_DELAY
    while True:
        started = trio.current_time()
        try:
            await run()
            return
        except* Exception:
            log.exception("%s failed and will restart", name)
        if trio.current_time() - started > LONGEST_RESTART_DELAY:
            delay = FIRST_RESTART_DELAY
        await trio.sleep(delay)
        delay = min(2 * delay, LONGEST_RESTART_DELAY)


class _Letter:
    def __init__(self, work: Callable[[], Awaitable[Any]]) -> None:
        self.work = work
        self.result: Any = None
        self.refusal: Refused | None = None
        self.answered = trio.Event()

    def refuse(self, refusal: Refused) -> None:
        self.refusal = refusal
        self.answered.set()


class Actor:
    """Subclasses mark methods with `@message`, and put their own initiative in `live`."""

    def __init__(self, name: str, gone: Refused) -> None:
        """`gone` answers whatever is asked once the actor has stopped."""
        self.name = name
        self._gone = gone
        self._mailbox, self._inbox = trio.open_memory_channel[_Letter](MAILBOX_SIZE)
        self._current: _Letter | None = None
        self._scope = trio.CancelScope()
        self.stopped = trio.Event()

    async def live(self) -> None:
        """Runs beside the mailbox, afresh after each restart."""

    async def run(self) -> None:
        """Until `stop`."""
        try:
            with self._scope:
                await supervise(self.name, self._serve)
        finally:
            self._mailbox.close()
            if self._current is not None:
                self._current.refuse(self._refusal())
            while self._inbox.statistics().current_buffer_used:
                self._inbox.receive_nowait().refuse(self._refusal())
            self.stopped.set()

    def stop(self) -> None:
        """A task that is already due to run still takes that step: see `stopped`."""
        self._scope.cancel()

    async def ask[T](self, work: Callable[[], Awaitable[T]]) -> T:
        """Have the actor do `work` in its turn. It does so even if the caller stops waiting."""
        letter = _Letter(work)
        try:
            await self._mailbox.send(letter)
        except trio.ClosedResourceError:
            raise self._refusal() from None
        await letter.answered.wait()
        if letter.refusal is not None:
            raise letter.refusal
        result: T = letter.result
        return result

    async def _serve(self) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self.live)
                async for letter in self._inbox:
                    self._current = letter
                    await self._answer(letter)
                    self._current = None
        except Exception:
            if self._current is not None:
                self._current.refuse(Refused("internal_error", f"{self.name} failed; see the log"))
                self._current = None
            raise

    @staticmethod
    async def _answer(letter: _Letter) -> None:
        try:
            letter.result = await letter.work()
        except Refused as refusal:
            letter.refusal = refusal
        letter.answered.set()

    def _refusal(self) -> Refused:
        return Refused(self._gone.code, self._gone.message)


def message[A: Actor, **P, T](
    method: Callable[Concatenate[A, P], Awaitable[T]],
) -> Callable[Concatenate[A, P], Awaitable[T]]:
    """Calls to this method go through the actor's mailbox, one at a time."""

    @functools.wraps(method)
    async def ask(self: A, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.ask(lambda: method(self, *args, **kwargs))

    return ask
