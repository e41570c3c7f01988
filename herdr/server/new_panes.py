"""From a request's `cwd` and `env` to a pane that can be opened."""

import os
from collections.abc import Mapping
from typing import Any

import trio

from herdr.actors.runtime import Runtime
from herdr.host.repository import place_name
from herdr.model import Pane, Refused
from herdr.model.deciding import NewPane
from herdr.model.lookup import pane_or_none
from herdr.model.opening import OpenWorkspace


def plan_pane(
    runtime: Runtime,
    cwd: str | None,
    env: Mapping[str, str] | None = None,
    source: Pane | None = None,
    **properties: Any,
) -> NewPane:
    """With no `cwd`, terminal.new_cwd decides; `follow` takes the directory of `source`."""
    for name, value in (env or {}).items():
        if not name or "=" in name or "\0" in name + value:
            raise Refused("invalid_env", f"cannot set {name[:80]!r}: it is empty, or has = or NUL")
    if cwd and "\0" in cwd:
        raise Refused("invalid_params", "a directory's name cannot hold NUL")
    directory = _absolute(cwd) if cwd else _default_directory(runtime, source)
    return NewPane(runtime.new_terminal_id(), directory, env=dict(env or {}), **properties)


async def plan_workspace(
    runtime: Runtime,
    cwd: str | None,
    env: Mapping[str, str] | None = None,
    source: Pane | None = None,
    **properties: Any,
) -> OpenWorkspace:
    pane = plan_pane(runtime, cwd, env, source or pane_or_none(runtime.store.newest, None))
    return OpenWorkspace(pane, await place_of(pane.cwd), runtime.stage, **properties)


async def place_of(directory: str) -> str:
    return await trio.to_thread.run_sync(place_name, directory, abandon_on_cancel=True)


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))


def directory_of(runtime: Runtime, pane: Pane) -> str:
    """Where the program in front in that pane is working."""
    actor = runtime.panes.get(pane.terminal)
    in_front = actor.foreground_cwd() if actor else None
    # The recorded path keeps the links that the user went through.
    return _first_directory(None if in_front == os.path.realpath(pane.cwd) else in_front, pane.cwd)


def _default_directory(runtime: Runtime, source: Pane | None) -> str:
    match runtime.config.terminal.new_cwd:
        case "follow" | "" if source is not None:
            return directory_of(runtime, source)
        case "follow" | "" | "home":
            return _first_directory()
        case "current":
            return _first_directory(os.curdir)
        case path:
            return _first_directory(os.path.expanduser(path))


def _first_directory(*candidates: str | None) -> str:
    paths = *candidates, os.path.expanduser("~"), "/"
    return os.path.abspath(next(path for path in paths if path and os.path.isdir(path)))
