"""Running git without holding up the caller's event loop."""

import os
import subprocess
from functools import partial

import trio

# Set when the session was started from a hook or an alias; they would override `-C`.
_OUTER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX")
_LONGEST_COMPLAINT = 4096
_LAST_WORDS_SECONDS = 0.5


class GitError(Exception):
    """Git's own message, or why it could not run."""


async def git(
    directory: str, *arguments: str, trust: bool = False, stdin: int = subprocess.DEVNULL
) -> str:
    """Git's output. `trust` lets it use a repository that belongs to another user."""
    env = {name: value for name, value in os.environ.items() if name not in _OUTER_REPOSITORY}
    start = partial(
        trio.run_process,
        ["git", *(["-c", "safe.directory=*"] if trust else []), "-C", directory, *arguments],
        env=env | {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0"},
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        check=False,
    )
    output, complaint = bytearray(), bytearray()
    try:
        async with trio.open_nursery() as nursery:
            process = await nursery.start(start)
            nursery.start_soon(_collect, process.stderr, complaint)
            await _collect(process.stdout, output)
            await process.wait()
            # A hook may have left something running that holds on to standard error.
            nursery.cancel_scope.relative_deadline = _LAST_WORDS_SECONDS
    except* (OSError, ValueError) as errors:
        failure = f"cannot run git: {errors.exceptions[0]}"
    else:
        if process.returncode == 0:
            return os.fsdecode(bytes(output))
        failure = os.fsdecode(bytes(complaint[-_LONGEST_COMPLAINT:])).strip()
    raise GitError(failure or f"git {arguments[0]} failed")


async def _collect(stream: trio.abc.ReceiveStream, into: bytearray) -> None:
    async with stream:
        async for chunk in stream:
            into += chunk
