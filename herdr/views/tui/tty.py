"""The user's own terminal: taking it over, reading it, writing to it and giving it back."""

import contextlib
import os
import select
import termios
import tty
from collections.abc import Iterator

import trio

from herdr.terminal.decoder import ESCAPE_TIMEOUT, InputDecoder, InputEvent

STDIN, STDOUT = 0, 1
ALL_MOTION, _CLICKS_AND_DRAGS = 1003, 1002
_FALLBACK_SIZE = (80, 24)
# The alternate screen, paste brackets, focus reports and colour scheme reports.
_MODES = (1049, 2004, 1004, 2031)
_PUSH_TITLE, _POP_TITLE = "\x1b[22;0t", "\x1b[23;0t"
_MOUSE_OFF = "\x1b[?1003l\x1b[?1002l\x1b[?1000l\x1b[?1006l"
_COLOUR_QUERIES = "\x1b]10;?\x1b\\\x1b]11;?\x1b\\" + "".join(
    f"\x1b]4;{index};?\x1b\\" for index in range(16)
)


class TerminalGone(Exception):
    """The terminal was closed, or its connection dropped."""


class Tty:
    def __init__(self) -> None:
        self._decoder = InputDecoder()
        self._mouse_tracking = 0
        self._title: str | None = None

    @property
    def size(self) -> tuple[int, int]:
        try:
            cols, rows = os.get_terminal_size(STDOUT)
        except OSError as error:
            raise TerminalGone from error
        return (cols, rows) if cols and rows else _FALLBACK_SIZE

    @contextlib.contextmanager
    def taken_over(self) -> Iterator[None]:
        """Raw input and our own screen, undone however the block ends."""
        saved = termios.tcgetattr(STDIN)
        other_keys = _modify_other_keys_level()
        try:
            # TCSADRAIN keeps what the user typed while we were starting.
            tty.setraw(STDIN, termios.TCSADRAIN)
            self.write(
                "".join(f"\x1b[?{mode}h" for mode in _MODES)
                + f"{_PUSH_TITLE}\x1b[?7l\x1b[>7u"
                + (f"\x1b[>4;{other_keys}m" if other_keys else "")
                + "\x1b[?996n\x1b[16t"
            )
            self.ask_colours()
            yield
        finally:
            with contextlib.suppress(TerminalGone, termios.error):
                self.write(
                    f"\x1b[?2026l{_MOUSE_OFF}\x1b[<u"
                    + ("\x1b[>4m" if other_keys else "")
                    + f"\x1b[m\x1b[?7h\x1b[0 q\x1b[?25h{_POP_TITLE}"
                    + "".join(f"\x1b[?{mode}l" for mode in reversed(_MODES))
                )
                # TCSAFLUSH drops reports that are already on their way to us, not the shell.
                termios.tcsetattr(STDIN, termios.TCSAFLUSH, saved)

    def ask_colours(self) -> None:
        self.write(_COLOUR_QUERIES)

    def track_mouse(self, wanted: int, capture: bool) -> None:
        """Ask for what a program has `wanted`, and with `capture` for clicks and drags at least.

        Plain motion (1003) wakes us for every cell, so it is on only while something uses it.
        """
        mode = max(wanted, _CLICKS_AND_DRAGS) if wanted or capture else 0
        if mode != self._mouse_tracking:
            self._mouse_tracking = mode
            self.write(_MOUSE_OFF + (f"\x1b[?1000h\x1b[?{mode}h\x1b[?1006h" if mode else ""))

    def set_title(self, title: str | None) -> None:
        """None gives back the title that the terminal had."""
        if title is None and self._title is not None:
            self.write(_POP_TITLE + _PUSH_TITLE)
        elif title is not None and title != self._title:
            self.write(f"\x1b]0;{''.join(filter(str.isprintable, title))}\a")
        self._title = title

    def write(self, text: str) -> None:
        """Blocks while the terminal is behind; the server then skips frames for us.

        The descriptor is shared with the user's shell, so we never make it non-blocking.
        """
        data = memoryview(text.encode(errors="replace"))
        while data:
            try:
                data = data[os.write(STDOUT, data) :]
            except BlockingIOError:
                select.select([], [STDOUT], [])
            except OSError as error:
                raise TerminalGone from error

    async def events(self) -> list[InputEvent]:
        """Wait for what the user does next."""
        if self._decoder.ambiguous:
            with trio.move_on_after(ESCAPE_TIMEOUT):
                await trio.lowlevel.wait_readable(STDIN)
            # Asked again, since a busy machine can be late for both the bytes and the timeout.
            if not select.select([STDIN], [], [], 0)[0]:
                return self._decoder.flush()
        else:
            await trio.lowlevel.wait_readable(STDIN)
        try:
            data = os.read(STDIN, 1 << 16)
        except BlockingIOError:
            return []
        except OSError as error:
            raise TerminalGone from error
        if not data:
            raise TerminalGone
        return self._decoder.feed(data)


def has_truecolour() -> bool:
    """tmux converts for the terminal outside it, so it always counts."""
    term = os.environ.get("TERM", "")
    return (
        os.environ.get("COLORTERM", "").lower() in ("truecolor", "24bit")
        or "TMUX" in os.environ
        or term.endswith("-direct")
        or any(name in term for name in ("kitty", "ghostty", "alacritty", "wezterm", "foot"))
        or os.environ.get("LC_TERMINAL") == "iTerm2"
        or "WT_SESSION" in os.environ
    )


def _modify_other_keys_level() -> int:
    """For the terminals that tell shift+enter from enter, but not by the kitty protocol."""
    if "TMUX" in os.environ or "XTERM_VERSION" in os.environ:
        return 2
    return 1 if os.environ.get("TERM_PROGRAM") == "WezTerm" else 0
