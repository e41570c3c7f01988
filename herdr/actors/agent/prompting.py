"""Prompts: each arrives once, whole and alone, or its sender is told that it did not."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

import trio

from herdr.actors.agent.sight import LOADING_SHARE
from herdr.actors.agent.typing import typist_for
from herdr.agents.patterns import PatternTooSlow
from herdr.host import liveness
from herdr.model import Change, Refused
from herdr.model.agent_state import Agent
from herdr.model.agents import RecordIntent, RecordSubmission
lazy from herdr.actors.agent.actor import AgentActor

# An agent that was started by hand has no launch to wait for.
START_PATIENCE = 30.0
TURN_PATIENCE = 5.0
SLOW_TURN_STEP, MOST_SLOW_STEPS = 0.5, 50
MISSED_TURN_SECONDS = 0.2


class Prompt(NamedTuple):
    text: str
    hold: bool
    """Keep it back until the agent is idle."""
    append: bool
    cause: str
    key: str | None
    began: trio.Event
    """Set when it is too late to drop it."""


def submission_key(key: str) -> str:
    """The request's own key goes with the intent."""
    return f"{key}\0submitted"


class Prompter:
    def __init__(self, actor: AgentActor) -> None:
        self.in_progress = False
        self._actor = actor
        self._line = trio.StrictFIFOLock()
        self._awaited_turn = 0
        self._awaiting = trio.CancelScope()

    @property
    def awaits_turn(self) -> bool:
        """Whether a prompt has been sent and its turn has yet to show."""
        return self._awaited_turn > 0

    def follow(self, agent: Agent) -> None:
        if agent.turn >= self._awaited_turn or agent.process is None:
            self._awaited_turn = 0
            self._awaiting.cancel()

    def patience_for_turn(self) -> Iterator[float]:
        """Spans of time to wait for a prompt's turn. More follow while the agent computes."""
        pids = [member.pid for member in self._actor.foreground.members]
        yield TURN_PATIENCE - SLOW_TURN_STEP
        for _ in range(MOST_SLOW_STEPS):
            calm = liveness.cpu_seconds(pids) + LOADING_SHARE * SLOW_TURN_STEP
            yield SLOW_TURN_STEP
            if liveness.cpu_seconds(pids) <= calm and not any(map(liveness.is_runnable, pids)):
                return

    async def send(self, prompt: Prompt) -> Change:
        """Returns the record of the submission. Once typing has begun, cancelling won't stop it."""
        actor = self._actor
        generation = actor.state.generation
        actor.look(probe=True)
        self._check(generation)
        if not await actor.until(lambda: self._has_started(generation), START_PATIENCE):
            raise Refused("agent_not_ready", "the agent is still starting")
        if not prompt.hold:
            sent = await self._submit_in_turn(prompt, generation)
            assert sent is not None
            return sent
        async with self._line:
            while True:
                await actor.until(lambda: self._is_free(generation))
                if sent := await self._submit_in_turn(prompt, generation):
                    return sent

    def _agent(self, generation: int) -> Agent:
        agent = self._actor.state
        if agent.generation != generation:
            raise Refused("agent_not_running", "the agent has exited")
        return agent

    def _has_started(self, generation: int) -> bool:
        agent = self._agent(generation)
        return agent.state != "unknown" or not agent.starting or agent.authority is not None

    def _is_free(self, generation: int) -> bool:
        return self._agent(generation).state in ("idle", "unknown") and not self.awaits_turn

    def _check(self, generation: int) -> Agent:
        agent = self._agent(generation)
        if agent.state == "blocked":
            raise Refused(
                "agent_blocked", "the agent waits for an answer; give it with `agent send-keys`"
            )
        if agent.launch:
            raise Refused("agent_not_ready", "the agent is still starting")
        if not (self._actor.sight and self._actor.in_front):
            raise Refused("agent_not_ready", "no agent of a known kind is in the pane's foreground")
        return agent

    async def _submit_in_turn(self, prompt: Prompt, generation: int) -> Change | None:
        """None if a held prompt was overtaken, and must wait again."""
        wanted = True

        async def work() -> Change | None:
            self._actor.look(probe=True)
            if not wanted or (prompt.hold and not self._is_free(generation)):
                return None
            self.in_progress = True
            prompt.began.set()
            try:
                return await self._submit(prompt, generation)
            finally:
                self.in_progress = False

        try:
            return await self._actor.ask(work)
        finally:
            wanted = False

    async def _submit(self, prompt: Prompt, generation: int) -> Change:
        actor = self._actor
        store, terminal = actor.runtime.store, actor.pane.terminal_id
        self._check(generation)
        typist = await typist_for(actor, prompt.text, prompt.append)
        await store.execute(RecordIntent(terminal), prompt.cause, prompt.key).done()
        actor.look()
        self._check(generation)
        last_end = actor.sight.last_turn_end() if actor.sight else None
        typist = await typist.paste()
        actor.history.note_prompt(prompt.text)
        before = self._agent(generation)
        turn = before.turn if before.in_turn else before.turn + 1
        self._await_turn(turn)
        try:
            await typist.submit()
        except BaseException:
            self._stop_awaiting()
            raise
        if self.awaits_turn:
            actor.runtime.nursery.start_soon(self._give_up_in_time, self._awaiting)
            actor.runtime.nursery.start_soon(self._catch_missed_turn, turn, last_end)
        key = prompt.key and submission_key(prompt.key)
        commit = store.execute(RecordSubmission(terminal, turn), prompt.cause, key)
        if not (change := await commit.done()).events:
            raise Refused("agent_not_running", "the pane closed as the prompt was submitted")
        return change

    async def _catch_missed_turn(self, turn: int, last_end: str | None) -> None:
        """A turn that fits between two of the agent's frames shows only by how it ends."""
        actor, sight = self._actor, self._actor.sight

        def missed() -> bool:
            return (
                sight is not None
                and sight is actor.sight
                and actor.state.turn < turn
                and sight.verdict.state == "idle"
                and sight.last_turn_end() not in (None, last_end)
            )

        with contextlib.suppress(Refused, PatternTooSlow):
            if sight and await actor.until(missed, TURN_PATIENCE, MISSED_TURN_SECONDS):
                sight.record_missed_turn()
                actor.stir()

    def _await_turn(self, turn: int) -> None:
        self._awaiting.cancel()
        self._awaited_turn, self._awaiting = turn, trio.CancelScope()
        self._actor.pane.output.redraw_watcher = self._glance
        self.follow(self._actor.state)

    async def _give_up_in_time(self, awaiting: trio.CancelScope) -> None:
        with awaiting:
            for seconds in self.patience_for_turn():
                await trio.sleep(seconds)
        if awaiting is self._awaiting:
            self._stop_awaiting()

    def _stop_awaiting(self) -> None:
        self._awaited_turn = 0
        self._actor.stir()

    def _glance(self) -> None:
        actor = self._actor
        with contextlib.suppress(Refused):
            agent = actor.state
            if agent.turn < self._awaited_turn and actor.sight and not agent.authority:
                actor.sight.glance()
                return
        actor.pane.output.redraw_watcher = None
