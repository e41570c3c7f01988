"""Starting a program on a new PTY."""

import contextlib
import errno
import os
import signal
from functools import partial
from typing import NoReturn

import ptyprocess

from herdr.host import resources
from herdr.keeper.wire import Message

# Panes never take the last descriptors: restarting the server and serving clients need some.
_SPARE_FDS = 64
_DIRECTORY_PATIENCE = 5
# Python ignores some and `nohup` another. An exec resets handled signals, but not ignored ones.
_IGNORED_SIGNALS = [
    number for number in signal.valid_signals() if signal.getsignal(number) == signal.SIG_IGN
]
_EXHAUSTED = {
    errno.EMFILE: "too many open files; close panes, or raise `ulimit -Hn` and restart the session",
    errno.ENFILE: "the system has too many open files",
    errno.ENOSPC: "the system has no free pseudo-terminal",
    errno.ENXIO: "the system has no free pseudo-terminal",
    errno.EAGAIN: "the system allows no more processes or pseudo-terminals",
}


class _Unowned(ptyprocess.PtyProcess):  # type: ignore[misc]
    """The keeper reaps and closes. The base class would, with sleeps, when it is collected."""

    def __init__(self, pid: int, fd: int) -> None:
        self.pid = pid
        self.fd = fd

    def __del__(self) -> None:
        pass


def explain(error: OSError) -> str:
    return _EXHAUSTED.get(error.errno or 0) or error.strerror or error.args[0]


def start_on_pty(request: Message, limits: resources.Limits) -> tuple[int, int]:
    """Returns the pid and the non-blocking master. Raises OSError, leaving nothing behind."""
    will_open, keeper_pid = _rehearse(), os.getpid()
    try:
        # `_become` does the exec: ptyprocess would search our PATH and overwrite argv[0].
        with resources.fd_limit_lowered(will_open):
            child = _Unowned.spawn(
                ["/bin/sh"],
                dimensions=(request["rows"], request["cols"]),
                preexec_fn=partial(_become, request, limits),
            )
    except BaseException:
        if os.getpid() != keeper_pid:
            # Some errors in the forked child escape ptyprocess. It must not go on as a keeper.
            os._exit(1)
        for fd in will_open:
            with contextlib.suppress(OSError):
                os.close(fd)
        raise
    os.set_inheritable(child.fd, False)
    os.set_blocking(child.fd, False)
    return child.pid, child.fd


def _rehearse() -> list[int]:
    """Open and close what ptyprocess will open, and return the numbers that it will get.

    When it fails it leaks those descriptors and hides the reason.
    """
    fds = list(os.pipe())
    try:
        fds += os.openpty()
    finally:
        for fd in fds:
            os.close(fd)
    limit = resources.fd_limit()
    if max(fds) >= limit - min(_SPARE_FDS, limit // 2):
        raise OSError(errno.EMFILE, os.strerror(errno.EMFILE))
    return fds


def _become(request: Message, limits: resources.Limits) -> NoReturn:
    """Runs in the forked child. Errors must be OSErrors that UTF-8 can encode, hence `!r`."""
    signal.set_wakeup_fd(-1)
    for number in _IGNORED_SIGNALS:
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    step = "set up the terminal"
    try:
        resources.restore_limits(limits)
        resources.erase_whole_characters(0)
        step = f"enter {request['cwd']!r}"
        # The keeper waits for the exec, and a dead network mount must not hold it for ever.
        signal.alarm(_DIRECTORY_PATIENCE)
        os.chdir(request["cwd"])
        signal.alarm(0)
        program, *arguments = request["argv"] or [""]
        step = f"run {program!r}"
        name = "-" + os.path.basename(program) if request["login"] else program
        os.execvpe(program, [name, *arguments], request["env"])
    except OSError as error:
        raise OSError(f"cannot {step}: {error.strerror}") from None
    except Exception as error:
        raise OSError(f"cannot {step}: {error}") from None
