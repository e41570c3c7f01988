"""Installing agents' hooks. These commands edit files here and need no server."""

import sys
from typing import Annotated
lazy from collections.abc import Callable

from herdr.agents import integrations
from herdr.cli.call import print_json
from herdr.cli.errors import Failure, Usage
from herdr.protocol.command_line import command
lazy from herdr.cli.call import Call

NAMES = [target.name for target in integrations.TARGETS]
_SUGGEST = {"target": f"{__name__}:NAMES"}


@command("integration install", "target", output="text", suggest=_SUGGEST)
def install(call: Call, target: Annotated[str, "The agent"]) -> None:
    """Add herdr's hooks to an agent's settings, or bring them up to date."""
    _change(integrations.install, target)


@command("integration uninstall", "target", output="text", suggest=_SUGGEST)
def uninstall(call: Call, target: Annotated[str, "The agent"]) -> None:
    """Take herdr's hooks out of an agent's settings."""
    _change(integrations.uninstall, target)


def _change(action: Callable[[integrations.Target], list[str]], name: str) -> None:
    target = integrations.find_target(name)
    if target is None:
        raise Usage(f"unknown integration target: {name}; the targets are {', '.join(NAMES)}")
    try:
        print(*action(target), sep="\n")
    except integrations.IntegrationFailed as failure:
        raise Failure(str(failure)) from failure


@command("integration list", output="text")
def list_targets(call: Call, json: Annotated[bool, "Print JSON"] = False) -> None:
    """List the agents that have an integration, its state, and whether the agent is on PATH."""
    found = [integrations.status(target) for target in integrations.TARGETS]
    if json:
        print_json({"integrations": [each.record() for each in found]})
        return
    for each in found:
        presence = "available" if each.available else f"{each.target.command} is not on PATH"
        print(f"{each.target.name:16} {each.state:14} {presence}")


@command("integration status", output="text")
def status(
    call: Call,
    outdated_only: Annotated[bool, "Print only what to reinstall, on stderr"] = False,
) -> None:
    """Show each integration's version and where its script is."""
    found = [integrations.status(target) for target in integrations.TARGETS]
    if not outdated_only:
        print(*found, sep="\n")
    elif stale := [each.target.name for each in found if each.is_stale]:
        commands = ", ".join(f"`herdr integration install {name}`" for name in stale)
        print(f"some integrations need updating; run {commands}", file=sys.stderr)
