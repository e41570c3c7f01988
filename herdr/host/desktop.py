"""Running the desktop's small programs, of which any machine has only some."""

import subprocess
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import trio

MACOS = sys.platform == "darwin"


async def first_that_works(
    commands: Iterable[Sequence[str]], stdin: bytes = b"", read: bool = False, timeout: float = 5
) -> bytes | None:
    """Try each command until one succeeds. Gives its output if `read`, or None if all fail."""
    # Clipboard owners stay behind in the background, and would hold a pipe open.
    output: dict[str, Any] = {"capture_stdout": True} if read else {"stdout": subprocess.DEVNULL}
    for command in commands:
        with trio.move_on_after(timeout):
            try:
                done = await trio.run_process(
                    command,
                    stdin=stdin,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                    **output,
                )
            except OSError, ValueError, subprocess.CalledProcessError:  # ValueError: a NUL
                continue
            return done.stdout or b""
    return None
