"""Dialogs: one at a time, over everything else, with the keys and the mouse.

The first frame needs none, so each module loads when it is first named, as in `dialogs.goto`.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

import trio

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

if TYPE_CHECKING:
    from herdr.views.tui.dialogs import (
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
else:

    def __getattr__(name: str) -> ModuleType:
        if name not in __all__:
            raise AttributeError(name)
        return importlib.import_module(f"{__name__}.{name}")


async def load_all() -> None:
    """Ahead of use, so that each opens at once, even if an update has replaced its file."""
    for name in __all__:
        await trio.lowlevel.checkpoint()
        importlib.import_module(f"{__name__}.{name}")
