"""The registry of plugins. These commands also work with no server running."""

import sys
lazy from typing import Annotated

lazy import msgspec

from herdr.client import HerdrError, NotRunning
from herdr.protocol.command_line import command
lazy from herdr.cli.call import Call
lazy from herdr.client.jsonlines import Json
lazy from herdr.host.quoting import visible
lazy from herdr.model import Refused
lazy from herdr.plugins.places import plugin_config_dir
lazy from herdr.plugins.registry import Registry
lazy from herdr.plugins.sources import describe_source
lazy from herdr.protocol.catalogue import METHODS
lazy from herdr.protocol.plugin_shapes import PluginInfo

REQUEST_ID = "cli:plugin"


@command(
    "plugin link",
    "path",
    method="plugin.link",
    paths="path",
    omit="source",
    flags={"--enabled": ("enabled", True), "--disabled": ("enabled", False)},
    request_id=REQUEST_ID,
)
def link(call: Call) -> None:
    """Register a plugin where it is, in place of any with the same id. Nothing is built."""
    call.print_result(ask(call, "plugin.link", call.params))


@command("plugin unlink", "plugin_id", method="plugin.unlink", request_id=REQUEST_ID)
def unlink(call: Call) -> None:
    """Forget a plugin. Its files stay."""
    call.print_result(ask(call, "plugin.unlink", call.params))


@command("plugin enable", "plugin_id", method="plugin.enable", request_id=REQUEST_ID)
def enable(call: Call) -> None:
    """Let a plugin run."""
    call.print_result(ask(call, "plugin.enable", call.params))


@command("plugin disable", "plugin_id", method="plugin.disable", request_id=REQUEST_ID)
def disable(call: Call) -> None:
    """Keep a plugin from running."""
    call.print_result(ask(call, "plugin.disable", call.params))


@command("plugin list", method="plugin.list", output="text", request_id=REQUEST_ID)
def list_plugins(call: Call, json: Annotated[bool, "Print the reply"] = False) -> None:
    """List the plugins, disabled ones too."""
    result = ask(call, "plugin.list", call.params)
    if warning := result.get("warning"):
        print(f"herdr: {warning}", file=sys.stderr)
    if json:
        call.print_result(result)
        return
    plugins = msgspec.convert(result["plugins"], list[PluginInfo])
    count = len(plugins)
    lines = [f"{count} plugin{'s' * (count > 1)} installed:" if count else "No plugins installed."]
    for plugin in plugins:
        state = "enabled" if plugin.enabled else "disabled"
        lines.append(f"- {plugin.plugin_id} ({plugin.name}) {state} [{describe_source(plugin)}]")
        lines.append(f"  config: {plugin_config_dir(plugin.plugin_id)}")
        lines += [f"  warning: {warning}" for warning in plugin.warnings]
    print(*map(visible, lines), sep="\n")


def ask(call: Call, method: str, params: Json) -> Json:
    """Through the server, so that it acts on the change at once; with none, directly."""
    try:
        return call.request(method, params)
    except NotRunning:
        return _ask_registry(method, params)


def _ask_registry(method: str, params: Json) -> Json:
    try:
        request = msgspec.convert(params, METHODS[method].params)
        result: Json = msgspec.to_builtins(Registry().answer(request))
    except Refused as refusal:
        raise HerdrError(refusal.code, refusal.message) from refusal
    return result
