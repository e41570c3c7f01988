"""Agent commands whose options do not map one to one onto their method's fields."""

import time
lazy from typing import Annotated, Literal

from herdr.agents.names import KINDS
from herdr.cli.errors import Usage
from herdr.client import HerdrError
from herdr.client.conversation import is_this_implementation
from herdr.protocol.command_line import command
lazy from herdr.cli.call import Call
lazy from herdr.cli.commands.agent_rules import local_catalog
lazy from herdr.cli.commands.launch import attach_terminal
lazy from herdr.client.jsonlines import Json

POLL_SECONDS = 0.02
BUSY_SECONDS, BUSY_POLL_SECONDS = 2.0, 0.1
DEFAULT_TIMEOUT_MS = 30_000


@command(
    "agent rename",
    "target [name]",
    method="agent.rename",
    flags={"--clear": ("name", None)},
    at_most_one="NAME --clear",
)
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
        catalog = local_catalog()
        known = catalog.find(kind)
        if known is None:
            advice = catalog.warnings.get(kind, f"use one of {', '.join(KINDS)}")
            raise Usage(f"unsupported agent kind: {kind}; {advice}")
        kind = known.id
    terminal, asked_at = _terminal_of(call), time.monotonic()
    while True:
        began = time.monotonic()
        try:
            started = call.ask()
        except HerdrError as error:
            patient = error.code == "agent_pane_busy" and time.monotonic() < asked_at + BUSY_SECONDS
            if not (patient and _shell_is_starting(call, terminal)):
                raise
            time.sleep(BUSY_POLL_SECONDS)
        else:
            return _Launch(call, started, began, kind, terminal).wait()


def _terminal_of(call: Call) -> str | None:
    try:
        reply = call.request(
            "pane.get", {"pane_id": call.params["pane_id"]}, "cli:agent:start:pane"
        )
    except HerdrError as error:
        if error.code != "pane_not_found":
            raise
        return None
    return str(reply["pane"]["terminal_id"])


def _shell_is_starting(call: Call, terminal: str | None) -> bool:
    if _terminal_of(call) != terminal:
        return False
    params = {"pane_id": call.params["pane_id"]}
    info = call.request("pane.process_info", params, "cli:agent:start:process_info")["process_info"]
    return bool(info.get("foreground_process_group_id") == info.get("shell_pid", 0))


@command("agent restart", "target", method="agent.restart")
def restart(call: Call) -> None:
    """End an agent and resume its conversation, with the same name and options."""
    started = call.ask()
    _Launch(call, started, time.monotonic(), None, None).wait()


class _Launch:
    """The server answers as soon as the command is typed. This waits for the agent."""

    def __init__(
        self, call: Call, started: Json, began: float, kind: str | None, terminal: str | None
    ) -> None:
        self._call = call
        self._started = started
        self._kind = kind
        self._name = call.params.get("name") or started["agent"].get("name")
        self._pane = started["agent"].get("pane_id") or call.params["pane_id"]
        self._terminal = terminal or started["agent"]["terminal_id"]
        self._seconds = call.params.get("timeout_ms", DEFAULT_TIMEOUT_MS) / 1000
        self._deadline = began + self._seconds

    def wait(self) -> None:
        advice = "; if a wrapper hides it, have that export HERDR_AGENT=KIND"
        while time.monotonic() < self._deadline:
            agent = (self._name and self._get(self._name)) or self._get(self._pane)
            if time.monotonic() >= self._deadline:
                break  # The server has given up too, which is all that the reply would show.
            if agent is None:
                self._check_still_there()
            elif self._is_ready(agent):
                return self._call.print_result(self._started | {"agent": agent})
            elif "agent" in agent:
                advice = "; look with `pane read`, and allow more with `agent start --timeout`"
            time.sleep(POLL_SECONDS)
        time.sleep(BUSY_POLL_SECONDS)
        self._get(self._name or self._pane, "cli:agent:start:timeout")
        raise HerdrError("timeout", f"the agent was not ready after {self._seconds:g} s{advice}")

    def _get(self, target: str, request_id: str | None = None) -> Json | None:
        try:
            agent: Json = self._call.request("agent.get", {"target": target}, request_id)["agent"]
        except HerdrError as error:
            if error.envelope is None and error.code != "protocol_mismatch":
                raise HerdrError("agent_start_transport_failed", error.message) from None
            if error.envelope is None:
                raise
            return None
        return agent

    def _is_ready(self, agent: Json) -> bool:
        at_rest = agent["agent_status"] in ("idle", "done")
        if agent["terminal_id"] != self._terminal:
            raise HerdrError("agent_name_not_found", "the name now belongs to another terminal")
        if self._kind and agent.get("agent", self._kind) != self._kind:
            raise HerdrError("agent_kind_mismatch", f"{agent['agent']} started, not {self._kind}")
        if agent.get("name") != self._name:
            raise HerdrError("agent_name_not_found", "the agent lost its name before it was ready")
        if agent["agent_status"] == "blocked":
            raise HerdrError(
                "agent_not_ready",
                "the agent is showing a dialog; see it with `agent read`, answer with "
                "`agent send-keys`, then `agent wait`",
            )
        if at_rest and not (agent.get("interactive_ready") or agent.get("launch_pending")):
            raise HerdrError("agent_start_failed", "the agent ended before it was ready")
        return at_rest and bool(agent.get("interactive_ready"))

    def _check_still_there(self) -> None:
        """This server lists a launch for as long as it lasts. Herdr's may miss one for a while."""
        if is_this_implementation(self._call.ping()):
            params = {"pane_id": self._pane, "source": "recent_unwrapped", "lines": 5}
            shown = self._call.request("pane.read", params)["read"]["text"]
            program = self._started["argv"][0]
            raise HerdrError("agent_start_failed", f"{program} ended before it was ready:\n{shown}")


@command("agent attach", "target", method="agent.get", with_machine="refused", output="text")
def attach(
    call: Call, takeover: Annotated[bool, "Take it from a client that is attached to it"] = False
) -> int:
    """Show one agent, with no UI around it. `ctrl+b q` detaches."""
    agent = call.request("agent.get", call.params, "cli:agent:attach:resolve")["agent"]
    return attach_terminal(call, agent["terminal_id"], takeover)
