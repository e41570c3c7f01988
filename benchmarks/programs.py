"""What real programs print on a terminal, captured afresh for each run."""

import contextlib
import os
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ptyprocess import PtyProcess

from herdr.terminal.emulator import Terminal
from herdr.terminal.sequences import STEP
from tests.recordings import NAMES, Recording

PROJECT = Path(__file__).parents[1]
# As in the recordings. It fits a pane of each multiplexer.
COLS, ROWS = 120, 40


def _printed_by(command: str) -> bytes:
    output = bytearray()
    with tempfile.TemporaryDirectory() as home:
        env = {"PATH": os.environ["PATH"], "HOME": home, "TERM": "xterm-256color", "PAGER": "cat"}
        env |= {"LANG": "C.UTF-8", "PYTHON": sys.executable, **_python_directories()}
        process = PtyProcess.spawn(
            ["sh", "-c", command], str(PROJECT), env, dimensions=(ROWS, COLS)
        )
        with contextlib.closing(process), contextlib.suppress(EOFError):
            while True:
                output += process.read(1 << 16)
    return bytes(output)


def _python_directories() -> dict[str, str]:
    return {name.upper(): sysconfig.get_path(name) for name in ("include", "stdlib")}


def _is_query(token: str) -> bool:
    terminal = Terminal(2, 1, history_limit=4096)
    terminal.feed(token.encode())
    return bool(terminal.take_replies())


def _recorded(program: str) -> bytes:
    """Without its queries: `cat` would leave their answers to the shell."""
    recordings = [Recording(name) for name in NAMES if name.startswith(program)]
    steps = STEP.findall(b"".join(each.output(0, None) for each in recordings).decode())
    queries = set(filter(_is_query, {token for _, token, _, _ in steps}))
    return "".join(part for step in steps for part in step if part not in queries).encode()


_COMMANDS = {
    "`git log -p`": "git log -p",
    "compiler warnings": 'cc -fsyntax-only -Wall -Wtraditional -Wpadded "$INCLUDE/Python.h"',
    "`pytest -v`": '"$PYTHON" -m pytest -v -p no:cacheprovider tests/unit',
    "`grep -rn`": 'grep -rn --color --include="*.py" self herdr',
    "C headers, with tabs": "cat /usr/include/*.h",
    "`ls -R`": 'ls -R --color "$STDLIB"',
    "progress bars of `git clone`": 'git clone --no-local --progress . "$HOME/clone"',
}
OUTPUTS: dict[str, Callable[[], bytes]] = {
    **{work: partial(_printed_by, command) for work, command in _COMMANDS.items()},
    **{
        f"recordings of {name}": partial(_recorded, name.split()[0].lower())
        for name in ("Claude Code", "Codex", "Gemini CLI", "OpenCode")
    },
}


def repeated(output: bytes, size: int) -> bytes:
    """A file of at least `size` bytes whose `cat` gives a terminal this output, again and again."""
    written = output.replace(b"\r\n", b"\n")
    return written * -(-size // len(written))
