"""Size-capped private log files that hold nothing a user typed or a program printed."""

import logging
import logging.handlers
import os
import sys
import traceback
from collections.abc import Iterator
from io import TextIOWrapper
from types import TracebackType
from typing import Any

from herdr.host.files import open_private

MAX_BYTES = 2 * 1024 * 1024
_LEVELS = {
    "trace": logging.DEBUG,
    "debug": logging.DEBUG,
    "info": logging.INFO,
    "warn": logging.WARNING,
    "error": logging.ERROR,
    "off": logging.CRITICAL,
}


def _level() -> int:
    """The level in HERDR_LOG, written as `debug` or `herdr=debug`."""
    return _LEVELS.get(os.environ.get("HERDR_LOG", "").rpartition("=")[2].lower(), logging.INFO)


def describe_failure(error: BaseException) -> str:
    """A traceback. Messages may quote a pane's content, so only HERDR_LOG=debug shows them."""
    if _level() == logging.DEBUG:
        return "".join(traceback.format_exception(error))
    return "".join(_without_messages(error, set()))


def _without_messages(error: BaseException, seen: set[int]) -> Iterator[str]:
    if id(error) in seen:
        return
    seen.add(id(error))
    if earlier := error.__cause__ or error.__context__:
        yield from _without_messages(earlier, seen)
    yield "Traceback (most recent call last):\n"
    yield from traceback.format_tb(error.__traceback__)
    if isinstance(error, ImportError | NameError | AttributeError):
        detail = f": {error}"  # These quote only names from our source.
    elif isinstance(error, OSError) and error.errno:
        detail = f": {os.strerror(error.errno)}"
    else:
        detail = ""
    yield f"{type(error).__name__}{detail}\n"
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions:
            yield from _without_messages(member, seen)


class _Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        return describe_failure(ei[1]).rstrip() if ei[1] else ""


class _LogFile(logging.handlers.RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        return open(
            self.baseFilename, "a", encoding="utf-8", errors="backslashreplace", opener=open_private
        )

    def handleError(self, record: logging.LogRecord) -> None:
        """A full disk costs log lines and nothing else."""


def _print_uncaught(_: object, error: BaseException, __: TracebackType | None) -> None:
    sys.stderr.write(describe_failure(error))


def log_to(path: str) -> None:
    """Send this process's logging to `path`, which keeps one older file beside it."""
    handler = _LogFile(path, maxBytes=MAX_BYTES, backupCount=1, delay=True)
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(handlers=[handler], level=_level(), force=True)
    sys.excepthook = _print_uncaught
