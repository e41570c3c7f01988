"""Worktree commands, in Herdr's spellings and in those of its guides."""

import os

from herdr.cli.parse import absolute
from herdr.protocol.command_line import command
lazy from herdr.cli.call import Call


@command(
    "worktree remove",
    "[name]",
    method="worktree.remove",
    flags={"--cwd --repo": "cwd"},
    at_least_one="NAME --workspace",
    at_most_one="NAME --workspace",
)
def remove(call: Call) -> None:
    """Delete a worktree's checkout and close its workspace. The branch stays.

    NAME is the checkout's directory name (`feature-login` for the branch `feature/login`), its
    branch, or its path.
    """
    name = call.params.get("name", "")
    if name.endswith(os.sep) or name.split(os.sep)[0] in (os.curdir, os.pardir):
        call.params["name"] = absolute(name)
    call.send()
