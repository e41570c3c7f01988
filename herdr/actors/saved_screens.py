"""Copies of panes' text on disk, for `experimental.pane_history`. One private file a pane."""

import contextlib
import os
import shutil
from collections.abc import Container
from pathlib import Path

from herdr.host.files import write_atomically
from herdr.host.paths import SessionPaths
from herdr.terminal.emulator import Terminal

SAVED_LINES = 10_000
SAVED_BYTES = 1024 * 1024


def text_to_save(terminal: Terminal) -> bytes:
    """The newest whole lines, as output that prints them."""
    is_long = terminal.device.history.line_count > SAVED_LINES
    text = terminal.ansi_since(terminal.top_mark() - SAVED_LINES if is_long else 0)
    return text if len(text) <= SAVED_BYTES else text[-SAVED_BYTES:].partition(b"\n")[2]


class SavedScreens:
    def __init__(self, paths: SessionPaths) -> None:
        self._directory = Path(paths.pane_history)

    def read(self, terminal: str) -> bytes:
        try:
            return (self._directory / terminal).read_bytes()
        except OSError:
            return b""

    def write(self, terminal: str, text: bytes) -> None:
        write_atomically(self._directory / terminal, text)

    def keep_only(self, terminals: Container[str]) -> None:
        with contextlib.suppress(FileNotFoundError):
            for name in os.listdir(self._directory):
                if name not in terminals:
                    os.unlink(self._directory / name)

    def delete_all(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            shutil.rmtree(self._directory)
