"""Agent commands whose options do not map one to one onto their method's fields."""

from __future__ import annotations

import time

from herdr.agents.names import KINDS
from herdr.cli.errors import Usage
from herdr.client import HerdrError
from herdr.protocol.command_line import command

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Annotated, Literal

    from herdr.cli.call import Call
    from herdr.client.jsonlines import Json

POLL_SECONDS = 0.02
DEFAULT_TIMEOUT_MS = 30_000


@command("agent rename", "target [name]", method="agent.rename", flags={"--clear": ("name", None)})
def rename(call: Call) -> None:
    """Name an agent, or clear its name."""
    if "name" not in call.params:
        raise Usage("missing required NAME or --clear")
    call.send()


@command("agent prompt", "target text", method="agent.prompt", omit="wait", literal="text")
def prompt(
    call: Call,
    wait: Annotated[bool, "Hold it until the agent is idle, then wait for its turn"] = False,
    until: Annotated[
        list[Literal["idle", "working", "blocked", "done", "unknown"]] | None,
        "With --wait: a status to wait for; by default idle, done and blocked",
    ] = None,
    timeout_ms: Annotated[int | None, "With --wait: milliseconds to wait in all"] = None,
) -> None:
    """Submit a prompt: once, whole and alone, or not at all."""
    options = {"until": until, "timeout_ms": timeout_ms}
    given = {name: value for name, value in options.items() if value is not None}
    if wait:
        call.params["wait"] = given
    elif given:
        raise Usage("--until and --timeout need --wait")
    call.send()


@command(
    "agent start",
    "name -- args",
    method="agent.start",
    flags={"--pane": "pane_id"},
    suggest={"kind": "herdr.agents.names:KINDS"},
)
def start(call: Call) -> None:
    """Start an agent in a pane whose shell is at its prompt, and wait until it is ready."""
    kind = call.params["kind"]
    if kind not in KINDS:
        from herdr.cli.commands.agent_rules import local_catalog

        if local_catalog().find(kind) is None and call.options.machine is None:
            raise Usage(f"unsupported agent kind: {kind}; use one of {', '.join(KINDS)}")
    _launch(call)


@command("agent restart", "target", method="agent.restart")
def restart(call: Call) -> None:
    """End an agent and resume its conversation, with the same name and options."""
    _launch(call)


def _launch(call: Call) -> None:
    seconds = call.params.get("timeout_ms", DEFAULT_TIMEOUT_MS) / 1000
    asked = time.monotonic()
    started = call.ask()
    launched, deadline = started["agent"], time.monotonic() + seconds
    while True:
        agent = _look_up(call, launched)
        if agent and agent.get("interactive_ready"):
            return call.print_result(started | {"agent": agent})
        if agent and agent["agent_status"] == "blocked":
            raise HerdrError(
                "agent_not_ready",
                "the agent is showing a dialog; see it with `agent read`, answer with "
                "`agent send-keys`, then `agent wait`",
            )
        pending, now = agent and agent.get("launch_pending"), time.monotonic()
        if now > (deadline + POLL_SECONDS if pending else asked + seconds):
            raise HerdrError("timeout", f"the agent was not ready after {seconds:g} s")
        if not pending:
            raise _failure(call, launched, agent, started["argv"][0])
        time.sleep(POLL_SECONDS)


def _look_up(call: Call, launched: Json) -> Json | None:
    for target in filter(None, (launched.get("name"), launched["pane_id"])):
        try:
            agent: Json = call.client.call("agent.get", target=target)["agent"]
        except HerdrError as error:
            if error.code != "agent_not_found":
                raise HerdrError("agent_start_transport_failed", error.message) from None
        else:
            if agent["terminal_id"] != launched["terminal_id"]:
                raise HerdrError("agent_name_not_found", "another agent has taken the name")
            return agent
    return None


def _failure(call: Call, launched: Json, agent: Json | None, program: str) -> HerdrError:
    if agent is not None:
        if "agent" in agent and not program.startswith(agent["agent"]):
            return HerdrError("agent_kind_mismatch", f"{program} started {agent['agent']}")
        return HerdrError("agent_name_not_found", "the agent lost its name before it was ready")
    params = {"pane_id": launched["pane_id"], "source": "recent_unwrapped", "lines": 5}
    shown = call.request("pane.read", params)["read"]["text"]
    return HerdrError("agent_start_failed", f"{program} ended before it was ready:\n{shown}")


@command("agent attach", "target", method="agent.get", with_machine="refused", output="text")
def attach(
    call: Call, takeover: Annotated[bool, "Take it from a client that is attached to it"] = False
) -> int:
    """Show one agent, with no UI around it. `ctrl+b q` detaches."""
    from herdr.cli.commands.launch import attach_terminal

    agent = call.request("agent.get", call.params, "cli:agent:attach:resolve")["agent"]
    return attach_terminal(call, agent["terminal_id"], takeover)
