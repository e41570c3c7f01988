"""Shells: which one to start, and whether a terminal is ready for a command."""

import itertools
import os
import sys
import termios
from collections.abc import Sequence

POSIX_SHELLS = frozenset({"sh", "bash", "dash", "ash", "zsh", "ksh", "mksh"})
# These take the terminal out of canonical mode while they wait at a prompt.
LINE_EDITORS = frozenset({"bash", "zsh", "fish", "tcsh", "nu", "elvish", "xonsh", "pwsh"})
# In canonical mode the kernel drops whatever a line has beyond this.
LONGEST_CANONICAL_LINE = 4095 if sys.platform == "linux" else 1023
# How much unread output a PTY takes before its program has to wait.
PTY_OUTPUT_ROOM = 12 * 1024 if sys.platform == "linux" else 1024


def default_shell(configured: str) -> str:
    return os.path.expanduser(configured) or os.environ.get("SHELL") or "/bin/sh"


def wants_login(shell_mode: str) -> bool:
    return shell_mode == "login" or (shell_mode == "auto" and sys.platform == "darwin")


def shell_name(program: str) -> str:
    """`bash` for `/bin/bash` and for a login shell's `-bash`."""
    return os.path.basename(program).removeprefix("-")


def end_of_file_key(master_fd: int) -> bytes | None:
    """The terminal's EOF character while it is in canonical mode, else None."""
    try:
        _, _, _, local_flags, _, _, characters = termios.tcgetattr(master_fd)
    except termios.error:
        return None
    return bytes(characters[termios.VEOF]) if local_flags & termios.ICANON else None


def is_canonical(master_fd: int) -> bool:
    return end_of_file_key(master_fd) is not None


def is_interactive(argv: Sequence[str]) -> bool:
    """Whether a shell's arguments are only options: no script, and no command to run."""
    words = itertools.pairwise(argv)
    return all(
        word.startswith("-") or before in ("--rcfile", "--init-file") for before, word in words
    )
