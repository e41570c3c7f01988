"""Following what happens."""

from typing import Annotated

from msgspec import Meta

from herdr.events.agents import AgentStatus
from herdr.protocol.fields import Count, Lines, ReadSource, StripAnsi, TimeoutMs, about
from herdr.protocol.pushed import Line
from herdr.protocol.registry import Params, Result, Shape, method
from herdr.protocol.shapes import OutputMatch


class Subscription(Shape, frozen=True):
    """`pane.output_matched` and `pane.scroll_changed` need a pane; the first also a match."""

    type: Annotated[str, about("A dotted event name, or * for every journal event")]
    pane_id: Annotated[str | None, about("Only this pane's status, output or scroll")] = None
    agent_status: Annotated[AgentStatus | None, about("Only changes to this status")] = None
    match: OutputMatch | None = None
    source: ReadSource = "recent"
    lines: Lines = None
    strip_ansi: StripAnsi = True


class SubscriptionStarted(Result, frozen=True, tag="subscription_started"):
    """`seq` is that of the newest event so far, `oldest` the lowest cursor still served."""

    seq: int
    journal_id: str
    oldest: int


class SubscriptionEnded(Result, frozen=True, tag="subscription_ended"):
    seq: int


@method("events.subscribe", "read")
class EventsSubscribe(Params[SubscriptionStarted | SubscriptionEnded], frozen=True):
    """Keep the connection open and get a line for each event."""

    subscriptions: Annotated[list[Subscription], Meta(max_length=4096), about("What to get")]
    after: Annotated[Count | None, about("Start with the events above this seq")] = None
    journal_id: Annotated[str | None, about("The journal that the seq came from")] = None
    follow: Annotated[bool, about("If false, end once caught up")] = True


class EventMatch(Shape, frozen=True):
    event: Annotated[str, about("Only pane_agent_status_changed can be waited for")]
    pane_id: str | None = None
    agent_status: AgentStatus | None = None


class WaitMatched(Result, frozen=True, tag="wait_matched"):
    event: Line


@method("events.wait", "read")
class EventsWait(Params[WaitMatched], frozen=True):
    """Wait until a pane's agent has a status."""

    match_event: Annotated[EventMatch, about("The pane and the status")]
    timeout_ms: TimeoutMs = None
