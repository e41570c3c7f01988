"""Running something that takes over the terminal, and saying afterwards why it ended."""

import os
import signal
import sys
from collections.abc import Awaitable, Callable

import trio
import urwid

from herdr.views.link import Disconnected
from herdr.views.tui.tty import STDIN, STDOUT, TerminalGone

_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM)
_HARMLESS_ENDS = ("stopped", "closed")


class _Signalled(Exception):
    pass


def run_on_terminal(main: Callable[[], Awaitable[None]]) -> int:
    """The exit code. A bug in `main` propagates, with the terminal already given back."""
    if not (os.isatty(STDIN) and os.isatty(STDOUT)):
        print("herdr: the interface needs a terminal on stdin and stdout", file=sys.stderr)
        return 1
    urwid.set_encoding("utf-8")
    code = 0
    try:
        trio.run(main)
    except* Disconnected as group:
        ended = _first(group)
        assert isinstance(ended, Disconnected)
        print(f"herdr: {ended}", file=sys.stderr)
        code = int(ended.reason not in _HARMLESS_ENDS)
    except* _Signalled as group:
        code = 128 + _first(group).args[0]
    except* TerminalGone:
        code = 128 + signal.SIGHUP
    else:
        print("herdr: detached; the session keeps running", file=sys.stderr)
    return code


async def watch_signals(
    repaint: Callable[[], object], task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED
) -> None:
    with trio.open_signal_receiver(signal.SIGWINCH, signal.SIGCONT, *_ENDING_SIGNALS) as signals:
        task_status.started()
        async for number in signals:
            if number in _ENDING_SIGNALS:
                raise _Signalled(number)
            repaint()


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
