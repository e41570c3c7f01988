"""Installing plugins, and their directories. These commands need no server."""

import contextlib
import shlex
import sys
from collections.abc import Iterator
from typing import Annotated

import msgspec

from herdr.cli.commands.plugin import REQUEST_ID, ask
from herdr.cli.errors import Failure, Usage
from herdr.cli.prompting import confirm
from herdr.client import HerdrError
from herdr.host.quoting import visible
from herdr.model import Refused
from herdr.plugins.checkout import InstallFailed, fetch, remove_checkout
from herdr.plugins.manifest import check_plugin_id, runs_here
from herdr.plugins.places import create_user_dirs, plugin_config_dir
from herdr.plugins.registry import is_available
from herdr.plugins.sources import describe_source, is_installed, location, parse_source
from herdr.protocol.command_line import command
from herdr.protocol.methods.plugins import PluginLink
from herdr.protocol.plugin_shapes import PluginInfo, PluginSource
lazy from herdr.cli.call import Call

_YES: dict[str, str | tuple[str, object]] = {"-y --yes": ("yes", True)}
Yes = Annotated[bool, "Do not ask for confirmation"]


@command("plugin config-dir", "plugin_id", output="text")
def config_dir(call: Call, plugin_id: Annotated[str, "The plugin's id"]) -> None:
    """Create and print the directory for a plugin's settings."""
    with _as_text_failure():
        create_user_dirs(check_plugin_id(plugin_id))
    print(plugin_config_dir(plugin_id))


@command("plugin install", "source", flags=_YES, output="text", request_id=REQUEST_ID)
def install(
    call: Call,
    source: Annotated[str, "OWNER/REPO[/DIR] on GitHub, or a path in a local git repository"],
    ref: Annotated[str | None, "The branch, tag or commit; by default HEAD"] = None,
    yes: Yes = False,
) -> None:
    """Fetch a plugin with git, show what it would run, and on confirmation build and add it."""
    try:
        parsed = parse_source(source, ref)
    except ValueError as error:
        raise Usage(str(error)) from None
    _require_terminal(yes)
    with _as_text_failure():
        _install(call, parsed, yes)


@command("plugin update", "[names...]", flags=_YES, output="text", request_id=REQUEST_ID)
def update(
    call: Call,
    names: Annotated[list[str] | None, "Ids or sources; by default every installed plugin"] = None,
    yes: Yes = False,
) -> int:
    """Install plugins again from the ref that they were installed from, if it has moved."""
    _require_terminal(yes)
    plugins = _plugins(call)
    chosen = [_find(plugins, name) for name in names] if names else [*filter(is_installed, plugins)]
    if not chosen:
        print("No installed plugins to update.")
    failures = 0
    for plugin in chosen:
        try:
            with _as_text_failure():
                if not is_installed(plugin):
                    raise Failure("it is linked, so its files are yours to update")
                _install(call, plugin.source, yes, updating=plugin)
        except Failure as failure:
            print(f"herdr: {plugin.plugin_id} was not updated: {failure}", file=sys.stderr)
            failures += 1
    return 1 if failures else 0


@command("plugin uninstall", "name", output="text", request_id=REQUEST_ID)
def uninstall(call: Call, name: Annotated[str, "The plugin's id, or its source"]) -> None:
    """Forget a plugin and delete its checkout. Its settings, state and linked files stay."""
    plugin = _find(_plugins(call), name)
    ask(call, "plugin.unlink", {"plugin_id": plugin.plugin_id})
    remove_checkout(plugin)
    print(f"Uninstalled {plugin.plugin_id}.")


def _install(
    call: Call, source: PluginSource, yes: bool, updating: PluginInfo | None = None
) -> None:
    with fetch(source) as fetched:
        plugin, plugin_id = fetched.plugin, fetched.plugin.plugin_id
        old = next((each for each in _plugins(call) if each.plugin_id == plugin_id), None)
        if old and not is_installed(old):
            raise Failure(f"{plugin_id} is linked from {old.plugin_root}; unlink it first")
        if updating and updating.plugin_id != plugin_id:
            raise Failure(f"its id is now {plugin_id}; use `plugin install`")
        if updating and is_available(updating) and plugin.source == source:
            print(f"{plugin_id} is up to date.")
            return
        # A manifest must not be able to redraw, and so hide, a line of its own preview.
        print(*map(visible, _preview(plugin, old)), sep="\n", file=sys.stderr)
        if not yes and not confirm("Install it?"):
            raise Failure("cancelled; nothing was installed")
        fetched.build()
        with fetched.swapped_in() as (root, installed):
            link = PluginLink(str(root), old.enabled if old else True, installed)
            ask(call, "plugin.link", msgspec.to_builtins(link))
    print(f"{'Updated' if updating else 'Installed'} {plugin_id} from {location(source)}.")
    print(f"Config: {plugin_config_dir(plugin_id)}")


def _preview(plugin: PluginInfo, old: PluginInfo | None) -> Iterator[str]:
    yield f"{plugin.name} {plugin.version} ({plugin.plugin_id})"
    if plugin.description:
        yield f"  {plugin.description}"
    yield f"  source: {location(plugin.source)} at {plugin.source.resolved_commit}"
    if old:
        yield f"  replaces: {old.version} from {describe_source(old)}"
    yield "It runs these commands as you, with no sandbox:"
    for when, item in (
        *(("build", step) for step in plugin.build),
        *(("startup", step) for step in plugin.startup),
        *((f"action {action.id}", action) for action in plugin.actions),
        *((f"on {hook.on}", hook) for hook in plugin.events),
        *((f"{pane.placement} {pane.id}", pane) for pane in plugin.panes),
    ):
        elsewhere = "" if runs_here(plugin, item) else " (not on this platform)"
        yield f"  {when}{elsewhere}: {shlex.join(item.command)}"
    for handler in plugin.link_handlers:
        yield f"  links that match {handler.pattern}: action {handler.action}"
    yield from (f"warning: {warning}" for warning in plugin.warnings)


def _require_terminal(yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise Usage("there is no terminal to confirm on; pass --yes if you trust the plugin")


def _plugins(call: Call) -> list[PluginInfo]:
    result = ask(call, "plugin.list", {})
    if warning := result.get("warning"):
        raise Failure(warning)
    return msgspec.convert(result["plugins"], list[PluginInfo])


def _find(plugins: list[PluginInfo], name: str) -> PluginInfo:
    wanted = name
    with contextlib.suppress(ValueError):
        wanted = location(parse_source(name))
    for plugin in plugins:
        if name == plugin.plugin_id or (is_installed(plugin) and location(plugin.source) == wanted):
            return plugin
    raise Failure(f"no plugin {name} is installed; see `herdr plugin list`")


@contextlib.contextmanager
def _as_text_failure() -> Iterator[None]:
    try:
        yield
    except (Refused, HerdrError) as refusal:
        raise Failure(refusal.message) from refusal
    except (InstallFailed, OSError) as failure:
        raise Failure(str(failure)) from failure
