"""Reading and checking `herdr-plugin.toml`."""

import re
import stat
import sys
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import msgspec
from msgspec.structs import replace

from herdr import __version__
from herdr.agents.patterns import InvalidPattern, compile_pattern
from herdr.host.versions import is_older
from herdr.model import Refused
from herdr.plugins.places import MANIFEST_NAME
from herdr.protocol.plugin_shapes import (
    Platform,
    PluginAction,
    PluginCommand,
    PluginInfo,
    PluginLinkHandler,
    PluginPane,
)

MAX_MANIFEST_BYTES = 256 * 1024
THIS_PLATFORM: Platform = "macos" if sys.platform == "darwin" else "linux"
HOOK_EVENTS = frozenset(
    f"{subject}.{happening}"
    for subject, happenings in {
        "workspace": "created updated closed renamed moved reordered focused",
        "worktree": "created opened removed",
        "tab": "created closed renamed moved focused",
        "pane": "created closed focused moved exited agent_detected agent_status_changed",
    }.items()
    for happening in happenings.split()
)

_PLUGIN_ID = re.compile(r"[A-Za-z0-9._:-]{1,120}")
ITEM_ID = re.compile(r"[A-Za-z0-9_:-]{1,120}")
_TABLES = ("build", "startup", "actions", "events", "panes", "link_handlers")
_TOP_FIELDS = ("name", "version", "min_herdr_version", "description", "platforms", *_TABLES)
_KEYWORD_FIELDS = ("platforms", "contexts", "placement", "on")
_SIZES = ("width", "height")
_CODE_BY_FIELD = {
    "platforms": "invalid_plugin_platform",
    "contexts": "invalid_plugin_context",
    "command": "invalid_plugin_command",
    **dict.fromkeys(_SIZES, "invalid_plugin_pane_size"),
}


def check_plugin_id(plugin_id: object) -> str:
    if not isinstance(plugin_id, str) or not _PLUGIN_ID.fullmatch(plugin_id):
        _fail("id", f"the id {plugin_id!r} is not 1 to 120 letters, digits or . _ : -")
    return plugin_id


def runs_here(plugin: PluginInfo, item: PluginCommand | PluginLinkHandler) -> bool:
    return THIS_PLATFORM in (item.platforms or plugin.platforms or [THIS_PLATFORM])


def check_platform(plugin: PluginInfo, item: PluginAction | PluginPane) -> None:
    if not runs_here(plugin, item):
        name = f"{plugin.plugin_id}.{item.id}"
        raise Refused("platform_unsupported", f"{name} is not declared for {THIS_PLATFORM}")


def read_manifest(path: Path) -> PluginInfo:
    """The enabled, local plugin at `path`, a directory or a manifest. Raises Refused."""
    try:
        if path.is_dir():
            path /= MANIFEST_NAME
        facts = path.stat()
        if not stat.S_ISREG(facts.st_mode) or facts.st_size > MAX_MANIFEST_BYTES:
            raise OSError(f"it is not a file of at most {MAX_MANIFEST_BYTES >> 10} KiB")
        path = path.parent.resolve() / path.name
        return _checked(_convert(tomllib.loads(path.read_text("utf-8-sig")), path))
    except FileNotFoundError, NotADirectoryError:
        raise Refused("plugin_manifest_not_found", f"there is no manifest at {path}") from None
    except OSError as error:
        raise Refused("plugin_manifest_read_failed", f"cannot read {path}: {error}") from error
    except (ValueError, RecursionError) as error:
        code = "plugin_manifest_parse_failed"
        if field := re.search(r"\.(\w+)(\[\d+\])?`$", str(error)):
            code = _CODE_BY_FIELD.get(field[1], code)
        raise Refused(code, f"{path}: {error}") from error
    except Refused as refusal:
        raise Refused(refusal.code, f"{path}: {refusal.message}") from None


def _convert(document: dict[str, Any], path: Path) -> PluginInfo:
    items = (item for table in _TABLES for item in _as_list(document.get(table)))
    for table in (document, *items):
        if isinstance(table, dict):
            table.update({key: _lower(table[key]) for key in _KEYWORD_FIELDS if key in table})
            table.update(
                {key: int(table[key]) for key in _SIZES if str(table.get(key)).isdecimal()}
            )
    if "id" not in document:
        raise ValueError("missing required field `id`")
    fields = {
        **{key: document[key] for key in _TOP_FIELDS if key in document},
        "plugin_id": check_plugin_id(document["id"]),
        "manifest_path": str(path),
        "plugin_root": str(path.parent),
        "enabled": True,
    }
    return msgspec.convert(fields, PluginInfo)


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _lower(value: object) -> object:
    if isinstance(value, list):
        return [_lower(item) for item in value]
    return value.lower() if isinstance(value, str) else value


def _checked(plugin: PluginInfo) -> PluginInfo:
    for field in ("name", "version"):
        if not getattr(plugin, field).strip():
            _fail(field, f"{field} is blank")
    _check_version(plugin.min_herdr_version)
    commands = (*plugin.build, *plugin.startup, *plugin.actions, *plugin.events, *plugin.panes)
    for item in commands:
        if not item.command or not all(word and "\0" not in word for word in item.command):
            _fail("command", f"{item.command} is not a program and its arguments, none empty")
    everything: list[Any] = [plugin, *commands, *plugin.link_handlers]
    if any(item.platforms == [] for item in everything):
        _fail("platform", "platforms is empty; leave it out to mean every platform")
    _check_items("action", plugin.actions)
    _check_items("pane", plugin.panes)
    _check_items("link_handler", plugin.link_handlers)
    for pane in plugin.panes:
        if pane.placement != "popup" and (pane.width, pane.height) != (None, None):
            _fail("pane_size", f"pane {pane.id} has a width or height, but is not a popup")
    _check_link_handlers(plugin)
    if not all(hook.on.strip() for hook in plugin.events):
        _fail("event", "an event hook's `on` is blank")
    unknown = [hook.on for hook in plugin.events if hook.on not in HOOK_EVENTS]
    warnings = [f"unknown event {name!r}: its hook never runs" for name in unknown]
    if plugin.platforms is None:
        warnings.append("the manifest does not declare platforms")
    return replace(plugin, warnings=warnings)


def _check_version(needed: str) -> None:
    if not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9}){2}", needed):
        _fail("min_herdr_version", f'min_herdr_version must be given, as in "{__version__}"')
    if is_older(__version__, than=needed):
        raise Refused("plugin_requires_newer_herdr", f"needs herdr {needed}; this is {__version__}")


def _check_items(kind: str, items: Sequence[PluginAction | PluginPane | PluginLinkHandler]) -> None:
    seen = set()
    for item in items:
        if not ITEM_ID.fullmatch(item.id):
            _fail(
                f"{kind}_id", f"the {kind} id {item.id!r} is not 1 to 120 letters, digits or _ : -"
            )
        if not item.title.strip():
            _fail(f"{kind}_title", f"{kind} {item.id} has a blank title")
        if item.id in seen:
            raise Refused(f"duplicate_plugin_{kind}_id", f"{kind} {item.id} is declared twice")
        seen.add(item.id)


def _check_link_handlers(plugin: PluginInfo) -> None:
    actions = {action.id for action in plugin.actions}
    for handler in plugin.link_handlers:
        if handler.action not in actions:
            _fail("link_handler_action", f"{handler.action!r} is not one of the plugin's actions")
        if not handler.pattern:
            _fail("link_handler_pattern", f"link handler {handler.id} has an empty pattern")
        try:
            compile_pattern(handler.pattern)
        except InvalidPattern as error:
            _fail("link_handler_pattern", str(error))


def _fail(what: str, message: str) -> NoReturn:
    raise Refused(f"invalid_plugin_{what}", message)
