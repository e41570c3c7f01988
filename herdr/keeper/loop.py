"""The keeper's event loop: descriptors, timers and signals on one thread, so forking is safe."""

import logging
import os
import selectors
import signal
import socket
import time
from collections.abc import Callable, Sequence
from functools import partial

from herdr.keeper.wire import Channel, Message

log = logging.getLogger(__name__)

Callback = Callable[[], None]


class Loop:
    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()
        self._timers: dict[Callback, float] = {}
        self._signal_handlers: dict[int, Callback] = {}
        self._signal_fd, wakeup_fd = os.pipe()
        os.set_blocking(wakeup_fd, False)
        signal.set_wakeup_fd(wakeup_fd, warn_on_full_buffer=False)
        self.watch(self._signal_fd, self._dispatch_signals)

    def watch(self, fd: int, callback: Callback, writable_too: bool = False) -> None:
        events = selectors.EVENT_READ | (selectors.EVENT_WRITE if writable_too else 0)
        change = self._selector.modify if self._watches(fd) else self._selector.register
        change(fd, events, callback)

    def forget(self, fd: int) -> None:
        if self._watches(fd):
            self._selector.unregister(fd)

    def _watches(self, fd: int) -> bool:
        return fd in self._selector.get_map()

    def call_within(self, seconds: float, callback: Callback) -> None:
        """Call `callback` once after `seconds`, or sooner if it is already due sooner."""
        due = time.monotonic() + seconds
        self._timers[callback] = min(due, self._timers.get(callback, due))

    def cancel(self, callback: Callback) -> None:
        self._timers.pop(callback, None)

    def on_signal(self, number: int, callback: Callback) -> None:
        self._signal_handlers[number] = callback
        signal.signal(number, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])

    def _dispatch_signals(self) -> None:
        for number in dict.fromkeys(os.read(self._signal_fd, 4096)):
            if number in self._signal_handlers:
                _guarded(self._signal_handlers[number])

    def run_until(self, finished: Callable[[], bool]) -> None:
        while not finished():
            timeout = min(self._timers.values()) - time.monotonic() if self._timers else None
            for key, _ in self._selector.select(timeout):
                # An earlier callback of this round may have closed the descriptor.
                current = self._selector.get_map().get(key.fd)
                if current and current.data == key.data:
                    _guarded(key.data)
            now = time.monotonic()
            for callback in list(self._timers):
                if self._timers.get(callback, float("inf")) <= now:
                    del self._timers[callback]
                    _guarded(callback)


def _guarded(callback: Callback) -> None:
    try:
        callback()
    except Exception:
        # Every pane ends with this process, so no single failure may end it.
        log.exception("the keeper failed at one task and carries on")


class Peer:
    """A channel that the loop serves."""

    def __init__(self, loop: Loop, sock: socket.socket, handle: Callable[[Message], None]) -> None:
        self._loop = loop
        self._channel = Channel(sock)
        self._handle = handle
        self.closed = False
        self._watch()

    def send(self, op: str, fds: Sequence[int] = (), **fields: object) -> None:
        if not self.closed:
            self._channel.send(op, fds, **fields)
            self._watch()

    def serve(self) -> None:
        if self.closed:
            return
        self._channel.flush()
        self._watch()
        handle = self._handle
        for message in self._channel.receive():
            _guarded(partial(handle, message))
        if self._channel.ended:
            self.close()

    def close(self) -> None:
        if not self.closed:
            self.closed = True
            self._loop.forget(self._channel.socket.fileno())
            self._channel.socket.close()
            # It refers back to us, and the keeper makes too little garbage to collect often.
            self._handle = lambda _: None

    def _watch(self) -> None:
        self._loop.watch(self._channel.socket.fileno(), self.serve, bool(self._channel.unsent))
