"""Waiting for agents. A wait sees every committed change, so no brief status gets past it."""

from collections.abc import Callable, Sequence

from herdr.actors.store import Store
from herdr.events.agents import AgentStatus
from herdr.model import Pane, Refused, Session
from herdr.model.agent_state import Agent

DEFAULT_UNTIL: tuple[AgentStatus, ...] = ("idle", "done", "blocked")

Goal = Callable[[Agent], bool]


def goal(until: Sequence[AgentStatus], turn: int | None = None) -> Goal:
    """With a `turn`, earlier ones do not count, and a later one shows that it has ended."""
    wanted = set(until or DEFAULT_UNTIL)

    def reached(agent: Agent) -> bool:
        if turn is not None and agent.turn > turn and wanted >= {"idle", "done"}:
            return True
        return agent.turn >= (turn or 0) and agent.status in wanted

    return reached


class Pinned:
    """One agent: not its successor in the pane, nor whoever gets its name."""

    def __init__(self, pane: Pane, target: str) -> None:
        self._pane = pane
        self._target = target

    def find(self, state: Session) -> Pane:
        was = self._pane
        pane = state.terminal_pane(was.terminal)
        if pane is None:
            gone = "its pane has closed"
        elif pane.agent.generation != was.agent.generation or not pane.agent.present:
            gone = "it has exited"
        elif pane.id != was.id:
            gone = f"its pane is now {pane.id}"
        elif self._target not in (pane.id, pane.agent.name):
            gone = "it has lost that name"
        else:
            return pane
        raise Refused("agent_not_running", f"the wait for {self._target} has ended: {gone}")


class Watch:
    """Steps through the session's states, from the committed one at its creation."""

    def __init__(self, store: Store, state: Session | None = None, seq: int | None = None) -> None:
        self.state = store.committed if state is None else state
        self._cursor = store.follow(store.seq if seq is None else seq)
        self._ahead: list[Session] = []

    async def until(self, condition: Callable[[Session], object]) -> Session:
        """It does not yield if the condition holds already, so a timeout of 0 is one check."""
        while not condition(self.state):
            if not self._ahead:
                self._ahead = [change.after for change in reversed(await self._cursor.next())]
            self.state = self._ahead.pop()
        return self.state
