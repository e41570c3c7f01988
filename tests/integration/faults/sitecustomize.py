"""Bugs for a server to have. Python loads this when its directory is on PYTHONPATH.

A file in HOME named after a trap makes that trap raise, once.
"""

import os
import signal
import sys
from pathlib import Path

TRAPS = {
    "session": ("herdr.actors.session", "perform"),
    "workspace": ("herdr.actors.workspace", "perform"),
    "pane": ("herdr.actors.pane", "PaneActor._on_output"),
    "agent": ("herdr.actors.agent.actor", "AgentActor._pause"),
    "recovery": ("herdr.actors.store", "recover"),
}
RAISES, CRASHES = b"\x1b[66z", b"\x1b[67z"


def wrap(module, path, before):
    *owners, name = path.split(".")
    __import__(module)
    owner = sys.modules[module]
    for each in owners:
        owner = getattr(owner, each)
    original = getattr(owner, name)

    def wrapped(*arguments, **options):
        before(*arguments)
        return original(*arguments, **options)

    setattr(owner, name, wrapped)


def trap(name):
    def spring(*_):
        if (trigger := Path.home() / name).exists():
            trigger.unlink()
            raise RuntimeError(f"a bug in the {name}")

    return spring


def choke(parser, data):
    if RAISES in data:
        raise ValueError(data)
    if CRASHES in data:
        signal.raise_signal(signal.SIGSEGV)


if "HERDR_KEEPER_FD" in os.environ:
    for name, where in TRAPS.items():
        wrap(*where, trap(name))
    wrap("herdr.terminal.parser", "Parser.feed", choke)
