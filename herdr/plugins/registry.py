"""`plugins.json`: which plugins there are. Every session, and the original Herdr, shares it."""

import contextlib
import fcntl
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from herdr.host.files import make_private_directory, open_private, write_atomically
from herdr.host.paths import config_dir
from herdr.model import Refused
from herdr.plugins.manifest import read_manifest
from herdr.plugins.places import create_user_dirs
from herdr.protocol.methods import plugins as api
from herdr.protocol.plugin_shapes import PluginInfo, PluginSource
from herdr.protocol.registry import Result
from herdr.protocol.wire import is_too_deep

_UNAVAILABLE = "manifest unavailable: "

RegistryRequest = (
    api.PluginList | api.PluginLink | api.PluginUnlink | api.PluginEnable | api.PluginDisable
)
Entries = dict[str, dict[str, Any]]


def is_available(plugin: PluginInfo) -> bool:
    """False for a plugin whose manifest has gone or broken: it stays listed, but does not run."""
    return not any(warning.startswith(_UNAVAILABLE) for warning in plugin.warnings)


def not_found(plugin_id: str) -> Refused:
    return Refused("plugin_not_found", f"no plugin {plugin_id}; see `herdr plugin list`")


class Registry:
    """Every method blocks on files, and raises Refused."""

    def __init__(self) -> None:
        self.path = Path(config_dir(), "plugins.json")
        self.problem: str | None = None
        self._cache: tuple[list[object], list[PluginInfo]] = ([], [])

    def plugins(self) -> list[PluginInfo]:
        """As their manifests are now, by id. A damaged registry has none, and sets `problem`."""
        stamps, plugins = self._cache
        if stamps != [_stamp(self.path), *(_stamp(plugin.manifest_path) for plugin in plugins)]:
            # Stamped before reading, so that an edit in between is seen next time.
            stamps = [_stamp(self.path)]
            try:
                entries, self.problem = self._read(), None
            except Refused as refusal:
                entries, self.problem = {}, refusal.message
            cached = [msgspec.convert(entries[key], PluginInfo) for key in sorted(entries)]
            stamps += [_stamp(plugin.manifest_path) for plugin in cached]
            plugins = [_refreshed(plugin) for plugin in cached]
            self._cache = (stamps, plugins)
        return plugins

    def answer(self, request: RegistryRequest) -> Result:
        """The same for the server and for a CLI that has none."""
        match request:
            case api.PluginList(plugin_id):
                listed = [each for each in self.plugins() if plugin_id in (None, each.plugin_id)]
                return api.PluginListResult(listed, self.problem)
            case api.PluginLink(path, enabled, source):
                if not path.strip() or "\0" in path:
                    raise Refused("invalid_plugin_manifest_path", f"{path!r} is not a path")
                root = Path(os.path.expanduser(path))
                return api.PluginLinkedResult(self.link(root, enabled, source))
            case api.PluginUnlink(plugin_id):
                return api.PluginUnlinkedResult(plugin_id, self.unlink(plugin_id))
            case api.PluginEnable(plugin_id):
                return api.PluginEnabledResult(self.set_enabled(plugin_id, True))
            case api.PluginDisable(plugin_id):
                return api.PluginDisabledResult(self.set_enabled(plugin_id, False))

    def link(self, path: Path, enabled: bool, source: PluginSource | None = None) -> PluginInfo:
        plugin = replace(read_manifest(path), enabled=enabled, source=source or PluginSource())
        if plugin.source.kind == "github" and not (plugin.source.owner and plugin.source.repo):
            raise Refused("invalid_plugin_source", "a github source needs its owner and repo")
        with self._editing() as entries:
            create_user_dirs(plugin.plugin_id)
            entries[plugin.plugin_id] = msgspec.to_builtins(plugin)
        return plugin

    def unlink(self, plugin_id: str) -> bool:
        with self._editing() as entries:
            return entries.pop(plugin_id, None) is not None

    def set_enabled(self, plugin_id: str, enabled: bool) -> PluginInfo:
        with self._editing() as entries:
            if plugin_id not in entries:
                raise not_found(plugin_id)
            entries[plugin_id] = {**entries[plugin_id], "enabled": enabled}
        return _refreshed(msgspec.convert(entries[plugin_id], PluginInfo))

    def _read(self) -> Entries:
        """Entries stay as they were written, with any fields that only another version knows."""
        try:
            listed = json.loads(text := self.path.read_bytes().strip() or b"[]")
            if is_too_deep(text):
                raise ValueError("it is nested too deeply")
            plugins = msgspec.convert(listed, list[PluginInfo])
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, RecursionError) as error:
            raise Refused(
                "plugin_registry_load_failed",
                f"cannot read {self.path}; repair or delete it: {error}",
            ) from error
        return {plugin.plugin_id: entry for plugin, entry in zip(plugins, listed, strict=True)}

    @contextlib.contextmanager
    def _editing(self) -> Iterator[Entries]:
        try:
            make_private_directory(self.path.parent)
            with open(self.path.with_name(".plugins.lock"), "ab", opener=open_private) as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                before = self._read()
                entries = dict(before)
                yield entries
                if entries != before:
                    text = json.dumps([entries[key] for key in sorted(entries)], indent=2)
                    write_atomically(self.path, f"{text}\n".encode())
        except OSError as error:
            raise Refused(
                "plugin_registry_save_failed", f"cannot save {self.path}: {error}"
            ) from error


def _refreshed(cached: PluginInfo) -> PluginInfo:
    try:
        fresh = read_manifest(Path(cached.manifest_path))
    except Refused as refusal:
        return replace(cached, warnings=[_UNAVAILABLE + refusal.message])
    if fresh.plugin_id != cached.plugin_id:
        cause = f"its id is now {fresh.plugin_id}; link it again"
        return replace(cached, warnings=[_UNAVAILABLE + cause])
    return replace(fresh, enabled=cached.enabled, source=cached.source)


def _stamp(path: str | Path) -> object:
    try:
        facts = os.stat(path)
    except OSError, ValueError:
        return None
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
