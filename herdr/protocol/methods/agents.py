"""Starting agents, prompting them, waiting for them and reading them."""

from typing import Annotated, Any

from msgspec import Meta

from herdr.events.agent_views import Filter, Sort
from herdr.events.agents import AgentStatus
from herdr.protocol.agent_shapes import AgentInfo
from herdr.protocol.command_line import command
from herdr.protocol.fields import Count, Format, Lines, PaneId, Source, StripAnsi, TimeoutMs, about
from herdr.protocol.methods.input import Keys
from herdr.protocol.methods.output import ReadResult, Scroll
from herdr.protocol.registry import Ok, Params, Result, Shape, method

Target = Annotated[str, about("The agent's name, or the id of its pane")]
Targets = Annotated[list[str], Meta(min_length=1, max_length=1024), about("Names or pane ids")]
Until = Annotated[list[AgentStatus], about("Statuses to wait for; by default idle, done, blocked")]


class AgentResult(Result, frozen=True, tag="agent_info"):
    agent: AgentInfo


class AgentListResult(Result, frozen=True, tag="agent_list"):
    agents: list[AgentInfo]


@method("agent.list", "read")
class AgentList(Params[AgentListResult], frozen=True):
    """List the agents."""


@command("agent get", "target")
@method("agent.get", "read")
class AgentGet(Params[AgentResult], frozen=True):
    """Describe an agent."""

    target: Target


@command("agent focus", "target")
@method("agent.focus", "change")
class AgentFocus(Params[AgentResult], frozen=True):
    """Focus an agent's pane, which marks its tab seen."""

    target: Target


@method("agent.rename", "change")
class AgentRename(Params[AgentResult], frozen=True):
    """Name an agent, or clear its name."""

    target: Target
    name: Annotated[str | None, about("The new name")] = None


class AgentStarted(Result, frozen=True, tag="agent_started"):
    agent: AgentInfo
    argv: list[str]


@method("agent.start", "change")
class AgentStart(Params[AgentStarted], frozen=True):
    """Start an agent in a pane whose shell is at its prompt. The reply comes before it is ready."""

    name: Annotated[str, about("A name for it: a-z, then up to 31 of a-z 0-9 _ -")]
    kind: Annotated[str, about("Which agent")]
    pane_id: PaneId
    args: Annotated[list[str], about("Arguments for the agent")] = []
    timeout_ms: Annotated[Count | None, about("How long it may take; by default 30000")] = None


@method("agent.restart", "change")
class AgentRestart(Params[AgentStarted], frozen=True):
    """End an agent and resume its conversation, with the same name and options."""

    target: Annotated[str, about("The agent's name, or its pane, even if resuming it has failed")]


class PromptWait(Shape, frozen=True):
    until: Until = []
    timeout_ms: TimeoutMs = None


class AgentPrompted(Result, frozen=True, tag="agent_prompted"):
    """`turn` is the one that the prompt started, or was typed into."""

    agent: AgentInfo
    turn: int


@method("agent.prompt", "change")
class AgentPrompt(Params[AgentPrompted], frozen=True):
    """Submit a prompt: once, whole and alone, or not at all."""

    target: Target
    text: Annotated[str, about("The prompt")]
    wait: Annotated[PromptWait | None, about("Also wait for the prompt's own turn")] = None
    queue: Annotated[bool, about("If the agent is working, hold it until the agent is idle")] = (
        False
    )
    append: Annotated[bool, about("Add it to a draft in the input box")] = False


@command("agent wait", "target")
@method("agent.wait", "read")
class AgentWait(Params[AgentResult], frozen=True):
    """Wait until an agent has one of some statuses."""

    target: Target
    until: Until = []
    timeout_ms: TimeoutMs = None
    turn: Annotated[Count | None, about("Only in or after this turn")] = None


@command("agent wait-any", "targets...")
@method("agent.wait_any", "read")
class AgentWaitAny(Params[AgentResult], frozen=True):
    """Wait until one of several agents has one of some statuses, and describe that one."""

    targets: Targets
    until: Until = []
    timeout_ms: TimeoutMs = None


@command("agent wait-all", "targets...")
@method("agent.wait_all", "read")
class AgentWaitAll(Params[AgentListResult], frozen=True):
    """Wait until each of several agents has had one of some statuses."""

    targets: Targets
    until: Until = []
    timeout_ms: TimeoutMs = None


@command(
    "agent read",
    "target",
    flags={"--ansi --raw": ("format", "ansi")},
    defaults={"source": "recent"},
    omit="strip_ansi",
    output="raw",
)
@method("agent.read", "read")
class AgentRead(Params[ReadResult], frozen=True):
    """Read an agent's screen or history."""

    target: Target
    source: Source
    lines: Lines = None
    format: Format = "text"
    strip_ansi: StripAnsi = True
    scroll: Scroll = True
    turn: Annotated[Count | None, about("Only the lines of this turn, as plain text")] = None


@command("agent send-keys", "target keys...", literal="keys")
@method("agent.send_keys", "act")
class AgentSendKeys(Params[Ok], frozen=True):
    """Press keys in an agent, for example to answer a dialog."""

    target: Target
    keys: Keys


class AgentExplained(Result, frozen=True, tag="agent_explain"):
    explain: dict[str, Any]


@method("agent.explain", "read")
class AgentExplain(Params[AgentExplained], frozen=True):
    """Show what the rules make of an agent's screen."""

    target: Target


class AgentViewResult(Result, frozen=True, tag="agent_view"):
    active: bool
    source: str | None = None
    label: str | None = None


@method("agent.view.set", "change")
class AgentViewSet(Params[AgentViewResult], frozen=True):
    """Filter and sort the sidebar's agents."""

    source: Annotated[str, about("Who owns the view; plugin:ID needs that plugin enabled")]
    label: Annotated[str | None, about("What the sidebar calls it")] = None
    filter: Annotated[Filter | None, about("Which agents to show")] = None
    sort: Annotated[list[Sort], about("Their order, the weightiest field first")] = []


@method("agent.view.clear", "change")
class AgentViewClear(Params[AgentViewResult], frozen=True):
    """Show all agents in the sidebar again."""

    source: Annotated[str | None, about("Only if this source owns the view")] = None
