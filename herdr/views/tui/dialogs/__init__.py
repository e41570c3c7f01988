"""Dialogs: one at a time, over everything else, with the keys and the mouse.

The first frame needs none, so each module loads when it is first named, as in `dialogs.goto`.
"""

import importlib

import trio

lazy from herdr.views.tui.dialogs import (
    base,
    goto,
    help,
    history,
    menu,
    prompts,
    search,
    settings,
    switcher,
    worktrees,
)

__all__ = [
    "base",
    "goto",
    "help",
    "history",
    "menu",
    "prompts",
    "search",
    "settings",
    "switcher",
    "worktrees",
]


async def load_all() -> None:
    """Ahead of use, so that each opens at once, even if an update has replaced its file."""
    for name in __all__:
        await trio.lowlevel.checkpoint()
        importlib.import_module(f"{__name__}.{name}")
