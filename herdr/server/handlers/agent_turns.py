"""Prompting agents, and waiting for them."""

import contextlib
from collections.abc import Callable, Iterator

import trio

from herdr.actors.agent.prompting import TURN_PATIENCE, Prompt, submission_key
from herdr.events.agents import PromptSubmitted
from herdr.model import Change, Refused, Session
from herdr.model.agents import find_agent
from herdr.protocol.agent_shapes import AgentInfo
from herdr.protocol.methods import agents as api
from herdr.server.agent_waits import Goal, Pinned, Watch, goal
from herdr.server.call import Call, handles
from herdr.server.handlers.agents import running_agent

# Waiting this long for the turn keeps an `agent wait` that follows from seeing the old idle.
COURTESY_SECONDS = 0.5


@handles(api.AgentPrompt)
async def prompt(call: Call, params: api.AgentPrompt) -> api.AgentPrompted:
    if not params.text.strip():
        raise Refused("empty_agent_prompt", "the prompt is empty")
    wait, delivery = params.wait, _Delivery(call, params)
    if wait is None and not params.queue:
        return await _acknowledge(call, await delivery.submit(), params.target)
    with (
        _explaining_timeout(delivery.progress),
        call.waiting(wait.timeout_ms if wait else None, f"the turn of {params.target:.80}"),
    ):
        sent = await delivery.submit()
        if wait is None:
            return await _acknowledge(call, sent, params.target)
        watch, agent, turn = _follow(call, sent, params.target)
        await _wait_for_start(call, watch, agent, turn)
        reached = goal(wait.until, turn)
        state = await watch.until(lambda state: reached(agent.find(state).agent))
    return api.AgentPrompted(_describe(call, state, agent), turn)


@contextlib.contextmanager
def _explaining_timeout(how_far: Callable[[], str]) -> Iterator[None]:
    try:
        yield
    except Refused as refusal:
        if refusal.code != "timeout":
            raise
        raise Refused("timeout", f"{refusal.message}: {how_far()}") from None


class _Delivery:
    """One prompt on its way. A caller that times out must know whether to send it again."""

    def __init__(self, call: Call, params: api.AgentPrompt) -> None:
        self._call = call
        self._params = params
        self._prompt: Prompt | None = None
        self._turn: int | None = None

    def progress(self) -> str:
        if self._turn is not None:
            return f"the prompt was submitted; go on with `agent wait --turn {self._turn}`"
        if self._prompt and not self._prompt.began.is_set():
            return "the prompt was not typed, and has been dropped"
        return "the prompt may be submitted all the same; look with `agent read`"

    async def submit(self) -> Change:
        call = self._call
        change = await call.once(self._send)
        key = submission_key(call.request.idempotency_key or "")
        submitted = change if change.has(PromptSubmitted) else await call.earlier(key)
        if submitted is None:
            raise Refused(
                "outcome_unknown",
                "this prompt was being typed and was not seen to be submitted, so it is not sent "
                "again; look with `agent read`",
            )
        self._turn = submitted.first(PromptSubmitted).turn
        return submitted

    async def _send(self, key: str | None) -> Change:
        call, params = self._call, self._params
        _, actor = running_agent(call, params.target)
        hold = params.queue or params.wait is not None
        self._prompt = Prompt(params.text, hold, params.append, call.cause, key, trio.Event())
        return await actor.prompter.send(self._prompt)


def _follow(call: Call, sent: Change, target: str) -> tuple[Watch, Pinned, int]:
    """From the submission on, even if that was before a restart."""
    event = sent.first(PromptSubmitted)
    watch = Watch(call.runtime.store, sent.after, sent.last_seq)
    return watch, Pinned(sent.after.panes[event.pane], target), event.turn


async def _wait_for_start(call: Call, watch: Watch, agent: Pinned, turn: int) -> None:
    terminal = call.runtime.panes.get(agent.find(watch.state).terminal)
    for seconds in terminal.agent.prompter.patience_for_turn() if terminal else [TURN_PATIENCE]:
        with trio.move_on_after(seconds):
            await watch.until(lambda state: agent.find(state).agent.turn >= turn)
            return
    raise Refused(
        "agent_prompt_stalled",
        f"the prompt was submitted, but no turn began within {TURN_PATIENCE:g} s; "
        "a command such as /clear starts none, so send that without --wait",
    )


async def _acknowledge(call: Call, sent: Change, target: str) -> api.AgentPrompted:
    watch, agent, turn = _follow(call, sent, target)
    state = sent.after
    with trio.move_on_after(COURTESY_SECONDS), contextlib.suppress(Refused):
        state = await watch.until(lambda state: agent.find(state).agent.turn >= turn)
    pane = state.panes[sent.first(PromptSubmitted).pane]
    return api.AgentPrompted(call.describe(state).agent(pane), turn)


def _describe(call: Call, state: Session, agent: Pinned) -> AgentInfo:
    return call.describe(state).agent(agent.find(state))


async def _wait(
    call: Call, targets: list[str], reached: Goal, timeout_ms: int | None, count: int
) -> list[AgentInfo]:
    """The first `count` agents to reach the goal, as they then were, in the order given."""
    waiting = {at: Pinned(find_agent(call.state, each), each) for at, each in enumerate(targets)}
    arrived: dict[int, AgentInfo] = {}

    def enough(state: Session) -> bool:
        for at, agent in list(waiting.items()):
            if len(arrived) < count and reached(agent.find(state).agent):
                arrived[at] = _describe(call, state, waiting.pop(at))
        return len(arrived) == count

    def statuses() -> str:
        agents = {targets[at]: each.find(watch.state).agent for at, each in waiting.items()}
        return "; ".join(f"{name} is {it.status} at turn {it.turn}" for name, it in agents.items())

    watch = Watch(call.runtime.store)
    with _explaining_timeout(statuses), call.waiting(timeout_ms, ", ".join(targets)[:200]):
        await watch.until(enough)
    return [arrived[at] for at in sorted(arrived)]


@handles(api.AgentWait)
async def wait(call: Call, params: api.AgentWait) -> api.AgentResult:
    reached = goal(params.until, params.turn)
    [agent] = await _wait(call, [params.target], reached, params.timeout_ms, 1)
    return api.AgentResult(agent)


@handles(api.AgentWaitAny)
async def wait_any(call: Call, params: api.AgentWaitAny) -> api.AgentResult:
    [agent] = await _wait(call, params.targets, goal(params.until), params.timeout_ms, 1)
    return api.AgentResult(agent)


@handles(api.AgentWaitAll)
async def wait_all(call: Call, params: api.AgentWaitAll) -> api.AgentListResult:
    targets, reached = params.targets, goal(params.until)
    return api.AgentListResult(await _wait(call, targets, reached, params.timeout_ms, len(targets)))
