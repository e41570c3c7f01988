"""The clipboard of the machine that the user sits at."""

import base64
import os
from collections.abc import Callable

from herdr.host.desktop import MACOS, first_that_works

# Where one of these is set, this machine's clipboard is not the user's; the terminal's is.
_SEATED_ELSEWHERE = (
    "SSH_CONNECTION",
    "SSH_TTY",
    "WSL_DISTRO_NAME",
    "WSL_INTEROP",
    "VSCODE_IPC_HOOK_CLI",
)
_COPIERS = [
    ("WAYLAND_DISPLAY", ["wl-copy", "--type", "text/plain;charset=utf-8"]),
    ("DISPLAY", ["xclip", "-selection", "clipboard", "-in"]),
    ("DISPLAY", ["xsel", "--clipboard", "--input"]),
]
_IMAGE_READERS = [
    ("WAYLAND_DISPLAY", ["wl-paste", "--type", "image/png"]),
    ("DISPLAY", ["xclip", "-selection", "clipboard", "-target", "image/png", "-out"]),
]
_PNG_SIGNATURE = b"\x89PNG"


async def copy(text: str) -> str:
    """Copy `text`. Gives what is left to write to the terminal: nothing, or an OSC 52."""
    data = text.encode(errors="replace")
    if not any(map(os.environ.get, _SEATED_ELSEWHERE)):
        commands = [["pbcopy"]] if MACOS else _usable(_COPIERS)
        if await first_that_works(commands, data) is not None:
            return ""
    return f"\x1b]52;c;{base64.b64encode(data).decode()}\a"


class Copier:
    """Copies one text at a time, and of those that wait only the newest.

    A program can ask for thousands of copies a second, and each may start a process.
    """

    def __init__(self, write_to_terminal: Callable[[str], None]) -> None:
        self._write = write_to_terminal
        self._waiting: str | None = None
        self._busy = False

    async def copy(self, text: str) -> None:
        self._waiting = text
        if self._busy:
            return
        self._busy = True
        try:
            while (newest := self._waiting) is not None:
                self._waiting = None
                self._write(await copy(newest))
        finally:
            self._busy = False


async def read_image() -> bytes | None:
    """The clipboard's picture as PNG, if it holds one."""
    if MACOS:
        script = ["osascript", "-e", "the clipboard as «class PNGf»"]
        literal = await first_that_works([script], read=True) or b""
        image = bytes.fromhex(literal.decode().strip().removeprefix("«data PNGf").rstrip("»"))
    else:
        image = await first_that_works(_usable(_IMAGE_READERS), read=True) or b""
    return image if image.startswith(_PNG_SIGNATURE) else None


def _usable(table: list[tuple[str, list[str]]]) -> list[list[str]]:
    return [command for display, command in table if os.environ.get(display)]
